"""Run the tests of the installed gpuarray under sanitizers. Other arguments go to pytest."""

from __future__ import annotations

import argparse
import os
import shutil
import signal
import sys
from pathlib import Path

from ci import ROOT
from ci.sanitizers import device, host
from ci.sanitizers.summary import summarise

__all__: list[str] = []


def _main() -> int:
    parser = argparse.ArgumentParser("python -m ci.sanitizers", description=__doc__)
    sides = parser.add_subparsers(dest="side", required=True)
    on_host = sides.add_parser("host", help=host.__doc__, allow_abbrev=False)
    on_device = sides.add_parser("device", help=device.__doc__, allow_abbrev=False)
    for side, runs, usual in (
        (on_host, list(host.RUNS), list(host.RUNS)),
        (on_device, list(device.RUNS), device.DEFAULT_RUNS),
    ):
        side.add_argument("--run", action="append", choices=runs, help=f"default: {usual}")
        side.add_argument("--folder", type=Path, default=ROOT / "build" / "sanitizers")
        side.set_defaults(usual=usual)
    on_device.add_argument("--seconds", type=float, help="stop then, and say what was covered")
    on_device.add_argument("--processes", type=int, default=len(os.sched_getaffinity(0)))
    given, for_pytest = parser.parse_known_args()
    names, root = given.run or given.usual, given.folder.resolve()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if given.side == "host":
            passed = host.execute(names, root, for_pytest)
        elif shutil.which("compute-sanitizer"):
            passed = device.execute(names, root, for_pytest, given.processes, given.seconds)
        else:
            sys.exit("compute-sanitizer is not on the path. It comes with the CUDA toolkit.")
    except KeyboardInterrupt:
        passed = {name: False for name in names if (root / name).exists()}
    for name in passed:
        survey = root / device.RUNS[name].survey if given.side == "device" else None
        passed[name] &= summarise(root / name, survey)
    if failed := [name for name in names if not passed.get(name)]:
        print(f"\nFAILED: {', '.join(failed)}")
    return 1 if failed else 0


sys.exit(_main())
