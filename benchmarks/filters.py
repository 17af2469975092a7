"""Image filters, timed as in ops.py.

python filters.py cupy gpuarray [--json FILE]
"""

from typing import Any

import numpy
from harness import Cases, Put, main, scipy_module

N = 1 << 24


def cases(name: str, xp: Any, put: Put) -> Cases:
    nd = scipy_module(name, "ndimage")
    rng = numpy.random.default_rng(0)
    a = put(rng.random(N, "f4"))
    image, cube, small = a.reshape(4096, 4096), a.reshape(256, 256, 256), a[:4096].reshape(64, 64)
    colour = a[: 2048 * 2048 * 3].reshape(2048, 2048, 3)
    u8, u16, f64 = (image * 256).astype("u1"), (image * 65536).astype("u2"), image.astype("f8")
    weights = {n: put(rng.random((n, n), "f4")) for n in (3, 7, 15)}
    disk = put(numpy.hypot(*numpy.ogrid[-5:6, -5:6]) <= 5)
    return {
        "gaussian 2-d s=2": (lambda: nd.gaussian_filter(image, 2), 8 * N),
        "gaussian 2-d s=8": (lambda: nd.gaussian_filter(image, 8), 8 * N),
        "gaussian 3-d s=2": (lambda: nd.gaussian_filter(cube, 2), 8 * N),
        "gaussian 3-d s=8": (lambda: nd.gaussian_filter(cube, 8), 8 * N),
        "median 2-d 3": (lambda: nd.median_filter(image, 3), 8 * N),
        "median 2-d 5": (lambda: nd.median_filter(image, 5), 8 * N),
        "median 3-d 3": (lambda: nd.median_filter(cube, 3), 8 * N),
        "gaussian s=50": (lambda: nd.gaussian_filter(image, 50), 8 * N),
        "gaussian rows": (lambda: nd.gaussian_filter1d(image, 2), 8 * N),
        "gaussian columns": (lambda: nd.gaussian_filter1d(image, 2, 0), 8 * N),
        "gaussian colour": (lambda: nd.gaussian_filter(colour, (2, 2, 0)), 6 * N),
        "gaussian u8": (lambda: nd.gaussian_filter(u8, 2), 2 * N),
        "gaussian f64": (lambda: nd.gaussian_filter(f64, 2), 16 * N),
        "gaussian small": (lambda: nd.gaussian_filter(small, 2), 0),
        "median 7": (lambda: nd.median_filter(image, 7), 8 * N),
        "median 15": (lambda: nd.median_filter(image, 15), 8 * N),
        "median 5^3": (lambda: nd.median_filter(cube, 5), 8 * N),
        "median u8 3": (lambda: nd.median_filter(u8, 3), 2 * N),
        "median u16 5": (lambda: nd.median_filter(u16, 5), 4 * N),
        "median f64 5": (lambda: nd.median_filter(f64, 5), 16 * N),
        "median small": (lambda: nd.median_filter(small, 3), 0),
        "uniform 9": (lambda: nd.uniform_filter(image, 9), 8 * N),
        "maximum 9": (lambda: nd.maximum_filter(image, 9), 8 * N),
        "erosion disk": (lambda: nd.grey_erosion(image, footprint=disk), 8 * N),
        "sobel": (lambda: nd.sobel(image), 8 * N),
        "laplace": (lambda: nd.laplace(image), 8 * N),
        **{f"convolve {n}": (lambda w=w: nd.convolve(image, w), 8 * N) for n, w in weights.items()},
        "convolve small": (lambda: nd.convolve(small, weights[3]), 0),
    }


if __name__ == "__main__":
    main(cases)
