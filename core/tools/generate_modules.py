"""Write the source of each precompiled module into a folder, and print the modules' names.

    python generate_modules.py FOLDER

A file that would not change is left alone, so that a build recompiles only what it must.
"""

import importlib
import sys
import types
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "src" / "gpuarray"


def main(folder: Path) -> None:
    # The package's own __init__ needs the extension modules, which are not built yet.
    package = types.ModuleType("gpuarray")
    package.__path__ = [str(PACKAGE)]
    sys.modules["gpuarray"] = package
    sources: dict[str, str] = importlib.import_module(
        "gpuarray._kernels.catalogue"
    ).module_sources()
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob("*.cu"):
        if stale.stem not in sources:
            stale.unlink()
    for name, source in sources.items():
        path = folder / f"{name}.cu"
        if not path.exists() or path.read_text() != source:
            path.write_text(source)
    print(";".join(sources), end="")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
