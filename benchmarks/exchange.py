"""What it costs to pass an array to and from PyTorch, in microseconds a call.

python exchange.py
"""

import os
import time
import types
from collections.abc import Callable
from importlib import import_module
from typing import Any

CALLS, REPEATS = 2000, 3

torch = import_module("torch")


def microseconds(call: Callable[[], object]) -> float:
    """The best of a few runs, each up to the end of its work on the device."""
    times = []
    for _ in range(REPEATS):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(CALLS):
            call()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times) / CALLS * 1e6


def measure(xp: Any) -> dict[str, float]:
    tensor, a = torch.ones(1024, device="cuda"), xp.ones(1024, "f4")
    described = types.SimpleNamespace(__cuda_array_interface__=tensor.__cuda_array_interface__)

    def round_trip() -> object:
        return torch.from_dlpack(xp.from_dlpack(tensor + 1) * 2)

    found = {
        "from_dlpack(tensor)": microseconds(lambda: xp.from_dlpack(tensor)),
        "asarray(tensor)": microseconds(lambda: xp.asarray(tensor)),
        "asarray by the interface": microseconds(lambda: xp.asarray(described)),
        "torch.from_dlpack(a)": microseconds(lambda: torch.from_dlpack(a)),
        "round trip": microseconds(round_trip),
    }
    with torch.cuda.stream(torch.cuda.Stream()), xp.cuda.Stream(non_blocking=True):
        found["round trip on two streams"] = microseconds(round_trip)
    return found


def main() -> None:
    os.environ.setdefault("GPUARRAY_BACKEND", "cuda")  # never time a fallback
    ours, theirs = (measure(import_module(name)) for name in ("gpuarray", "cupy"))
    print(f"{torch.cuda.get_device_name():28}{'gpuarray':>10}{'cupy':>10}")
    for case in ours:
        print(f"{case:28}{ours[case]:10.1f}{theirs[case]:10.1f}")


if __name__ == "__main__":
    main()
