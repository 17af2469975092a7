"""Check the import-linter contracts of `pyproject.toml`, in Cython sources as well as Python ones.

import-linter reads only `.py` files, and does not notice an import of a module that has none. So it
runs on a copy of the package in which each Cython file has become a `.py` file of its imports.
"""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

__all__ = ["main"]

_ROOT = Path(__file__).resolve().parents[1]
_LINT = (
    "import sys, importlinter.cli as cli; sys.exit(cli.lint_imports(sys.argv[1], no_cache=True))"
)
_OWN_IMPORT = re.compile(
    r"""^[ \t]*(
        from\ +(?:gpuarray\b|\.)[\w.]*\ +c?import\ *(?:\([^)]*\)|(?:.*\\\n)*.*)
        | c?import\ +(?:[\w. ]+,\ *)*gpuarray\b(?:.*\\\n)*.*
    )""",
    re.MULTILINE | re.VERBOSE,
)


def _imports_of(cython: str) -> str:
    """The package's own imports as Python, each on the line where it was."""
    source, python = re.sub(r"#.*", "", cython), ""
    for match in _OWN_IMPORT.finditer(source):
        python += "\n" * (source.count("\n", 0, match.start()) - python.count("\n"))
        python += re.sub(r"\bcimport\b", "import", match[1])
    return python + "\n"


def _copy_as_python(package: Path, copy: Path) -> None:
    for source in package.rglob("*"):
        if source.suffix not in {".py", ".pyx", ".pxd", ".pxi"}:
            continue
        module = (copy / source.relative_to(package)).with_suffix(".py")
        module.parent.mkdir(parents=True, exist_ok=True)
        if source.suffix == ".py":
            shutil.copyfile(source, module)
        else:
            module.touch()
            # A name for each suffix, so that a report points at the right file of a pair.
            imports = module.with_stem(f"{source.stem}_{source.suffix[1:]}")
            imports.write_text(_imports_of(source.read_text("utf-8")), "utf-8")


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", nargs="?", type=Path, default=_ROOT / "core/src/gpuarray")
    package = parser.parse_args().package
    with tempfile.TemporaryDirectory() as folder:
        _copy_as_python(package, Path(folder, "gpuarray"))
        command = [sys.executable, "-c", _LINT, str(_ROOT / "pyproject.toml")]
        sys.exit(subprocess.run(command, cwd=folder, check=False).returncode)


if __name__ == "__main__":
    main()
