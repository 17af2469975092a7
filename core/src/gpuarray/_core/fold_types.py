"""NumPy's rules for the types of reductions and scans."""

from functools import cache
from typing import Any, NamedTuple

import numpy

from gpuarray._core.element import supported_dtype, type_code
from gpuarray._core.folding import Folder
from gpuarray._kernels.reductions import REDUCTIONS

__all__ = ["Method", "is_inexact", "method_for"]

DType = numpy.dtype[Any]

_UFUNCS = {"sum": numpy.add, "prod": numpy.multiply, "min": numpy.minimum, "max": numpy.maximum}


class Method(NamedTuple):
    """How to run one reduction or scan on one input type."""

    folder: Folder
    dtype: DType
    """The type that NumPy computes in."""
    casts_first: bool
    """Whether the input must be cast to `dtype`, because the wider accumulator would not round."""


def is_inexact(dtype: DType) -> bool:
    """Whether it is a float or complex type, bfloat16 included."""
    return dtype.kind not in "biu"


def _accumulator(dtype: DType, ordered: bool) -> DType:
    if not is_inexact(dtype):
        return numpy.dtype("u8" if ordered and type_code(dtype) == "L" else "i8")
    return numpy.dtype("f4") if dtype.itemsize == 2 else dtype


@cache
def method_for(name: str, source: DType, dtype: DType | None, out: DType | None) -> Method:
    """The method of a row of the table, given the call's `dtype` and the dtype of its `out`."""
    plain = name.removeprefix("nan")
    reducer = REDUCTIONS[name].reducer
    if reducer == "Truth":
        return Method(Folder(name, bool, dtype), numpy.dtype(bool), False)
    if dtype is None and reducer == "Fold":
        resolved = _UFUNCS[plain].resolve_dtypes(
            (out, source, None), reduction=True, casting="unsafe"
        )
        dtype = supported_dtype(resolved[0])
    elif dtype is None:
        dtype = source if is_inexact(source) or reducer == "Position" else numpy.dtype("f8")
    accumulator = _accumulator(dtype, ordered=plain not in ("sum", "prod"))
    stored = dtype
    if reducer == "Position":
        stored = numpy.dtype("i8")
    elif reducer == "Variance" and dtype.kind == "c":
        stored = numpy.finfo(dtype).dtype
    folder = Folder(
        name if is_inexact(source) and is_inexact(dtype) else plain, accumulator, stored
    )
    return Method(folder, dtype, accumulator != dtype and not numpy.can_cast(source, dtype))
