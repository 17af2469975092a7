"""Sorting. Every sort is stable and puts NaN last, and none waits."""

from __future__ import annotations

from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.construction import allocate_like, as_operand, to_array
from gpuarray._core.subclassing import inherit, plain_view
from gpuarray._routines.creation import zeros
from gpuarray._routines.operands import on_host, plain
from gpuarray._routines.ordering.lines import lexical_order, sorted_lines, sorting_order
from gpuarray._routines.ordering.ranking import order_by_rows
from gpuarray._routines.overrides import overrides

__all__ = ["argpartition", "argsort", "lexsort", "partition", "sort", "sort_complex"]


def _check_options(kind: object, order: object, stable: object, descending: object) -> None:
    if kind is not None:
        if stable is not None or descending is not None:
            raise ValueError("`kind` and keyword parameters can't be provided at the same time")
        if not isinstance(kind, (str, bytes)):
            raise TypeError(f"sort kind must be str, not {type(kind).__name__}")
        if kind[:1].lower() not in ("q", "h", "m", "s", b"q", b"h", b"m", b"s"):
            raise ValueError(f"sort kind must be one of 'quick', 'heap' or 'stable', not {kind!r}")
    if order is not None:
        raise ValueError(f"order names fields, but the array has none: got {order!r}")


def _with_axis(a: Any, axis: int | None, takes_scalar: bool) -> tuple[ndarray, int]:
    array = as_operand(a)
    if axis is None or (takes_scalar and array.ndim == 0):
        array = array.reshape(-1)
    return array, normalize_axis_index(0 if axis is None else axis, array.ndim)


def _sorted(a: ndarray, axis: int, descending: bool) -> ndarray:
    source = plain_view(a)
    if a.ndim == 1 or (axis == a.ndim - 1 and a.flags.c_contiguous):
        return inherit(sorted_lines(source, descending), a)
    # With the other axes in memory order, the lines need no copy if they are contiguous.
    axes = sorted(range(a.ndim), key=lambda each: (each == axis, -abs(a.strides[each])))
    values = sorted_lines(source.transpose(axes), descending)
    values = values.transpose([axes.index(each) for each in range(a.ndim)])
    result = allocate_like(source, None, "K", None)
    if result.strides == values.strides:
        return inherit(values, a)
    result[...] = values
    return inherit(result, a)


def _order(a: ndarray, axis: int, descending: bool) -> ndarray:
    if axis == a.ndim - 1:
        return inherit(sorting_order(plain_view(a), descending), a)
    positions = sorting_order(plain_view(a).swapaxes(axis, -1), descending)
    return inherit(to_array(positions.swapaxes(axis, -1), None, "C"), a)


def _by_own_method(a: ndarray, name: str, *kth: Any, axis: int | None, **options: Any) -> ndarray:
    """What a subclass's own method gives. `sort` and `partition` work in place, on a copy."""
    if options.get("descending") is None:  # a method written for NumPy 2.4 does not take it
        options.pop("descending", None)
    if name.startswith("arg"):
        positions: ndarray = getattr(a, name)(*kth, axis=axis, **options)
        return positions
    a, axis = (a.flatten(), -1) if axis is None else (a.copy("K"), axis)
    getattr(a, name)(*kth, axis=axis, **options)
    return a


def sort(
    a: Any,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
) -> ndarray:
    """A copy of `a`, sorted along `axis`. One stable algorithm serves every `kind`."""
    if type(a) is not ndarray and overrides(a, "sort"):
        return _by_own_method(
            a, "sort", axis=axis, kind=kind, order=order, stable=stable, descending=descending
        )
    _check_options(kind, order, stable, descending)
    return _sorted(*_with_axis(a, axis, False), bool(descending))


def argsort(
    a: Any,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
) -> ndarray:
    """The positions that sort `a` along `axis`. One stable algorithm serves every `kind`."""
    if type(a) is not ndarray and overrides(a, "argsort"):
        return _by_own_method(
            a, "argsort", axis=axis, kind=kind, order=order, stable=stable, descending=descending
        )
    _check_options(kind, order, stable, descending)
    return _order(*_with_axis(a, axis, True), bool(descending))


def sort_complex(a: Any) -> ndarray:
    """`a` as complex numbers, sorted along the last axis by real and then by imaginary part."""
    values = sort(to_array(a))
    if values.dtype.kind == "c":
        return values
    return values.astype("c8" if values.dtype.kind in "iu" and values.itemsize <= 2 else "c16")


def lexsort(keys: Any, axis: int = -1) -> ndarray:
    """The positions that sort by the last of `keys`, and where it ties, by those before it."""
    if not hasattr(keys, "__len__") or getattr(keys, "ndim", 1) == 0 or len(keys) == 0:
        raise TypeError("lexsort needs a sequence of at least one key")
    if isinstance(keys, ndarray | numpy.ndarray) and keys.ndim == 2:
        normalize_axis_index(axis, 1)
        return order_by_rows(plain(keys))
    arrays = [plain(keys[i]) for i in range(len(keys))]
    if len(shapes := {key.shape for key in arrays}) > 1:
        raise ValueError(f"all keys need to be the same shape, but got {sorted(shapes)}")
    axis = normalize_axis_index(axis, max(arrays[0].ndim, 1))
    if arrays[0].ndim == 0:
        return zeros((), numpy.intp)[()]
    positions = lexical_order([key.swapaxes(axis, -1) for key in arrays])
    return to_array(positions.swapaxes(axis, -1), None, "C")


def _check_partition(a: ndarray, axis: int, kth: Any, kind: object, order: object) -> None:
    if not isinstance(kind, str):
        raise TypeError(f"select kind must be str, not {type(kind).__name__}")
    if kind != "introselect":
        raise ValueError(f"select kind must be 'introselect', not {kind!r}")
    _check_options(None, order, None, None)
    places = on_host(kth)
    if places.dtype.kind == "b" or places.ndim > 1:
        raise ValueError(f"kth must be an integer or a sequence of them, but got {kth}")
    if places.dtype.kind not in "iu":
        raise TypeError(f"Partition index must be integer, not {places.dtype}")
    length = a.shape[axis]
    if a.size and (outside := places[(places < -length) | (places >= length)]).size:
        raise ValueError(f"kth(={outside[0]}) out of bounds ({length})")


def partition(
    a: Any, kth: Any, axis: int | None = -1, kind: str = "introselect", order: None = None
) -> ndarray:
    """A copy of `a` with the `kth` elements in their sorted places, and no larger ones before.

    It sorts fully, which is one of the valid answers. It waits only for a `kth` on the device.
    """
    if type(a) is not ndarray and overrides(a, "partition"):
        return _by_own_method(a, "partition", kth, axis=axis, kind=kind, order=order)
    array, axis = _with_axis(a, axis, False)
    _check_partition(array, axis, kth, kind, order)
    return _sorted(array, axis, False)


def argpartition(
    a: Any, kth: Any, axis: int | None = -1, kind: str = "introselect", order: None = None
) -> ndarray:
    """The positions of the elements that `partition` gives."""
    if type(a) is not ndarray and overrides(a, "argpartition"):
        return _by_own_method(a, "argpartition", kth, axis=axis, kind=kind, order=order)
    array, axis = _with_axis(a, axis, True)
    _check_partition(array, axis, kth, kind, order)
    return _order(array, axis, False)
