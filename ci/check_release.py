"""Check that a folder holds a whole release, and nothing else.

    python -m ci.check_release FOLDER

Under a workflow that a tag started, the tag must be the version too.
"""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from ci.matrix import Matrix, load, python_tag, version

__all__ = ["expected_files", "main"]


def expected_files(matrix: Matrix, release: str) -> set[str]:
    """The name of every file that a release publishes."""
    files = {f"gpuarray_{name}-{release}.tar.gz" for name in ("core", "wheel")}
    pythons = [python_tag(python) for python in matrix.pythons]
    for name, platform in matrix.platforms.items():
        ending = f"{platform.manylinux}_{platform.machine}.whl"
        files |= {f"gpuarray_core-{release}-{python}-{python}-{ending}" for python in pythons}
        files |= {
            f"gpuarray_{toolkit}-{release}-{pythons[0]}-abi3-{ending}"
            for toolkit in matrix.toolkits_on(name)
        }
    return files


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, release = parser.parse_args().folder, version()
    expected, found = expected_files(load(), release), {path.name for path in folder.glob("*")}
    faults = [f"{name} is missing" for name in sorted(expected - found)]
    faults += [f"{name} is no part of the release" for name in sorted(found - expected)]
    tag = os.environ.get("GITHUB_REF", "").partition("refs/tags/")[2]
    if tag and tag != f"v{release}":
        faults.append(f"the tag is {tag}, but core/src/gpuarray/_version.py says {release}")
    if faults:
        sys.exit("\n".join(faults))
    print(f"{folder} holds the {len(expected)} files of gpuarray {release}.")


if __name__ == "__main__":
    main()
