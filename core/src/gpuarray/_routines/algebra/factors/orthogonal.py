"""QR factorisation by Householder's reflections. Nothing here waits."""

from __future__ import annotations

import math
import warnings
from typing import Any, NamedTuple

import numpy

import gpuarray._providers as providers
from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.dedicated import Written
from gpuarray._core.subclassing import wrap_like
from gpuarray._routines.algebra.factors.stacks import flat
from gpuarray._routines.algebra.factors.triangular import Triangle, substitute
from gpuarray._routines.algebra.operands import (
    by_columns,
    check_stacked,
    empty_by_columns,
    numpy_dtype,
)
from gpuarray._routines.kernel_operands import kernel_for
from gpuarray._routines.manipulation.triangles import tril, triu
from gpuarray._routines.matrices import eye
from gpuarray._routines.operands import order_of, plain

__all__ = ["QRResult", "orthogonal_factors", "qr", "reflections", "upper_part"]

_MODES = ("reduced", "complete", "r", "raw")
_OLD_MODES = {"f": "reduced", "full": "reduced", "e": "economic", "economic": "economic"}
_MOST_LOOPED = 4  # no library forms a batch of Qs
_ELEMENTS_FOR_A_CALL = 1024  # the kernel takes about as long over so many as a library's call
_LARGEST_IN_DOUBLE = 1024  # with so few elements, NumPy's precision costs little


class QRResult(NamedTuple):
    """`Q` has orthonormal columns, and `R` is upper triangular."""

    Q: ndarray
    R: ndarray


def _in_kernel(a: ndarray, dtype: numpy.dtype[Any]) -> tuple[ndarray, ndarray]:
    """It exists only in double precision, which keeps the wheels small."""
    packed = by_columns(a, numpy.promote_types(dtype, "d"))
    count, m, n = flat(packed).shape
    scales = ndarray((*a.shape[:-2], min(m, n)), packed.dtype)
    kernel, log_team = kernel_for("reflections", packed.dtype), min(5, (m - 1).bit_length())
    blocks = -(-(count << log_team) // kernel.threads)
    kernel(blocks, Written(packed), Written(scales), count, m, n, log_team)
    return to_array(packed, dtype), to_array(scales, dtype)


def reflections(a: ndarray, dtype: numpy.dtype[Any]) -> tuple[ndarray, ndarray]:
    """R above the reflections' vectors, column-major as LAPACK leaves them, and their scales."""
    *leading, m, n = a.shape
    if a.size and math.prod(leading) > max(1, m * n // _ELEMENTS_FOR_A_CALL):
        return _in_kernel(a, dtype)
    packed, shape = by_columns(a, dtype), (*leading, min(m, n))
    if a.size == 0:
        return packed, ndarray(shape, dtype)
    return packed, providers.factors.reflect(flat(packed)).reshape(shape)


def upper_part(packed: ndarray, height: int) -> ndarray:
    """The first rows of R, in C order."""
    return triu(to_array(packed[..., :height, :], order="C"))


def _multiplied_out(packed: ndarray, scales: ndarray, width: int) -> ndarray:
    """The first columns of the reflections' product, by a few operations on the whole stack.

    With the vectors as the columns of V and the scales on the diagonal of D, the product is
    `I - V T V^H`, where `(I + D S) T = D` and S is the part of `V^H V` above its diagonal.
    """
    m, k = packed.shape[-2], scales.shape[-1]
    vectors = tril(packed[..., :k], -1)
    vectors += eye(m, k, dtype=packed.dtype)
    scaled = vectors.conj().mT * scales[..., None]
    unit_upper = Triangle(lower=False, unit=True)
    q: ndarray = vectors @ substitute(
        scaled @ vectors, scaled[..., :width], packed.dtype, unit_upper
    )
    return eye(m, width, dtype=packed.dtype) - q


def orthogonal_factors(a: ndarray, dtype: numpy.dtype[Any], complete: bool) -> QRResult:
    """Q, in either order, and R."""
    *leading, m, n = a.shape
    width = m if complete else min(m, n)
    if a.size and a.size // (m * n) > _MOST_LOOPED:
        packed, scales = reflections(a, dtype)
        return QRResult(_multiplied_out(packed, scales, width), upper_part(packed, width))
    packed, q = by_columns(a, dtype), empty_by_columns((*leading, m, width), dtype)
    if a.size:
        providers.factors.qr(flat(packed), flat(q))
    else:
        q[...] = eye(m, width, dtype=dtype)
    return QRResult(q, upper_part(packed, width))


def qr(a: Any, mode: str = "reduced") -> Any:
    """`Q` with orthonormal columns and upper triangular `R` whose product is `a`.

    "complete" makes `Q` square, "r" gives `R` alone, and "raw" gives the transpose of LAPACK's
    packed form with the scales of its reflections. It does not wait for the device.
    """
    if mode in _OLD_MODES:
        warnings.warn(
            f"the mode {mode!r} is deprecated: use one of {_MODES}", DeprecationWarning, 2
        )
        mode = _OLD_MODES[mode]
    elif mode not in _MODES:
        raise ValueError(f"mode must be one of {_MODES}, but got {mode!r}")
    matrices = plain(a)
    check_stacked(matrices)
    dtype = working = numpy_dtype(matrices)
    if math.prod(matrices.shape[-2:]) <= _LARGEST_IN_DOUBLE:
        working = numpy.promote_types(dtype, "d")

    def result(part: ndarray, order: str = "C") -> Any:
        return wrap_like(to_array(part, dtype, order), a)

    if mode in ("reduced", "complete"):
        return QRResult(*map(result, orthogonal_factors(matrices, working, mode == "complete")))
    packed, scales = reflections(matrices, working)
    if mode == "r":
        return result(upper_part(packed, scales.shape[-1]))
    packed = result(packed, order_of(matrices))
    return (packed.mT, to_array(scales, dtype)) if mode == "raw" else packed
