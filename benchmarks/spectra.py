"""Eigenvalues and singular values of large matrices and of stacks of small ones.

python spectra.py cupy gpuarray [--only eigh,svd] [--json FILE]
"""

from functools import cache
from typing import Any

import numpy as np
from harness import Cases, Put, main

# Each function, with the dtype and the shape of its input.
_TABLE = """
    eigh f8 2048x2048, eigh f4 2048x2048, eigh c16 1024x1024, eigvalsh f8 2048x2048
    svd f8 1024x1024, svd f4 1024x1024, svd c16 512x512, svd f8 20000x256, svd f8 256x20000
    svdvals f8 1024x1024, svdvals f8 20000x256, svdvals f8 256x20000
    eigh f8 4x4, eigh f4 100000x3x3, eigh f8 1000x32x32, eigh c8 2000x16x16, eigh f8 100x64x64
    svd f8 4x4, svd f4 100000x3x3, svd f8 1000x32x32, svd c8 2000x16x16, svd f8 32x64x64
    svd f4 1000x32x32, svd f4 200x100x8, svdvals f4 10000x8x8, pinv f8 512x512, eig f8 256x256
"""


def cases(name: str, xp: Any, put: Put) -> Cases:
    @cache
    def matrices(dtype: str, size: str, hermitian: bool) -> Any:
        g, shape = np.random.default_rng(0), tuple(map(int, size.split("x")))
        a: Any = g.random(shape) - 0.5
        a = a + 1j * (g.random(shape) - 0.5) if dtype[0] == "c" else a
        return put((a + a.conj().mT if hermitian else a).astype(dtype))

    def call(function: str, dtype: str, size: str) -> Any:
        a = matrices(dtype, size, function in ("eigh", "eigvalsh"))
        if function == "svdvals":
            return xp.linalg.svd(a, compute_uv=False)
        result = xp.linalg.svd(a, False) if function == "svd" else getattr(xp.linalg, function)(a)
        return result[1] if isinstance(result, tuple) else result

    rows = (row.strip() for line in _TABLE.strip().splitlines() for row in line.split(","))
    return {row: (lambda row=row: call(*row.split()), 0) for row in rows}  # type: ignore[misc]


if __name__ == "__main__":
    main(cases)
