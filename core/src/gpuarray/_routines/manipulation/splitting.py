"""One array as several views. These wait only for places that are given on the device."""

from __future__ import annotations

import itertools
from typing import Any

from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._routines.operands import along
from gpuarray._routines.shaping import moveaxis

__all__ = ["array_split", "dsplit", "hsplit", "split", "unstack", "vsplit"]


def _pieces(ary: Any, places: Any, axis: int, equal: bool) -> list[ndarray]:
    a = as_operand(ary)
    axis = normalize_axis_index(axis, a.ndim)
    length = a.shape[axis]
    if hasattr(places, "tolist"):
        places = places.tolist()
    if hasattr(places, "__len__"):
        edges = [0, *places, length]
    else:
        if equal and length % places:
            raise ValueError(
                f"array split does not result in an equal division: {length} elements "
                f"in {places} sections. Use array_split for unequal ones."
            )
        count = int(places)
        if count <= 0:
            raise ValueError(f"the number of sections must be larger than 0, but is {places}")
        size, longer = divmod(length, count)
        edges = [i * size + min(i, longer) for i in range(count + 1)]
    return [a[along(axis, slice(*ends))] for ends in itertools.pairwise(edges)]


def split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[ndarray]:
    """Views of the pieces between these indices, or of this many equal pieces."""
    return _pieces(ary, indices_or_sections, axis, True)


def array_split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[ndarray]:
    """Like `split`, but if the pieces cannot be equal, the first ones are longer by one."""
    return _pieces(ary, indices_or_sections, axis, False)


def _with_axes(ary: Any, rank: int, name: str) -> ndarray:
    a = as_operand(ary)
    if a.ndim < rank:
        raise ValueError(f"{name} needs {rank} or more dimensions, but the shape is {a.shape}")
    return a


def hsplit(ary: Any, indices_or_sections: Any) -> list[ndarray]:
    """`split` along the second axis, or along the only one."""
    a = _with_axes(ary, 1, "hsplit")
    return split(a, indices_or_sections, min(a.ndim - 1, 1))


def vsplit(ary: Any, indices_or_sections: Any) -> list[ndarray]:
    """`split` along the first of at least two axes."""
    return split(_with_axes(ary, 2, "vsplit"), indices_or_sections, 0)


def dsplit(ary: Any, indices_or_sections: Any) -> list[ndarray]:
    """`split` along the third axis."""
    return split(_with_axes(ary, 3, "dsplit"), indices_or_sections, 2)


def unstack(x: Any, /, *, axis: int = 0) -> tuple[ndarray, ...]:
    """The array at each index along `axis`: views, or scalars if `x` is a vector."""
    return tuple(moveaxis(_with_axes(x, 1, "unstack"), axis, 0))
