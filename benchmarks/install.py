"""What the meta-wheel's probe adds to an install: its hook with a named variant, and without."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_META_WHEEL = Path(__file__).resolve().parents[1] / "meta_wheel"
_RUNS = 11


def _time_hook(variant: str) -> tuple[float, str]:
    """The seconds that a new process takes to build the wheel, and what it says."""
    with tempfile.TemporaryDirectory() as folder:
        script = "import meta_backend, sys; meta_backend.build_wheel(sys.argv[1])"
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-B", "-c", script, folder],
            cwd=_META_WHEEL,
            env=os.environ | {"GPUARRAY_VARIANT": variant},
            capture_output=True,
            text=True,
            check=True,
        )
        return time.perf_counter() - start, done.stderr.strip()


def main() -> None:
    """Print the times."""
    for label, variant in (("probing", ""), ("not probing", "cpu")):
        seconds = []
        for _ in range(_RUNS):
            # Lets the driver shut down again, as it would have before an install.
            time.sleep(1)
            elapsed, said = _time_hook(variant)
            seconds.append(elapsed)
        first, median, worst = (
            1e3 * s for s in (seconds[0], statistics.median(seconds), max(seconds))
        )
        print(f"{label}: first {first:.0f} ms, median {median:.0f}, worst {worst:.0f}\n  {said}")


if __name__ == "__main__":
    main()
