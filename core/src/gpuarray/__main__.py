"""The command `gpuarray`, also run as `python -m gpuarray`."""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from gpuarray._cache import commands as cache_commands
from gpuarray._doctor import findings, report, saved, text
from gpuarray._version import __version__

__all__ = ["main"]

_DOCTOR = """Show what this machine has, which wheel is in use and why, run a kernel, and give the
command that mends each problem. Exits with 1 if a GPU is present but unused or a check fails."""
_CACHE = """Compiled kernels are kept in GPUARRAY_CACHE_DIR, up to GPUARRAY_CACHE_SIZE. Clearing is
safe while programs run, and removes no other file."""


def _parser() -> argparse.ArgumentParser:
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
    cache = commands.add_parser("cache", help="show or clear the kernel cache", description=_CACHE)
    actions = cache.add_subparsers(dest="action", required=True)
    actions.add_parser("info", help="show its folder, its size and its problems")
    actions.add_parser("clear", help="remove this user's entries")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = _parser()
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if options.command == "doctor":
        return _doctor(parser, options.source, options.json)
    try:
        return cache_commands.info() if options.action == "info" else cache_commands.clear()
    except (OSError, ValueError) as error:
        parser.exit(2, f"gpuarray cache: {error}\n")


def _doctor(parser: argparse.ArgumentParser, source: str | None, as_json: bool) -> int:
    recorded = None
    if source is None:
        observed = report.collect(self_test=True)
    else:
        try:
            content = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()
            observed, recorded = saved.read(content)
        except (OSError, ValueError) as error:
            parser.exit(2, f"gpuarray doctor: cannot replay {source}: {error}\n")
    found = findings.examine(observed)
    print(saved.write(observed, found) if as_json else text.full(observed, found, recorded))
    return 0 if found.healthy else 1


if __name__ == "__main__":
    sys.exit(main())
