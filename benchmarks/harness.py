"""Times a table of cases on several libraries, on one GPU in one run.

Each library runs in its own process; `gpuarray:off` is gpuarray with GPUARRAY_JIT=off. A time is
the median of wall-clock batches that end in a device synchronisation. Every result is forced, so a
library that defers work gains nothing. "MB moved" over the bandwidth that floor.cu prints is the
least time that an operation can take.
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Put = Callable[[Any], Any]
Cases = dict[str, tuple[Callable[[], Any], float]]
"""By name: the call, and the fewest bytes that it moves or 0."""
Table = Callable[[str, Any, Put], Cases]


def adapter(name: str) -> tuple[Any, Put, Callable[[Any], Any], Callable[[], Any]]:
    """A library's namespace, and how it uploads, forces a result and synchronises."""
    xp = __import__(name)
    if name == "torch":
        return xp, lambda a: xp.from_numpy(a).cuda(), lambda r: None, xp.cuda.synchronize
    if name == "jax":
        xp.config.update("jax_enable_x64", True)
        xp.config.update("jax_default_matmul_precision", "highest")
        last = [None]
        return (
            xp.numpy,
            xp.device_put,
            lambda r: last.__setitem__(0, r),
            lambda: xp.block_until_ready(last[0]),
        )
    return xp, xp.asarray, getattr(xp, "evaluate", lambda r: None), xp.cuda.Device().synchronize


def scipy_module(name: str, part: str) -> Any:
    """A library's counterpart of `scipy.<part>`."""
    return importlib.import_module(f"{'cupyx' if name == 'cupy' else name}.scipy.{part}")


def measure(
    name: str, table: Table, only: str, warm_up: float, computes: bool
) -> dict[str, tuple[float, float]]:
    """Microseconds and bytes for each case that the library can run."""
    xp, put, force, sync = adapter(name)
    force = force if computes else lambda result: None

    def batch(call: Callable[[], Any], n: int) -> float:
        start = time.perf_counter()
        for _ in range(n):
            force(call())
        sync()
        return (time.perf_counter() - start) / n

    times = {}
    for case, (call, nbytes) in table(name, xp, put).items():
        if not any(part in case for part in only.split(",")):
            continue
        try:
            batch(call, 1)
            until = time.perf_counter() + warm_up  # lets background compilation finish
            while time.perf_counter() < until:
                batch(call, 1)
            n = max(1, min(2000, int(0.02 / batch(call, 2))))
            times[case] = (statistics.median(batch(call, n) for _ in range(5)) * 1e6, nbytes)
        except Exception as error:
            print(f"{name} {case}: {type(error).__name__}: {str(error)[:70]}", file=sys.stderr)
    return times


def measure_apart(library: str, only: str, warm_up: float) -> dict[str, list[float]]:
    name, _, jit = library.partition(":")
    child = subprocess.run(
        [sys.executable, sys.argv[0], "--one", "--only", only, f"--warm={warm_up}", name],
        env=os.environ | ({"GPUARRAY_JIT": jit} if jit else {}),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    times: dict[str, list[float]] = json.loads(child.stdout.splitlines()[-1])
    return times


def main(table: Table, computes: bool = True) -> None:
    """Unless the table `computes`, it has no result to force and no compilation to wait for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="+")
    parser.add_argument("--json", type=Path, help="also write the times to this file")
    parser.add_argument(
        "--only", default="", help="time only the cases whose names hold one of a,b,..."
    )
    parser.add_argument(
        "--warm",
        type=float,
        default=0.4 if computes else 0.05,
        help="seconds to warm each case; with fewer, let gpuarray:blocking finish its compiling",
    )
    parser.add_argument("--one", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    os.environ.setdefault("GPUARRAY_BACKEND", "cuda")  # never time a fallback
    chosen = options.only, options.warm
    if options.one:
        print(json.dumps(measure(options.libraries[0], table, *chosen, computes)))
        return
    results = {library: measure_apart(library, *chosen) for library in options.libraries}
    print(f"{'us':22}" + "".join(f"{library:>18}" for library in results) + f"{'MB moved':>10}")
    for case in dict.fromkeys(case for times in results.values() for case in times):
        cells = [times.get(case) for times in results.values()]
        nbytes = next(cell[1] for cell in cells if cell)
        row = "".join(f"{cell[0]:18.2f}" if cell else f"{'-':>18}" for cell in cells)
        print(f"{case:22}{row}" + (f"{nbytes / 1e6:10.0f}" if nbytes else ""))
    if options.json:
        options.json.write_text(json.dumps(results))
