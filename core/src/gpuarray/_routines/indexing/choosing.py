"""Elementwise choices among any number of arrays."""

from __future__ import annotations

import math
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand, copy_where
from gpuarray._core.deferred_checks import normalize_indices
from gpuarray._core.gathering import Selection
from gpuarray._core.index_arrays import Index, Mode
from gpuarray._core.subclassing import inherit, plain_view
from gpuarray._core.views import broadcast_view
from gpuarray._routines.indexing.arguments import check_out, read_indices, read_mode, returned_out
from gpuarray._routines.operands import host_or_device, plain
from gpuarray._runtime.faults import code_for

__all__ = ["choose", "select"]

_NO_SUCH_CHOICE = code_for(ValueError, "invalid entry {index} in choose, which has {size} choices")
# Choices are copied into one table while it has at most this many elements, or twice the result's.
_SMALL_TABLE = 1 << 20


def _in_common_type(choices: list[Any]) -> tuple[list[Any], numpy.dtype[Any]]:
    """The choices as arrays on the host or the device, and their type. Python scalars are weak."""
    parts = [x if type(x) in (int, float, complex) else host_or_device(x) for x in choices]
    dtype = numpy.result_type(*[getattr(part, "dtype", part) for part in parts])
    with numpy.errstate(all="ignore"):
        return [
            part if isinstance(part, ndarray) else numpy.asarray(part).astype(dtype, copy=False)
            for part in parts
        ], dtype


def _write_where(result: ndarray, value: Any, condition: ndarray) -> None:
    if isinstance(value, numpy.ndarray) and value.ndim == 0:
        result[broadcast_view(condition, result.shape)] = value[()]
    else:
        copy_where(result, broadcast_view(as_operand(value), result.shape), condition)


def _as_table(parts: list[Any], shape: tuple[int, ...], dtype: numpy.dtype[Any]) -> ndarray:
    on_host = not any(isinstance(part, ndarray) for part in parts)
    table: Any = (numpy.empty if on_host else ndarray)((len(parts), *shape), dtype)
    for row, part in enumerate(parts):
        table[row, ...] = part
    return as_operand(table)


def _from_table(table: ndarray, indices: Any, mode: Mode, shape: tuple[int, ...]) -> ndarray:
    steps = broadcast_view(table[0, ...], shape).strides
    index = Index(indices, len(table), table.strides[0], 0, mode)
    selection = Selection(table, shape, steps, 0, len(shape), [index], _NO_SUCH_CHOICE)
    return selection.gather(ndarray(shape, table.dtype))


def _from_parts(choices: list[Any], indices: Any, mode: Mode) -> ndarray:
    parts, dtype = _in_common_type(choices)
    common = numpy.broadcast_shapes(*{part.shape for part in parts})
    shape = numpy.broadcast_shapes(common, indices.shape)
    if len(parts) * math.prod(common) <= max(_SMALL_TABLE, 2 * math.prod(shape)):
        return _from_table(_as_table(parts, common, dtype), indices, mode, shape)
    positions = normalize_indices(indices, len(parts), _NO_SUCH_CHOICE, mode)
    result = ndarray(shape, dtype)
    result.fill(0)
    for position, part in enumerate(parts):
        _write_where(result, part, positions == position)
    return result


def choose(a: Any, choices: Any, out: ndarray | None = None, mode: Any = "raise") -> ndarray:
    """At each place, the element of the choice that `a` names. There may be any number of choices.

    It does not wait, so an entry that is out of range on the device raises ValueError later.
    """
    indices, mode = read_indices(host_or_device(a), "safe"), read_mode(mode, Mode.STRICT)
    if len(choices) == 0:
        raise ValueError("choose needs at least one choice")
    if isinstance(choices, ndarray | numpy.ndarray):
        table = plain(choices)
        shape = numpy.broadcast_shapes(table.shape[1:], indices.shape)
        result = _from_table(table, indices, mode, shape)
    else:
        result = _from_parts(list(choices), indices, mode)
    if out is None:
        return inherit(result if result.ndim else result[()], a)
    check_out(out, result.shape, TypeError)
    plain_view(out)[...] = result
    return returned_out(out, a)


def select(condlist: Any, choicelist: Any, default: Any = 0) -> ndarray:
    """At each place, the choice of the first condition that is true, or else `default`.

    It does not wait.
    """
    if len(condlist) != len(choicelist):
        raise ValueError(f"select got {len(condlist)} conditions for {len(choicelist)} choices")
    if len(condlist) == 0:
        raise ValueError("select needs at least one condition")
    parts, dtype = _in_common_type([*choicelist, default])
    conditions = [plain(condition) for condition in condlist]
    shape = numpy.broadcast_shapes(*{each.shape for each in (*conditions, *parts)})
    for number, condition in enumerate(conditions):
        if condition.dtype != bool:
            raise TypeError(f"condition {number} must be boolean, but has dtype {condition.dtype}")
    result = ndarray(shape, dtype)
    fallback = parts.pop()
    result[...] = fallback if isinstance(fallback, ndarray) else fallback[()]
    for condition, part in zip(conditions[::-1], parts[::-1], strict=True):
        _write_where(result, part, condition)
    return result
