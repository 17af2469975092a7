"""Time whole NumPy-style programs on several libraries in one run, and compare their results.

    python run_programs.py programs.py cupy gpuarray
    GPUARRAY_BACKEND=cpu python run_programs.py --scale small programs.py numpy gpuarray

The first library is the baseline, for time and for values. Each program runs in a new process with
an empty kernel cache: 'first' is its first run, 'steady' the median of five after a warm-up. Exits
1 on a failure or a wrong value.
"""

import argparse
import os
import pickle
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

Results = dict[tuple[str, str], tuple[float, float, list[Any]]]
"""By program and scale: the first time, the steady time, and samples of the results."""


def measure(path: str, library: str, program: str, scales: str, destination: str) -> None:
    xp = __import__(library)
    sync = xp.cuda.Device().synchronize if xp is not np else lambda: None
    to_host = getattr(xp, "asnumpy", np.asarray)
    evaluate = getattr(xp, "evaluate", lambda *arrays: None)
    setup, run = runpy.run_path(path)["PROGRAMS"][program]

    def once() -> tuple[float, Any]:
        start = time.perf_counter()
        results = run(xp, state)
        evaluate(*results)
        sync()
        return time.perf_counter() - start, results

    found: Results = {}
    for scale in scales.split(","):
        state = setup(xp, scale)
        sync()
        first, until = once()[0], time.perf_counter() + 1.5
        while time.perf_counter() < until:
            once()
        steady = statistics.median(once()[0] for _ in range(5))
        samples = [
            (r.shape, r.dtype, to_host(r.reshape(-1)[:: r.size // 10_000 + 1])) for r in once()[1]
        ]
        found[program, scale] = first, steady, samples
    Path(destination).write_bytes(pickle.dumps(found))


def in_new_process(*arguments: str) -> Results:
    with tempfile.TemporaryDirectory() as folder:
        caches = dict.fromkeys(("CUPY_CACHE_DIR", "GPUARRAY_CACHE_DIR", "CUDA_CACHE_PATH"), folder)
        env = {"GPUARRAY_BACKEND": "cuda"} | os.environ | caches  # never time a fallback
        file = Path(folder, "results")
        done = subprocess.run([sys.executable, __file__, "--one", *arguments, file], env=env)
        found: Results = pickle.loads(file.read_bytes()) if done.returncode == 0 else {}
        return found


def agree(got: list[Any], want: list[Any]) -> bool:
    return all(
        g[:2] == w[:2] and np.allclose(g[2], w[2], rtol=1e-4, atol=1e-9)
        for g, w in zip(got, want, strict=True)
    )


def report(found: Results, base: Results, programs: list[str], scale: str) -> bool:
    """Print one scale's rows. False if one is wrong."""
    gains, firsts = [], []
    for key in ((program, scale) for program in programs):
        if key not in found or key not in base or not agree(found[key][2], base[key][2]):
            print(f"{' '.join(key):24} WRONG: failed, or other values")
            continue
        first, steady, _ = found[key]
        gains.append(base[key][1] / steady)
        firsts.append(base[key][0] / first)
        print(f"{' '.join(key):24}{first * 1e3:10.1f}{steady * 1e3:11.3f}{gains[-1]:10.2f}")
    gain, early = (statistics.geometric_mean(each or [float("nan")]) for each in (gains, firsts))
    print(f"geometric mean, {scale}: {gain:.2f} over {len(gains)} programs; first runs {early:.2f}")
    return len(gains) == len(programs)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", default="small,gpu")
    parser.add_argument("path")
    parser.add_argument("libraries", nargs="+")
    options = parser.parse_args()
    programs = list(runpy.run_path(options.path)["PROGRAMS"])
    base: Results | None = None
    ok = True
    for library in options.libraries:
        found: Results = {}
        for program in programs:
            found |= in_new_process(options.path, library, program, options.scale)
        base = found if base is None else base
        print(f"{library:24}{'first ms':>10}{'steady ms':>11}{'speed-up':>10}")
        for scale in options.scale.split(","):
            ok &= report(found, base, programs, scale)
    return not ok


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        measure(*sys.argv[2:])
    else:
        sys.exit(main())
