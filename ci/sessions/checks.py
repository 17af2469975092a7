"""The checks that compile nothing."""

from __future__ import annotations

from pathlib import Path

import nox

from ci.sessions.building import PYPROJECT, conda_environment, install_group

__all__: list[str] = []


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, types, the layers and the generated files. Nothing is compiled."""
    session.install(*PYPROJECT["project"]["dependencies"])
    install_group(session, "lint")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    cython = [*Path("core").rglob("*.pyx"), *Path("core").rglob("*.px[di]")]
    session.run("cython-lint", *sorted(cython))
    session.run("python", "ci/check_layers.py")
    session.run("python", "ci/generate_matrix.py", "--check")
    session.run("python", "core/tools/generate_math_coefficients.py", "--check")


@nox.session(venv_backend="none")
def workflows(session: nox.Session) -> None:
    """Check the generated workflows with actionlint, and their scripts with ShellCheck."""
    programs = conda_environment(session, "actionlint", ["actionlint=1.7", "shellcheck"]) / "bin"
    files = sorted(Path(".github/workflows").glob("*.yml"))
    options = ("-shellcheck", programs / "shellcheck")
    session.run(programs / "actionlint", *options, *files, external=True)
