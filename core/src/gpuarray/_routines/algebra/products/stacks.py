"""The product of two stacks of matrices."""

import numpy

from gpuarray._core.array import ndarray
from gpuarray._providers.host.access import view


def check_output(out):
    if not isinstance(out, ndarray):
        raise TypeError("out must be a gpuarray.ndarray")


def product_shape(a, b, rows, columns):
    if a.shape[-1] != b.shape[-1 - columns]:
        raise ValueError(f"shapes {a.shape} and {b.shape} are not aligned")
    batch = numpy.broadcast_shapes(a.shape[: -1 - rows], b.shape[: -1 - columns])
    return batch + a.shape[-2:-1] * rows + b.shape[-1:] * columns


def product(a, b, dtype, rows, columns, conjugates=False, out=None):
    shape = product_shape(a, b, rows, columns)
    a, b = a.astype(dtype), b.astype(dtype)
    a = a.conj() if conjugates else a
    a, b = a if rows else a[..., None, :], b if columns else b[..., None]
    result = ndarray(shape, dtype)
    with numpy.errstate(all="ignore"):
        view(result, True)[...] = (view(a) @ view(b)).reshape(shape)
    if out is None:
        return result if shape else result[()]
    out[...] = result
    return out
