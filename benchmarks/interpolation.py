"""Spline interpolation of images, and Fourier filters, timed as in ops.py.

python interpolation.py cupy gpuarray [--json FILE]
"""

from typing import Any

import numpy
from harness import Cases, Put, main, scipy_module

N = 1 << 24


def turning(shape: tuple[int, ...]) -> tuple[Any, Any]:
    """The matrix and offset that turn an image about its centre, in each plane, and enlarge it."""
    matrix = 0.9 * numpy.eye(len(shape))
    for axis, degrees in zip(range(len(shape) - 1), (30, 20), strict=False):
        cosine, sine = numpy.cos(numpy.radians(degrees)), numpy.sin(numpy.radians(degrees))
        turn = numpy.eye(len(shape))
        turn[axis : axis + 2, axis : axis + 2] = [[cosine, sine], [-sine, cosine]]
        matrix = matrix @ turn
    centre = (numpy.array(shape) - 1) / 2
    return matrix, centre - matrix @ centre


def cases(name: str, xp: Any, put: Put) -> Cases:
    nd = scipy_module(name, "ndimage")
    a = xp.sin(xp.arange(N, dtype="f8") ** 2).astype("f4")
    image, cube, small = a.reshape(4096, 4096), a.reshape(256, 256, 256), a[:4096].reshape(64, 64)
    double, octets, spectrum = image.astype("f8"), (image * 127 + 128).astype("u1"), image + 1j
    points = xp.indices(image.shape, "f4") + 3 * xp.stack([image, image.T])

    def affine(x: Any, **options: Any) -> Any:
        matrix, offset = turning(x.shape)
        matrix = put(matrix)  # as CuPy needs it, though gpuarray then waits to read it
        return lambda: nd.affine_transform(x, matrix, tuple(offset.tolist()), **options)

    return {
        "cubic affine 2-d": (affine(image), 8 * N),
        "cubic affine 3-d": (affine(cube), 8 * N),
        "cubic f64 2-d": (affine(double), 16 * N),
        "cubic small": (affine(small), 0),
        "quintic 2-d": (affine(image, order=5), 8 * N),
        "linear 2-d": (affine(image, order=1), 8 * N),
        "linear 3-d": (affine(cube, order=1), 8 * N),
        "linear uint8": (affine(octets, order=1), 2 * N),
        "nearest 2-d": (affine(image, order=0), 8 * N),
        "spline_filter 2-d": (lambda: nd.spline_filter(image, output="f4"), 8 * N),
        "spline_filter 3-d": (lambda: nd.spline_filter(cube, output="f4"), 8 * N),
        "map_coordinates": (lambda: nd.map_coordinates(image, points, order=1), 16 * N),
        "zoom": (lambda: nd.zoom(image[:2048, :2048], 2), 5 * N),
        "shift 3-d": (lambda: nd.shift(cube, 1.5), 8 * N),
        "rotate": (lambda: nd.rotate(image, 30, reshape=False), 8 * N),
        "fourier_gaussian": (lambda: nd.fourier_gaussian(spectrum, 2.0), 16 * N),
        "fourier_shift": (lambda: nd.fourier_shift(spectrum, 2.5), 16 * N),
    }


if __name__ == "__main__":
    main(cases)
