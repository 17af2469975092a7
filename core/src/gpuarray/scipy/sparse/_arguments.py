"""Reads shapes, values and indices as the sparse classes store them."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.operands import host_or_device

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = [
    "INT32",
    "INT64",
    "DType",
    "Shape",
    "checked_dtype",
    "host_scalar",
    "index_dtype",
    "is_scalar",
    "is_shape",
    "plane_of",
    "read_indices",
    "read_shape",
    "read_values",
]

DType: TypeAlias = numpy.dtype[Any]
Shape: TypeAlias = tuple[int, ...]

INT32, INT64 = numpy.dtype("i4"), numpy.dtype("i8")
_VALUE_CODES = frozenset("?bhilqBHILQfdFD")


def checked_dtype(dtype: DTypeLike) -> DType:
    """`dtype`, if a sparse array can hold it."""
    found = numpy.dtype(dtype)
    if found.char not in _VALUE_CODES or not found.isnative:
        raise ValueError(
            f"a sparse array cannot hold {found}: use bool, an integer dtype, float32, float64, "
            "complex64 or complex128"
        )
    return found


def index_dtype(largest: int, *indices: ndarray) -> DType:
    """int32, unless it cannot hold `largest` or one of the arrays is wider."""
    return INT64 if largest >= 2**31 or any(a.itemsize > 4 for a in indices) else INT32


def read_values(values: Any, dtype: DTypeLike | None = None, copy: bool = False) -> ndarray:
    """The values on the device, in a dtype that can be stored."""
    found = to_array(values, dtype, "C", True if copy else None)
    checked_dtype(found.dtype)
    return contiguous(
        found, alignment=min(found.itemsize, 8)
    )  # kernels load words of up to 8 bytes


def read_indices(values: Any, name: str, copy: bool = False) -> ndarray:
    """A vector of int32 or int64 on the device. Floats must be whole, and checking that waits."""
    found = host_or_device(values)
    if found.ndim != 1:
        raise ValueError(f"{name} must have one axis, but has shape {found.shape}")
    if found.dtype.kind not in "biu" and found.size:
        if found.dtype.kind != "f":
            raise TypeError(f"{name} must hold integers, but has dtype {found.dtype}")
        found = to_array(found)
        if (found.astype(INT64) != found).any():
            raise ValueError(f"{name} must hold integers, but some of its values are not whole")
    index = INT32 if numpy.can_cast(found.dtype, INT32) else INT64
    return to_array(found, index, "C", True) if copy else contiguous(found, index)


def is_scalar(value: Any) -> bool:
    """Whether it is a number, or an array with no axis."""
    if isinstance(value, (ndarray, numpy.ndarray, numpy.generic)):
        return value.ndim == 0 and value.dtype.kind not in "OSU"
    return isinstance(value, (int, float, complex))


def host_scalar(value: Any) -> Any:
    """The scalar on the host, which waits if it is on the device."""
    return value.get()[()] if isinstance(value, ndarray) else value


def is_shape(value: Any) -> bool:
    """Whether a constructor's first argument is a shape."""
    return isinstance(value, tuple) and bool(value) and all(map(is_scalar, value))


def read_shape(shape: Any, ranks: tuple[int, ...] = (2,)) -> Shape:
    """A tuple of Python integers, with one of these lengths."""
    found = tuple(map(operator.index, (shape,) if is_scalar(shape) else shape))
    if len(found) not in ranks:
        allowed = " or ".join(map(str, ranks))
        raise ValueError(f"this sparse class has {allowed} axes, but the shape is {found}")
    if min(found) < 0 or max(found) >= 2**63:
        raise ValueError(f"each extent must lie in [0, 2**63), but the shape is {found}")
    return found


def plane_of(shape: Shape) -> tuple[int, int]:
    """The rows and columns. A vector is stored as one row."""
    return (1, shape[0]) if len(shape) == 1 else (shape[0], shape[1])
