"""Compares image filters with SciPy's."""

import numpy
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray
from gpuarray.scipy import ndimage

MODES = ("reflect", "mirror", "nearest", "wrap", "constant")
PAD_MODES = dict(zip(MODES, ("symmetric", "reflect", "edge", "wrap", "constant"), strict=True))

# These are large enough for the kernels that are compiled for a window, and fill no tile exactly.
LINE, IMAGE, VOLUME, COLOUR = (70_001,), (131, 515), (37, 41, 70), (150, 161, 3)


def image(shape, dtype="d", seed=0):
    """Values of both signs, if the dtype has them, and of the order of 100."""
    values = numpy.random.default_rng(seed).normal(size=(2, *shape)) * 60
    kind = numpy.dtype(dtype).kind
    if kind == "c":
        return (values[0] + 1j * values[1]).astype(dtype)
    if kind == "b":
        return values[0] > 0
    return numpy.asarray(values[0] if kind == "f" else values[0].astype(int)).astype(dtype)


def holes(shape, seed=0):
    """A footprint with about a third of its elements missing."""
    return numpy.random.default_rng(seed).random(shape) < 0.7


def check(name, x, *args, atol=0, on_device=False, **options):
    """With no `atol`, every bit must agree. `on_device` uploads the arrays among `args` too."""
    expected = getattr(scipy.ndimage, name)(x, *args, **options)
    if on_device:
        args = [gpuarray.asarray(a) if isinstance(a, numpy.ndarray) else a for a in args]
    result = getattr(ndimage, name)(gpuarray.asarray(x), *args, **options)
    assert (type(result), result.dtype) == (gpuarray.ndarray, expected.dtype)
    if expected.dtype == bool:
        expected = expected.view("B") != 0
    if atol and expected.dtype.kind in "fc":
        assert_allclose(result.get(), expected, rtol=0, atol=atol, strict=True)
    else:
        assert_array_equal(result.get(), expected, strict=True)


def windows(x, shape, mode="reflect"):
    """Each element's window along a last axis. Unlike SciPy, this is right for any size."""
    whole = numpy.pad(x, [(n // 2, (n - 1) // 2) for n in shape], PAD_MODES[mode])
    return numpy.lib.stride_tricks.sliding_window_view(whole, shape).reshape(*x.shape, -1)
