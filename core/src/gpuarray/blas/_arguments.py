"""Reads and checks the arguments of a BLAS routine, and names the members of a family."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.subclassing import plain_view
from gpuarray._routines.operands import host_or_device

__all__ = [
    "Routine",
    "arrays",
    "band_width",
    "check_shape",
    "extents",
    "is_left",
    "named",
    "operation",
    "real_only",
    "writable",
]

Routine: TypeAlias = Callable[..., ndarray]
_Function = TypeVar("_Function", bound=Routine)

# The numbers are cuBLAS's constants, which CuPy's functions also take.
_OPERATIONS = {"N": "N", "T": "T", "H": "C", "C": "C", 0: "N", 1: "T", 2: "C"}
_SIDES = {"L": True, "R": False, 0: True, 1: False}


def named(name: str, summary: str) -> Callable[[_Function], _Function]:
    """Makes a closure the public function `name`, whose docstring starts with `summary`."""

    def rename(function: _Function) -> _Function:
        function.__name__ = function.__qualname__ = name
        function.__doc__ = f"{summary}\n\n{function.__doc__ or ''}".strip()
        return function

    return rename


def writable(value: Any, name: str) -> ndarray:
    """The array that a routine writes, without its subclass."""
    if not isinstance(value, ndarray):
        raise TypeError(
            f"{name} is written, so it must be a gpuarray.ndarray, not {type(value).__name__}"
        )
    if not value.flags.writeable:
        raise ValueError(f"{name} is written, but it is read-only")
    return value if type(value) is ndarray else plain_view(value)


def arrays(*values: Any) -> list[ndarray]:
    """The operands as plain arrays of one dtype. Those from the host take that of the others."""
    if type(first := values[0]) is ndarray and (dtype := first.dtype).char in "fdFD":
        for each in values:
            if type(each) is not ndarray or each.dtype is not dtype:
                break
        else:
            return list(values)
    found = [each if type(each) is ndarray else host_or_device(each) for each in values]
    dtypes = {each.dtype for each in found if type(each) is ndarray}
    if len(dtypes) > 1:
        listed = " and ".join(sorted(map(str, dtypes)))
        raise TypeError(f"the arrays must have one dtype, but have {listed}: convert with astype")
    dtype = dtypes.pop() if dtypes else numpy.result_type(*found, 1.0)
    if dtype.char not in "fdFD":
        raise TypeError(f"BLAS takes float32, float64, complex64 or complex128, not {dtype}")
    return [
        each if type(each) is ndarray else to_array(each.astype(dtype, casting="same_kind"))
        for each in found
    ]


def real_only(name: str, dtype: numpy.dtype[Any], instead: str) -> None:
    """`TypeError` if the dtype is complex."""
    if dtype.kind == "c":
        raise TypeError(f"{name} takes real arrays, not {dtype}: use {instead}")


def extents(a: ndarray, name: str, rank: int, trans: str = "N") -> tuple[int, ...]:
    """The shape of a vector or a matrix, after the operation `trans`."""
    if a.ndim != rank:
        raise ValueError(f"{name} must be {rank}-dimensional, but has shape {a.shape}")
    return a.shape if trans == "N" else a.shape[::-1]


def check_shape(a: ndarray, name: str, *shape: int) -> None:
    """`ValueError` unless `a` has this shape."""
    if a.shape != shape:
        raise ValueError(f"{name} must have shape {shape} to match the rest, but has {a.shape}")


def band_width(value: Any, name: str) -> int:
    """A number of diagonals."""
    count = operator.index(value)
    if count < 0:
        raise ValueError(f"{name} counts diagonals, so it cannot be {count}")
    return count


def operation(trans: Any, dtype: numpy.dtype[Any]) -> str:
    """One of N, T and C, and never C for a real dtype."""
    if (letter := _OPERATIONS.get(trans)) is None:
        raise ValueError(f"the operation must be 'N', 'T' or 'H', but got {trans!r}")
    return "T" if letter == "C" and dtype.kind != "c" else letter


def is_left(side: Any) -> bool:
    """Whether `side` means the left."""
    if (left := _SIDES.get(side)) is None:
        raise ValueError(f"side must be 'L' or 'R', but got {side!r}")
    return left
