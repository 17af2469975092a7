"""Products of vectors that need no sum over an axis. Nothing here waits."""

from __future__ import annotations

from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._routines.shaping import moveaxis
from gpuarray._routines.ufuncs import multiply, subtract

__all__ = ["cross", "outer"]


def outer(a: Any, b: Any, out: ndarray | None = None) -> ndarray:
    """The table of each element of `a` times each of `b`, both taken in C order."""
    table: ndarray = multiply(to_array(a).reshape(-1, 1), to_array(b).reshape(1, -1), out=out)
    return table


def _components(vectors: Any, axis: int, name: str) -> list[ndarray]:
    array = to_array(vectors)
    if array.ndim == 0:
        raise ValueError(f"{name} must hold vectors, but has zero dimensions")
    array = moveaxis(array, normalize_axis_index(axis, array.ndim, f"axis{name}"), 0)
    if len(array) != 3:
        raise ValueError(
            f"cross takes 3-dimensional vectors, but those of {name} have {len(array)}"
        )
    return [array[i, ...] for i in range(3)]


def cross(
    a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> ndarray:
    """The cross products of 3-vectors, which lie along `axisa`, `axisb` and in the result `axisc`.

    `axis` sets all three. The other axes broadcast.
    """
    if axis is not None:
        axisa = axisb = axisc = axis
    u, v = _components(a, axisa, "a"), _components(b, axisb, "b")
    shape = numpy.broadcast_shapes(u[0].shape, v[0].shape)
    axisc = normalize_axis_index(axisc, len(shape) + 1, "axisc")
    result = ndarray((*shape, 3), numpy.promote_types(u[0].dtype, v[0].dtype))
    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        subtract(u[j] * v[k], u[k] * v[j], out=result[..., i])
    return moveaxis(result, -1, axisc)
