"""`reduce`, `accumulate` and `reduceat`. None waits, except for an `initial` on the device."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core import reductions
from gpuarray._core.array import ndarray
from gpuarray._core.array_likes import unwrapped
from gpuarray._core.construction import as_operand, to_array
from gpuarray._core.deferred_checks import normalize_indices
from gpuarray._core.element import supported_dtype
from gpuarray._core.fold_types import DType, widened
from gpuarray._core.folding import axes_of, check_out, deliver, mask_for, result_like
from gpuarray._core.index_arrays import Mode
from gpuarray._core.reductions import NOT_GIVEN, Axes
from gpuarray._core.subclassing import plain_view, wrap_like
from gpuarray._routines.operands import along, with_extent
from gpuarray._routines.ufunc_methods.loops import REORDERABLE, ROWS, Fold, fold_for
from gpuarray._routines.ufunc_methods.segments import Lines, Starts
from gpuarray._runtime.faults import index_code

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from gpuarray._core.ufunc import ufunc

__all__ = ["accumulate", "reduce", "reduceat"]

_TRUTHS = {"logical_and": "all", "logical_or": "count"}


def _check_arity(function: ufunc, method: str) -> None:
    if function.nin != 2:
        raise ValueError(f"{method} needs a binary ufunc, but {function.__name__} is not one")
    if function.nout != 1:
        raise ValueError(f"{method} needs a ufunc with one output, but {function.__name__} has two")


def _one_output(out: Any) -> Any:
    """The array that an `out` argument names, or None."""
    if not isinstance(out, tuple):
        return None if out is ... else out
    if len(out) != 1:
        raise ValueError(f"a tuple as out must have one entry, but has {len(out)}")
    if out[0] is ...:
        raise TypeError("write out=... without a tuple")
    return out[0]


def _resolve(function: ufunc, a: ndarray, dtype: DTypeLike | None, out: Any) -> Fold:
    wanted = None if dtype is None else supported_dtype(dtype)
    stored = out.dtype if isinstance(out, ndarray) else None
    return fold_for(function.__name__, a.dtype, wanted, stored)


def _only_axis(a: ndarray, axis: Axes, method: str) -> int:
    axes = axes_of(a, axis)
    if a.ndim == 0:
        raise TypeError(f"cannot {method} on a scalar")
    if len(axes) != 1:
        raise ValueError(f"{method} takes one axis, but axis={axis} names {len(axes)} of {a.ndim}")
    return axes[0]


def _check_types(fold: Fold, method: str) -> None:
    if fold.element != fold.dtype:
        raise TypeError(
            f"{fold.name}.{method} needs inputs of one type, but its loop takes {fold.dtype} "
            f"and {fold.element}"
        )


def _in_loop_type(a: ndarray, dtype: DType) -> ndarray:
    """`a`, cast to `dtype` unless a kernel can do that as it reads."""
    return a if numpy.can_cast(a.dtype, dtype) else a.astype(dtype)


def _with_wide_total(fold: Fold) -> Fold:
    """NumPy carries a difference or a quotient of 16-bit floats in float32, as it does a sum."""
    if fold.name not in ("subtract", "divide"):
        return fold
    return Fold(fold.name, widened(fold.dtype), widened(fold.dtype))


def _finished(result: ndarray, model: ndarray, out: ndarray | None) -> Any:
    return wrap_like(result, model) if out is None else deliver(result, out)


def reduce(
    function: ufunc,
    array: Any,
    axis: Axes = 0,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = NOT_GIVEN,
    where: Any = True,
) -> Any:
    """`function` applied between the elements along `axis`, from left to right."""
    _check_arity(function, "reduce")
    a, name, target = as_operand(array), function.__name__, _one_output(out)
    keepdims = bool(operator.index(keepdims))
    axes = axes_of(a, axis)
    fold = _resolve(function, a, dtype, target)
    if len(axes) > 1 and name not in REORDERABLE:
        raise ValueError(
            f"reduction operation '{name}' is not reorderable, so it takes one axis, not {axes}"
        )
    if initial is None or (initial is NOT_GIVEN and function.identity is None):
        _check_elements(name, a, axes, where)
    if name in _TRUTHS and initial is NOT_GIVEN:
        result = reductions.truth(_TRUTHS[name], a, axis, bool, target, keepdims, where)
    elif name in ROWS:
        result = reductions.fold(ROWS[name], a, axis, fold.dtype, target, keepdims, initial, where)
    else:
        initial = function.identity if initial is NOT_GIVEN else initial
        result = _reduce_in_order(fold, plain_view(a), axes, initial, where)
        result = result if keepdims else result.squeeze(tuple(axes))
        result = _finished(result.copy("K") if result.ndim else result[()], a, target)
    return to_array(result) if out is ... and type(result) is ndarray else result


def _check_elements(name: str, a: ndarray, axes: list[int], where: Any) -> None:
    """Raise unless each total has a first element to start from."""
    if where is not True:
        raise ValueError(
            f"reduction operation '{name}' does not have an identity, so `where` needs `initial`"
        )
    if any(a.shape[d] == 0 for d in axes):
        raise ValueError(
            f"zero-size array to reduction operation {name} which has no identity: "
            f"the shape is {a.shape}, so give an `initial` value"
        )


def _reduce_in_order(fold: Fold, a: ndarray, axes: list[int], initial: Any, where: Any) -> ndarray:
    """The totals, with the reduced axes kept."""
    mask = mask_for(a, where)
    if initial is not None:
        initial = reductions.initial_value(initial, fold.dtype)
    a = _in_loop_type(a, fold.element)
    if not axes:
        return _totals(fold, a[None], 0, None if mask is None else mask[None], initial)[0, ...]
    # Only a ufunc with an identity has several axes, and `initial` must count once.
    identity = None if initial is None else getattr(numpy, fold.name).identity
    shortest, *others = sorted(axes, key=a.shape.__getitem__)
    for axis in reversed(others):
        a, mask = _totals(fold, a, axis, mask, identity), None
    return _totals(fold, a, shortest, mask, initial)


def _totals(fold: Fold, a: ndarray, axis: int, mask: ndarray | None, initial: Any) -> ndarray:
    result = result_like(a, with_extent(a.shape, axis, 1), fold.dtype)
    if result.size:
        Lines(_with_wide_total(fold), a, axis, mask).fold_whole(result, initial)
    return result


def accumulate(
    function: ufunc, array: Any, axis: Axes = 0, dtype: DTypeLike | None = None, out: Any = None
) -> Any:
    """At each element, the `reduce` of its line along `axis` up to there."""
    _check_arity(function, "accumulate")
    a, out = as_operand(array), _one_output(out)
    axis = _only_axis(a, axis, "accumulate")
    fold = _resolve(function, a, dtype, out)
    _check_types(fold, "accumulate")
    if row := ROWS.get("logical_xor" if fold.name == "not_equal" else fold.name):
        return reductions.scan(row, a, axis, fold.dtype, out)
    if out is not None:
        check_out(a, out)
    result = result_like(a, a.shape, fold.dtype)
    if result.size:
        Lines(fold, _in_loop_type(plain_view(a), fold.dtype), axis).fold_running(result)
    return _finished(result, a, out)


def reduceat(
    function: ufunc,
    array: Any,
    indices: Any,
    axis: Axes = 0,
    dtype: DTypeLike | None = None,
    out: Any = None,
) -> Any:
    """The `reduce` from each of `indices` up to the next, or its element if the next is no larger.

    A device index out of range gives zero, and raises IndexError at the next synchronisation.
    """
    _check_arity(function, "reduceat")
    model, out = as_operand(array), _one_output(out)
    a = plain_view(model)
    indices = _index_list(indices)
    axis = _only_axis(a, axis, "reduceat")
    starts = _starts(indices, axis, a.shape[axis], function.__name__)
    fold = _resolve(function, a, dtype, out)
    _check_types(fold, "reduceat")
    first = a[along(axis, slice(1))]
    result = result_like(first, with_extent(a.shape, axis, len(indices)), fold.dtype)
    if out is not None:
        check_out(result, out)
    if result.size:
        lines = Lines(_with_wide_total(fold), _in_loop_type(a, fold.dtype), axis)
        lines.fold_segments(result, starts)
    return _finished(result, model, out)


def _index_list(indices: Any) -> Any:
    """The indices of `reduceat` as one axis of int64, on the side where they are."""
    indices = unwrapped(indices)
    if not isinstance(indices, (ndarray, numpy.ndarray)):
        on_device = isinstance(indices, (list, tuple)) and ndarray in set(map(type, indices))
        indices = as_operand(indices) if on_device else numpy.asarray(indices, numpy.intp)
    if indices.ndim != 1:
        raise ValueError(f"the indices of reduceat must have one axis, but have {indices.ndim}")
    return indices.astype(numpy.intp, casting="safe", copy=False)


def _starts(indices: Any, axis: int, length: int, name: str) -> Starts:
    if isinstance(indices, ndarray):
        code = index_code(f"{name}.reduceat")
        return Starts(normalize_indices(indices, length, code, Mode.STRICT, axis), length)
    outside = indices[(indices < 0) | (indices >= length)]
    if outside.size:
        raise IndexError(f"index {outside[0]} out-of-bounds in {name}.reduceat [0, {length})")
    longest = numpy.diff(indices, append=length).max(initial=1)
    return Starts(to_array(indices, order="C"), int(longest))
