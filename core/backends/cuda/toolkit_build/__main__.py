"""Compile the built-in kernels for a CUDA toolkit. It needs neither a driver nor a built core.

GPUARRAY_CUDA_ARCHS limits `package` to some architectures (`80,90`) or to this machine's
(`native`). Compiled modules are kept in `toolkit-build` under GPUARRAY_CACHE_DIR.
"""

from __future__ import annotations

import argparse
import os
import sys
import types
from pathlib import Path

# The package's own __init__ would import the compiled core, which this build does not have.
sys.modules["gpuarray"] = types.ModuleType("gpuarray")
sys.modules["gpuarray"].__path__ = [str(Path(__file__).resolve().parents[3] / "src" / "gpuarray")]


def main() -> None:
    """Run the command."""
    import package
    import report
    from requirements import BuildError, find_file

    from gpuarray._matrix import TOOLKITS

    toolkits = {toolkit.name: toolkit for toolkit in TOOLKITS if toolkit.cuda}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--toolkit", choices=toolkits, default=list(toolkits)[-1])
    parser.add_argument("--sources", type=Path, help="use these .cu files, not the built-in ones")
    parser.add_argument("--jobs", type=int, help="compilers at once; one for each core by default")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("headers", help="print the directory of cuda.h")
    packing = commands.add_parser("package", help="write the wheel's package, less its extension")
    packing.add_argument("directory", type=Path)
    reporting = commands.add_parser("report", help="print each kernel's registers and spills")
    reporting.add_argument("modules", nargs="*", help="shell patterns; all modules by default")
    reporting.add_argument("--arch", type=int, default=90)
    reporting.add_argument("--brief", action="store_true", help="list only kernels with a stack")
    options = parser.parse_args()

    toolkit = toolkits[options.toolkit]
    level = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL")
    jobs = options.jobs or int(level or len(os.sched_getaffinity(0)))
    try:
        if options.command == "headers":
            print(find_file(toolkit, "cuda.h").parent)
        elif options.command == "package":
            package.write(toolkit, options.sources, jobs, options.directory)
        else:
            report.show(
                toolkit, options.sources, jobs, options.arch, options.modules, options.brief
            )
    except BuildError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
