"""The BLAS routines, LAPACK's drivers and `ldl`. CuPy has no `ldl`, so PyTorch is its yardstick.

python blas.py cupy gpuarray torch [--json FILE]
"""

from importlib import import_module
from typing import Any

import numpy as np
from harness import Cases, Put, main

N = 4096


def cases(name: str, xp: Any, put: Put) -> Cases:
    g = np.random.default_rng(0)
    a, tall, stack = (put(g.random(s) - 0.5) for s in ((N, N), (20_000, 200), (10_000, 8, 8)))
    symmetric, stack = a + a.T, stack + stack.swapaxes(1, 2)
    hermitian = symmetric[:1024, :1024] + 1j * (a - a.T)[:1024, :1024]
    factored: Cases = {}
    if name != "cupy":
        ours = name == "gpuarray"
        ldl = import_module("gpuarray.scipy.linalg").ldl if ours else xp.linalg.ldl_factor
        factored = {
            "ldl 256": (lambda: ldl(symmetric[:256, :256])[0], 0),
            "ldl 4096": (lambda: ldl(symmetric)[0], 0),
            "ldl 1024 complex": (lambda: ldl(hermitian, hermitian=ours)[0], 0),
            "ldl 1000 of 8": (lambda: ldl(stack[:1000])[0], 0),
        }
        if not ours:
            return factored
    modules = (
        ("cupy.cublas", "cupyx.lapack") if name == "cupy" else (f"{name}.blas", f"{name}.lapack")
    )
    blas, lapack = map(import_module, modules)
    definite, x, long = symmetric + 100 * xp.eye(N), a[0].copy(), a.reshape(-1)
    y, target, small, out = x.copy(), long.copy(), a[:32, :32].copy(), xp.zeros((N, N))
    side = tall[:, 0] ** 2

    def gesv(**options: str) -> Any:
        # CuPy's overwrites both.
        lapack.gesv(a.copy() if name == "cupy" else a, b := x.copy(), **options)
        return b

    def then(result: Any, routine: Any, *arguments: Any) -> Any:
        return lambda: (routine(*arguments), result)[1]

    table: Cases = {
        "small axpy": (then(y, blas.axpy, 0.5, x, y), 0),
        "small dot": (lambda: blas.dot(x, y), 0),
        "small gemm": (lambda: blas.gemm("N", "T", small, small), 0),
        "axpy": (then(target, blas.axpy, 0.5, long, target), 3 * a.nbytes),
        "nrm2": (lambda: blas.nrm2(long), a.nbytes),
        "gemv": (then(y, blas.gemv, "N", 1.0, a, x, 0.0, y), a.nbytes),
        "ger": (then(out, blas.ger, 1.0, x, x, out), 2 * a.nbytes),
        "gemm": (lambda: blas.gemm("N", "T", a, a, out), 0),
        "syrk": (lambda: blas.syrk("N", a, out), 0),
        "geam": (lambda: blas.geam("N", "T", 1.0, a, 2.0, a, out), 3 * a.nbytes),
        "dgmm": (lambda: blas.dgmm("L", a, x, out), 2 * a.nbytes),
        "gesv": (gesv, 0),
        "posv": (lambda: lapack.posv(definite, x), 0),
        "gels": (lambda: lapack.gels(tall, side), 0),
    }
    if name == "gpuarray":
        table |= {
            "gesv from float32": (lambda: gesv(lowest_precision="float32"), 0),
            "posv from float32": (lambda: lapack.posv(definite, x, lowest_precision="float32"), 0),
            "gels from float32": (lambda: lapack.gels(tall, side, lowest_precision="float32"), 0),
        }
    return table | factored


if __name__ == "__main__":
    main(cases)
