"""The `cibuildwheel.toml` beside each wheel's `pyproject.toml`."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping

from ci.generators.text import NOTICE
from ci.matrix import Matrix, Platform, python_tag

__all__ = ["files", "identifier", "package_folder"]

# The core is not on PyPI until it has passed too, so it comes from the run before this one.
_INSTALL_CORE = "pip install --no-index --no-deps --find-links {project}/dist gpuarray-core"
_SMOKE_TEST = "python {project}/ci/smoke_test.py"


def files(matrix: Matrix) -> dict[str, str]:
    """The core's configuration and each toolkit's.

    A toolkit's lists every Python too: cibuildwheel builds an abi3 wheel once, and tests it on all.
    """
    configurations = {
        "core": _configuration(matrix, matrix.platforms, {"test-command": _SMOKE_TEST})
    }
    for name, toolkit in matrix.toolkits.items():
        options = {
            "environment-pass": [f"GPUARRAY_{toolkit.family.upper()}_ARCHS"],
            "before-test": _INSTALL_CORE,
            "test-command": f"{_SMOKE_TEST} {name}",
        }
        configurations[name] = _configuration(matrix, toolkit.platforms, options)
    return {
        f"{package_folder(name)}/cibuildwheel.toml".removeprefix("./"): text
        for name, text in configurations.items()
    }


def package_folder(name: str) -> str:
    """Where the project of `core` or of a toolkit is in a checkout."""
    return "." if name == "core" else f"wheels/{name}"


def identifier(python: str, platform: Platform) -> str:
    """cibuildwheel's name for one build."""
    return f"{python_tag(python)}-manylinux_{platform.machine}"


def _configuration(matrix: Matrix, names: Iterable[str], options: Mapping[str, object]) -> str:
    platforms = [matrix.platforms[name] for name in names]
    builds = [identifier(python, platform) for platform in platforms for python in matrix.pythons]
    images = {f"manylinux-{platform.machine}-image": platform.manylinux for platform in platforms}
    tables = [_table("[tool.cibuildwheel]", {"build": builds, **images, **options})]
    for platform in platforms:
        # Named, so that auditwheel fails on a wheel that needs more, whatever the image is.
        policy = f"--plat {platform.manylinux}_{platform.machine} --only-plat"
        repair = {
            "select": f"*-manylinux_{platform.machine}",
            "repair-wheel-command": f"auditwheel repair {policy} -w {{dest_dir}} {{wheel}}",
        }
        tables.append(_table("[[tool.cibuildwheel.overrides]]", repair))
    return "\n".join([f"# {NOTICE}\n", *tables])


def _table(header: str, options: Mapping[str, object]) -> str:
    # JSON's strings and arrays are TOML's too.
    lines = (f"{key} = {json.dumps(value, indent=2)}\n" for key, value in options.items())
    return f"{header}\n{''.join(lines)}"
