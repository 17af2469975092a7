"""Fourier transforms of many shapes, timed like the cases of ops.py.

python fft.py cupy gpuarray [--json FILE]
"""

import functools
import math
from typing import Any

from harness import Cases, Put, main

M = 1 << 20
# The function, the input's dtype and shape, and the axis or axes.
TRANSFORMS = (
    ("fft", "F", (1024,), -1),
    ("ifft", "F", (1024,), -1),
    ("rfft", "f", (1024,), -1),
    ("irfft", "F", (513,), -1),
    ("fft2", "F", (64, 64), (0, 1)),
    ("fft", "F", (16, 16, 16), 1),
    ("fft", "F", (32 * M,), -1),
    ("ifft", "D", (16 * M,), -1),
    ("fft", "f", (32 * M,), -1),
    ("rfft", "f", (64 * M,), -1),
    ("irfft", "F", (32 * M + 1,), -1),
    ("fft", "F", (10_000_019,), -1),
    ("fft", "F", (32768, 1024), -1),
    ("ifft", "F", (32768, 1000), -1),
    ("fft", "D", (4096, 4099), -1),
    ("rfft", "d", (32768, 1024), -1),
    ("irfft", "F", (32768, 513), -1),
    ("hfft", "F", (32768, 513), -1),
    ("fft", "F", (1024, 32768), 0),
    ("fft", "F", (8192, 4096), 0),
    ("fft", "D", (4096, 4096), 0),
    ("ifft", "F", (6000, 5000), 0),
    ("fft", "F", (1009, 32768), 0),
    ("fft", "F", (4099, 4096), 0),
    ("fft", "F", (4 * M, 8), 0),
    ("rfft", "f", (8192, 8192), 0),
    ("rfft", "f", (1024, 65536), 0),
    ("rfft", "d", (8192, 4096), 0),
    ("irfft", "F", (4097, 8192), 0),
    ("irfft", "D", (513, 32768), 0),
    ("fft", "F", (256, 256, 512), 1),
    ("fft", "D", (256, 256, 256), 1),
    ("ifft", "D", (250, 250, 250), 1),
    ("fft", "F", (32, 1000, 1000), 1),
    ("fft", "F", (256, 221, 512), 1),
    ("fft", "F", (256, 251, 512), 1),
    ("fft", "F", (8192, 1024, 3), 1),
    ("rfft", "f", (256, 512, 512), 1),
    ("fft2", "F", (8192, 4096), (0, 1)),
    ("ifft2", "D", (4096, 4096), (0, 1)),
    ("rfft2", "f", (8192, 8192), (0, 1)),
    ("irfft2", "F", (8192, 4097), (0, 1)),
    ("rfft2", "d", (3001, 5000), (0, 1)),
    ("fft2", "F", (512, 256, 256), (1, 2)),
    ("fft2", "F", (2048, 2048, 3), (0, 1)),
    ("rfft2", "f", (4096, 4096, 3), (0, 1)),
    ("fft2", "F", (256, 512, 256), (0, 2)),
    ("fftn", "F", (256, 256, 512), (0, 1, 2)),
    ("ifftn", "D", (250, 250, 250), (0, 1, 2)),
    ("rfftn", "f", (512, 512, 256), (0, 1, 2)),
    ("irfftn", "F", (512, 512, 129), (0, 1, 2)),
    ("fftn", "F", (64, 64, 64, 64), (0, 1, 2, 3)),
)


def cases(name: str, xp: Any, put: Put) -> Cases:
    @functools.cache
    def values(dtype: str) -> Any:
        count = max(math.prod(shape) for _, code, shape, _ in TRANSFORMS if code == dtype)
        return xp.sin(xp.arange(count, dtype="f")).astype(dtype)

    def case(function: str, dtype: str, shape: tuple[int, ...], axes: Any) -> Any:
        # An array of its own, since CuPy copies a view before it transforms it.
        array = functools.cache(lambda: values(dtype)[: math.prod(shape)].reshape(shape).copy())
        call = getattr(xp.fft, function)
        return lambda: call(array(), None, axes)

    def title(function: str, dtype: str, shape: tuple[int, ...], axes: Any) -> str:
        is_last = axes in (-1, tuple(range(len(shape))))
        where = "" if is_last else "@" + "".join(filter(str.isdigit, str(axes)))
        return f"{function} {dtype} {'x'.join(map(str, shape))}{where}"

    return {title(*row): (case(*row), 0) for row in TRANSFORMS}


if __name__ == "__main__":
    main(cases)
