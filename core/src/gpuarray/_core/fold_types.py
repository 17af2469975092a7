"""NumPy's rules for the types of reductions and scans."""

from functools import cache
from typing import Any, NamedTuple

import numpy

from gpuarray._core.element import supported_dtype, type_code
from gpuarray._core.folding import Folder
from gpuarray._kernels.reductions import REDUCTIONS

__all__ = ["IDENTITIES", "DType", "Method", "is_inexact", "method_for", "row_for", "widened"]

DType = numpy.dtype[Any]

IDENTITIES = {"sum": 0, "nansum": 0, "prod": 1, "nanprod": 1}
IDENTITIES |= {"bits_and": -1, "bits_or": 0, "bits_xor": 0}

_UFUNCS = {"sum": numpy.add, "prod": numpy.multiply, "min": numpy.minimum, "max": numpy.maximum}


class Method(NamedTuple):
    """How to run one reduction or scan on one input type."""

    folder: Folder
    dtype: DType
    """The type that NumPy computes in."""
    casts_first: bool = False
    """Whether the input must be cast to `dtype`: the kernel would not round it, or not warn."""


def is_inexact(dtype: DType) -> bool:
    """Whether it is a float or complex type, bfloat16 included."""
    return dtype.kind not in "biu"


def widened(dtype: DType) -> DType:
    """float32 for a 16-bit float, and any other type as it is."""
    return numpy.dtype("f4") if is_inexact(dtype) and dtype.itemsize == 2 else dtype


def _real(dtype: DType) -> DType:
    return numpy.dtype(dtype.char.lower()) if dtype.kind == "c" else dtype


def _with_precision_of(dtype: DType, other: DType | None) -> DType:
    """The inexact `dtype`, still real or complex, with at least the precision of `other`."""
    if other is None or other == dtype:
        return dtype
    return numpy.promote_types(widened(dtype), widened(_real(other)))


def _accumulator(dtype: DType, ordered: bool) -> DType:
    if is_inexact(dtype):
        return widened(dtype)
    return numpy.dtype("u8" if ordered and type_code(dtype) == "L" else "i8")


def row_for(name: str, dtype: DType) -> tuple[str, DType]:
    """The row of the table that folds in `dtype`, and the type that it accumulates in."""
    plain = name.removeprefix("nan")
    row = name if is_inexact(dtype) else "integer_prod" if plain == "prod" else plain
    return row, _accumulator(dtype, ordered=plain in ("min", "max"))


@cache
def method_for(
    name: str, source: DType, dtype: DType | None = None, out: DType | None = None
) -> Method:
    """The method of a row of the table, given the call's `dtype` and the dtype of its `out`."""
    plain, reducer = name.removeprefix("nan"), REDUCTIONS[name].reducer
    if not is_inexact(source):
        name = plain
    if reducer == "Truth":
        return Method(Folder(name, bool, bool if dtype is None else dtype, None), numpy.dtype(bool))
    if reducer == "Position":
        return Method(Folder(name, _accumulator(source, True), numpy.intp, None), source)
    natural = _with_precision_of(source if is_inexact(source) else numpy.dtype("f8"), out)
    if reducer == "Variance":
        # NumPy takes the deviations at the input's precision even if `dtype` has less.
        accumulator = widened(_with_precision_of(natural, dtype))
        stored = _real(natural) if dtype is None else dtype
        return Method(Folder(name, accumulator, stored, None), accumulator)

    if dtype is None and reducer == "Mean":
        dtype = natural
    elif dtype is None:
        loop = _UFUNCS[plain].resolve_dtypes((out, source, None), reduction=True, casting="unsafe")
        dtype = supported_dtype(loop[0])
    row, accumulator = row_for(name, dtype)
    folder = Folder(row, accumulator, dtype, IDENTITIES.get(name))
    rounds = accumulator != dtype and not numpy.can_cast(source, dtype)
    return Method(folder, dtype, rounds or (source.kind == "c" and dtype.kind != "c"))
