"""Products of matrices and vectors, side by side. harness.py has the method.

python products.py cupy gpuarray [--only int,tall]
"""

import functools
import math
from typing import Any

from harness import Cases, Put, main

K = 1 << 22

# By name: the dtype and the shapes of the operands of `@`.
MATMULS: dict[str, tuple[str, tuple[int, ...], tuple[int, ...]]] = {
    **{f"square f32 {n}": ("f4", (n, n), (n, n)) for n in (32, 128, 256, 4096)},
    "square f16 4096": ("f2", (4096, 4096), (4096, 4096)),
    **{
        f"square {dtype} 2048": (dtype, (2048, 2048), (2048, 2048))
        for dtype in ("float64", "complex64", "complex128", "int8", "int32", "int64", "bool")
    },
    "square int32 512": ("i4", (512, 512), (512, 512)),
    **{f"tall ({K >> 20}M,{n})({n},{n})": ("f4", (K, n), (n, n)) for n in (3, 8, 16)},
    **{f"long ({n},{K >> 20}M)({K >> 20}M,{n})": ("f4", (n, K), (K, n)) for n in (3, 8, 16)},
    **{f"batch {n}x{n}": ("f4", (4 * K // n**2, n, n), (4 * K // n**2, n, n)) for n in (3, 8, 64)},
    "broadcast batch": ("f4", (32, 1, 64, 64), (32, 64, 64)),
    "matrix vector": ("f4", (8192, 8192), (8192,)),
    "vector matrix": ("f4", (8192,), (8192, 8192)),
}


def cases(name: str, xp: Any, put: Put) -> Cases:
    @functools.lru_cache(maxsize=2)
    def operand(dtype: str, shape: tuple[int, ...], seed: int) -> Any:
        """Made at first use, so that only one case's operands are held."""
        wave = xp.sin(xp.arange(seed, seed + math.prod(shape), dtype="f8")).reshape(shape)
        if dtype.startswith(("i", "b")):
            return (wave * 1.9).astype("i4").astype(dtype)
        return (wave + 1j * wave[::-1] if dtype.startswith("c") else wave).astype(dtype)

    def case(function: Any, dtype: str, first: tuple[int, ...], second: tuple[int, ...]) -> Any:
        return lambda: function(operand(dtype, first, 0), operand(dtype, second, 1)), 0

    table = {name: case(lambda a, b: a @ b, *row) for name, row in MATMULS.items()}
    for n in (3, 16):
        table[f"gram ({K >> 20}M,{n})"] = case(lambda a, b: a.T @ b, "f4", (K, n), (K, n))
    for dtype, size in (("float32", 1000), ("float32", 16 * K), ("complex128", 4 * K)):
        table[f"vdot {dtype} {size:.0e}"] = case(xp.vdot, dtype, (size,), (size,))
    return table


if __name__ == "__main__":
    main(cases)
