"""Check that each Cython module has a stub, and that the stubs agree with the built package."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

__all__ = ["main"]

_SOURCES = Path(__file__).resolve().parents[1] / "core" / "src"
_IMPORT = re.compile(r"^from [\w.]+ import (\([^)]*\)|.*)", re.MULTILINE)
_INCLUDE = re.compile(r'^include "(.*)"', re.MULTILINE)
_EXPECTED = (
    r".*\.(__test__|__pyx_capi__)",  # Cython's own
    r"gpuarray\._core\.array\.ShapeLike",  # only for annotations
)


def _module(source: Path) -> str:
    return ".".join(source.relative_to(_SOURCES).with_suffix("").parts)


def _imported(source: Path) -> list[str]:
    """stubtest cannot tell what a compiled module imports from what it defines."""
    text = source.read_text("utf-8")
    text += "".join(source.with_name(part).read_text("utf-8") for part in _INCLUDE.findall(text))
    names = re.findall(r"\w+", " ".join(_IMPORT.findall(text)))
    return [re.escape(f"{_module(source)}.{name}") for name in names]


def main() -> None:
    """Run the command."""
    sources = sorted(_SOURCES.rglob("*.pyx"))
    if bare := [_module(each) for each in sources if not each.with_suffix(".pyi").exists()]:
        sys.exit(f"These modules need a .pyi file: {', '.join(bare)}")
    allowed = [*_EXPECTED, *(name for each in sources for name in _imported(each))]
    if sys.version_info < (3, 12):  # the buffer protocol has no method yet
        allowed.append(r".*\.__buffer__")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "allowlist").write_text("\n".join(allowed), "utf-8")
        # Type errors are the lint session's to find, with the NumPy that it installs.
        Path(folder, "mypy.ini").write_text("[mypy]\nignore_errors = True\n", "utf-8")
        command = [sys.executable, "-m", "mypy.stubtest", "--concise", "--ignore-disjoint-bases"]
        command += ["--mypy-config-file=mypy.ini", "--allowlist=allowlist"]
        command += ["--ignore-unused-allowlist", *map(_module, sources)]
        environment = os.environ | {"MYPYPATH": str(_SOURCES)}
        sys.exit(subprocess.run(command, cwd=folder, env=environment, check=False).returncode)


if __name__ == "__main__":
    main()
