"""Compile the built-in kernels for a toolkit. It needs neither a driver nor a built core.

GPUARRAY_CUDA_ARCHS and GPUARRAY_ROCM_ARCHS limit `package` to some architectures (`80,90`) or to
this machine's (`native`). Compiled modules are kept in `toolkit-build` under GPUARRAY_CACHE_DIR.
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

    from gpuarray._machine.system import describe_host
    from gpuarray._matrix import TOOLKITS, WHEELS

    newest = max(TOOLKITS, key=lambda toolkit: toolkit.cuda)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--toolkit", choices=WHEELS, default=newest.name)
    parser.add_argument("--sources", type=Path, help="use these .cu files, not the built-in ones")
    parser.add_argument("--jobs", type=int, help="compilers at once; one for each core by default")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("headers", help="print the directory of cuda.h")
    packing = commands.add_parser("package", help="write the wheel's package, less its extension")
    packing.add_argument("directory", type=Path)
    packing.add_argument("--platform", default=describe_host().platform, help="the wheel's")
    reporting = commands.add_parser("report", help="print each kernel's registers and spills")
    reporting.add_argument("modules", nargs="*", help="shell patterns; all modules by default")
    reporting.add_argument("--arch", help="a compute capability or a gfx target; 90 or gfx942")
    reporting.add_argument("--brief", action="store_true", help="list only kernels with a stack")
    options = parser.parse_args()

    toolkit = WHEELS[options.toolkit]
    level = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL")
    jobs = options.jobs or int(level or len(os.sched_getaffinity(0)))
    try:
        if options.command == "headers":
            print(find_file(toolkit, "cuda.h").parent)
        elif options.command == "package":
            package.write(toolkit, options.sources, jobs, options.platform, options.directory)
        else:
            word = options.arch or ("90" if toolkit.cuda else "gfx942")
            arch = int(word) if word.isdecimal() else word
            report.show(toolkit, options.sources, jobs, arch, options.modules, options.brief)
    except BuildError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
