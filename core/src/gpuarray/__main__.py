"""The command `gpuarray`, also run as `python -m gpuarray`."""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from gpuarray._doctor import findings, report, saved, text
from gpuarray._version import __version__

__all__ = ["main"]

_DOCTOR = """Show what this machine has, which wheel is in use and why, run a kernel, and give the
command that mends each problem. Exits with 1 if a GPU is present but unused or a check fails."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = argparse.ArgumentParser(prog="gpuarray", description="NumPy on the GPU.")
    parser.add_argument("--version", action="version", version=f"gpuarray {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    doctor = commands.add_parser("doctor", help="check the installation", description=_DOCTOR)
    doctor.add_argument("--json", action="store_true", help="print the report as JSON")
    doctor.add_argument(
        "--from",
        dest="source",
        metavar="FILE",
        help="replay a report saved by --json (- for standard input), and leave this machine alone",
    )
    options = parser.parse_args(arguments)

    recorded = None
    if options.source is None:
        observed = report.collect(self_test=True)
    else:
        try:
            from_input = options.source == "-"
            content = sys.stdin.buffer.read() if from_input else Path(options.source).read_bytes()
            observed, recorded = saved.read(content)
        except (OSError, ValueError) as error:
            doctor.exit(2, f"gpuarray doctor: cannot replay {options.source}: {error}\n")
    found = findings.examine(observed)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    print(saved.write(observed, found) if options.json else text.full(observed, found, recorded))
    return 0 if found.healthy else 1


if __name__ == "__main__":
    sys.exit(main())
