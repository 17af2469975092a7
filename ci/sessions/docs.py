"""The session that builds and tests the manual."""

from __future__ import annotations

import shutil

import nox

from ci.sessions.building import BUILD, install_group
from ci.sessions.suites import install_for_this_machine, run_pytest

__all__: list[str] = []

_SITE = BUILD / "docs" / "html"


@nox.session(venv_backend="virtualenv", reuse_venv=False)
def docs(session: nox.Session) -> None:
    """Build the manual in build/docs/html, and test it. Arguments after -- go to pytest."""
    backend = install_for_this_machine(session)
    install_group(session, "docs")
    # Sphinx warns only of the pages that it reads, and would leave a deleted one in place.
    shutil.rmtree(_SITE.parent, ignore_errors=True)
    session.run(
        *("sphinx-build", "--quiet", "--fail-on-warning", "--jobs=auto"),
        *("--doctree-dir", _SITE.parent / "doctrees", "docs", _SITE),
        env={"PYTHONDONTWRITEBYTECODE": None},
    )
    run_pytest(session, backend, "off", ["tests/docs"], BUILT_MANUAL=str(_SITE))
    session.log(f"The manual is at {_SITE / 'index.html'}")
