"""Write every file that follows from `compat_matrix.yaml`, or check them with `--check`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from ci import ROOT
from ci.generators import cibuildwheel, metadata, runtime_module, support_table, workflows
from ci.matrix import Matrix, MatrixError, load

__all__ = ["main"]

# A generator gives a file's text, or a function that updates its part of a file that people write.
_GENERATORS: tuple[Callable[[Matrix], Mapping[str, str | Callable[[str], str]]], ...] = (
    cibuildwheel.files,
    metadata.files,
    runtime_module.files,
    support_table.files,
    workflows.files,
)


def _stale_files(root: Path, matrix: Matrix) -> dict[str, str]:
    """What each file that is not up to date should hold."""
    stale = {}
    for generator in _GENERATORS:
        for name, content in generator(matrix).items():
            present = (root / name).read_text("utf-8") if (root / name).exists() else ""
            try:
                wanted = content if isinstance(content, str) else content(present)
            except LookupError as error:
                raise MatrixError(f"{name} cannot be updated: {error}") from None
            if wanted != present:
                stale[name] = wanted
    return stale


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail on any drift")
    parser.add_argument("--root", type=Path, default=ROOT, help="the checkout")
    options = parser.parse_args()
    try:
        matrix = load(options.root)
        stale = _stale_files(options.root, matrix)
    except MatrixError as error:
        sys.exit(str(error))
    problems = [
        f"wheels/ holds {path.parent.name}, which the matrix does not list: remove it"
        for path in sorted(options.root.glob("wheels/*/pyproject.toml"))
        if path.parent.name not in matrix.toolkits
    ]
    for name, text in stale.items():
        if options.check:
            problems.append(f"{name} is out of date: run `python ci/generate_matrix.py`")
        else:
            (options.root / name).parent.mkdir(parents=True, exist_ok=True)
            (options.root / name).write_text(text, "utf-8")
            print(f"Wrote {name}")
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
