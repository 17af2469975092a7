"""The cases of `at` that need no sorting. See core/cuda/ufunc_methods/atomic_update.cuh."""

from __future__ import annotations

from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Typed, Walk, dedicated
from gpuarray._core.fold_types import DType, row_for
from gpuarray._core.kernel_types import ctype
from gpuarray._core.ufunc import UFUNCS
from gpuarray._kernels.reductions import REDUCTIONS
from gpuarray._routines.creation import full
from gpuarray._routines.ufunc_methods.loops import ROWS

__all__ = ["update_atomically"]

_UPDATES_PER_THREAD = 4
# Sums into few elements go to copies of them first, since atomics on one address take turns.
_MOST_COPIES, _FEWEST_UPDATES_PER_COPY, _UPDATES_PER_ELEMENT = 256, 4096, 64
_LINE_BYTES = 128

_EXTREMES = ("minimum", "maximum", "fmin", "fmax")
_ON_BOOLEANS = {
    **dict.fromkeys(("add", "maximum", "fmax", "bitwise_or", "logical_or"), "max"),
    **dict.fromkeys(("multiply", "minimum", "fmin", "bitwise_and", "logical_and"), "min"),
}


def update_atomically(
    name: str, types: tuple[DType, ...], a: ndarray, positions: ndarray, values: Any
) -> bool:
    """Apply the ufunc, whose loop has these `types`, if atomics can. Return whether it did."""
    loop = types[-1]
    if not a.flags.aligned or types[1] != loop or _kind(loop) != _kind(a.dtype):
        return False
    if _holds_exactly(a.dtype, values):
        loop = a.dtype
    if loop.kind == "b":
        row = _ON_BOOLEANS.get(name) if values.dtype.kind == "b" else None
    elif name in ("add", "subtract"):
        return _add(a, positions, values, loop, name == "subtract")
    elif name in _EXTREMES:
        row = ROWS[name] if loop == a.dtype and loop.kind != "c" else None
    else:  # casting to a narrower integer only drops bits
        row = ROWS[name] if name in ("bitwise_and", "bitwise_or") else None
    if row is not None:
        _launch(row, a, positions, values)
    return row is not None


def _kind(dtype: DType) -> str:
    return "i" if dtype.kind == "u" else dtype.kind


def _holds_exactly(dtype: DType, values: Any) -> bool:
    """Whether `values` is a scalar that gives the same result in the target's own type."""
    if isinstance(values, ndarray):
        return False
    with numpy.errstate(all="ignore"):
        return bool(values.astype(dtype) == values)


def _add(a: ndarray, positions: ndarray, values: Any, loop: DType, negates: bool) -> bool:
    whole = a.dtype.kind in "iu"
    if not whole and a.dtype.char not in "fdFD":
        return False
    wanted = positions.size // max(_FEWEST_UPDATES_PER_COPY, _UPDATES_PER_ELEMENT * a.size)
    if wanted < 2:
        direct = a.itemsize >= 4 if whole else loop == a.dtype
        if direct:
            _add_parts(a, positions, values, negates)
        return direct
    dtype = numpy.dtype(f"{a.dtype.kind}{max(a.itemsize, 4)}") if whole else loop
    count = min(_MOST_COPIES, 1 << wanted.bit_length() - 1)
    nothing = -numpy.zeros((), dtype)  # a float's -0 changes nothing, not even -0
    copies = full((count, a.size + _LINE_BYTES // dtype.itemsize), nothing, dtype)[:, : a.size]
    _add_parts(copies[0], positions, values, negates, count, copies.strides[0])
    totals = copies.sum(0, dtype, initial=None).reshape(a.shape)
    UFUNCS["add"](a, totals, out=a, casting="unsafe")
    return True


def _add_parts(a: ndarray, positions: ndarray, values: Any, *options: int) -> None:
    if a.dtype.kind == "c":
        _launch("sum", a.real, positions, values.real, *options)
        _launch("sum", a.imag, positions, values.imag, *options)
    else:
        _launch("sum", a, positions, values, *options)


def _launch(
    name: str,
    a: ndarray,
    positions: ndarray,
    values: Any,
    negates: int = False,
    copies: int = 1,
    copy_step: int = 0,
) -> None:
    row, dtype = row_for(name, a.dtype)
    is_array = isinstance(values, ndarray)
    launch = dedicated(f"atomic_update_{ctype(dtype)}")
    launch(
        -(-positions.size // (_UPDATES_PER_THREAD * launch.threads)),
        None,
        REDUCTIONS[row].mode | negates << 32,
        Typed(a, dtype, write=True),
        Typed(values if is_array else values.astype(dtype), dtype),
        positions,
        positions.size,
        copies - 1,
        copy_step,
        Walk(a.shape, a.strides),
        Walk(positions.shape, values.strides if is_array else [0] * positions.ndim),
    )
