"""Cosine transforms, norms and the matrix exponential, timed as in ops.py.

python cosine.py cupy gpuarray [--json FILE]
"""

from typing import Any

from harness import Cases, Put, main, scipy_module

N = 1 << 24


def cases(name: str, xp: Any, put: Put) -> Cases:
    fft, linalg = scipy_module(name, "fft"), scipy_module(name, "linalg")
    d = xp.sin(xp.arange(N, dtype="f8") ** 2)
    a = d.astype("f4")
    m, cube, small = a.reshape(4096, 4096), a.reshape(256, 256, 256), a[:1000]
    squares = {n: d[: n * n].reshape(n, n) / n**0.5 for n in (16, 256, 2048)}
    norm = xp.linalg.norm
    return {
        "small dct": (lambda: fft.dct(small), 0),
        "dct": (lambda: fft.dct(a), 8 * N),
        "dct rows": (lambda: fft.dct(m), 8 * N),
        "dct rows f64": (lambda: fft.dct(d.reshape(m.shape)), 16 * N),
        "dct rows of 8": (lambda: fft.dct(a.reshape(-1, 8)), 8 * N),
        "dct columns": (lambda: fft.dct(m, axis=0), 8 * N),
        "idct rows": (lambda: fft.idct(m), 8 * N),
        "dst rows": (lambda: fft.dst(m, norm="ortho"), 8 * N),
        "dctn 2-d": (lambda: fft.dctn(m), 8 * N),
        "idctn 3-d": (lambda: fft.idctn(cube), 8 * N),
        "small norm": (lambda: norm(small), 0),
        "norm": (lambda: norm(a), 4 * N),
        "norm f64": (lambda: norm(d), 8 * N),
        "norm complex": (lambda: norm(a.view("c8")), 4 * N),
        "norm rows": (lambda: norm(m, axis=1), 4 * N),
        "norm rows of 4": (lambda: norm(a.reshape(-1, 4), axis=1), 5 * N),
        "norm columns": (lambda: norm(m, axis=0), 4 * N),
        "norm inf": (lambda: norm(a, xp.inf), 4 * N),
        "norm 1 of a matrix": (lambda: norm(m, 1), 4 * N),
        **{f"expm {n}": (lambda x=x: linalg.expm(x), 0) for n, x in squares.items()},
    }


if __name__ == "__main__":
    main(cases)
