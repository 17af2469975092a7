"""Systems, inverses and factorisations, of large matrices and of stacks, timed as ops.py is.

python factors.py cupy gpuarray [--only solve] [--json FILE]

CuPy runs with its defaults, so it neither waits nor looks for a singular matrix.
"""

import functools
from collections.abc import Callable
from typing import Any

from harness import Cases, Put, main

SMALL = ("100000x3", "100000x4", "100000x8", "10000x16", "10000x32")
SHAPES = {
    "solve": (
        "1x4",
        "1x256",
        "1x4096",
        "1x4096 f4",
        *SMALL,
        "10000x32 f4",
        "10000x16 c16",
        "1000x64",
    ),
    "inv": ("1x2048", "100000x3", "100000x8", "10000x32", "1000x64"),
    "det": ("1x2048", "100000x3", "10000x32"),
    "cholesky": ("1x4096", "100000x3", "10000x32", "1000x64"),
    "qr": ("1x2048", "1000x8", "200x64"),
}
"""Each is the number of matrices, their order, and their dtype if that is not float64."""


def cases(name: str, xp: Any, put: Put) -> Cases:
    @functools.cache
    def operands(shape: str, definite: bool) -> tuple[Any, Any]:
        extents, _, dtype = shape.partition(" ")
        count, n = map(int, extents.split("x"))
        # Values with no pattern, the same in each library, made on the device.
        a = xp.sin(xp.arange(count * n * n, dtype="f8") ** 2).reshape(count, n, n)
        if definite:
            a = a + a.swapaxes(1, 2) + 2 * n * xp.eye(n)
        a = a.astype(dtype or "f8")
        b = a[:, 0, :, None].copy()
        return (a, b) if count > 1 else (a[0], b[0, :, 0])

    def call(function: str, shape: str) -> Callable[[], Any]:
        def run() -> Any:
            a, b = operands(shape, function == "cholesky")
            if function == "solve":
                return xp.linalg.solve(a, b)
            return xp.linalg.qr(a)[0] if function == "qr" else getattr(xp.linalg, function)(a)

        return run

    return {
        f"{function} {shape}": (call(function, shape), 0)
        for function, shapes in SHAPES.items()
        for shape in shapes
    }


if __name__ == "__main__":
    main(cases)
