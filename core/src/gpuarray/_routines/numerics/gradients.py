"""Derivatives of sampled values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy
from numpy.lib.array_utils import normalize_axis_tuple

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._routines.conversion import copyto
from gpuarray._routines.creation import empty_like
from gpuarray._routines.inspection import ndim
from gpuarray._routines.numerics.operands import number_or_array
from gpuarray._routines.operands import along
from gpuarray._routines.ufuncs import add, divide, multiply

if TYPE_CHECKING:
    from collections.abc import Sequence

__all__ = ["gradient"]

_INNER = slice(1, -1)
_AROUND_INNER = (slice(-2), _INNER, slice(2, None))
_FIRST_THREE = (slice(0, 1), slice(1, 2), slice(2, 3))
_LAST_THREE = (slice(-3, -2), slice(-2, -1), slice(-1, None))


class _Derivative:
    """The derivative of `f` along one axis, which is filled in piece by piece."""

    def __init__(self, f: ndarray, axis: int) -> None:
        self.f, self.axis, self.result = f, axis, empty_like(f)

    def slope(self, at: slice, start: slice, stop: slice, run: Any) -> None:
        rise = self.f[along(self.axis, stop)] - self.f[along(self.axis, start)]
        divide(rise, run, out=self.result[along(self.axis, at)], casting="unsafe")

    def stencil(self, at: slice, points: Sequence[slice], weights: Sequence[Any]) -> None:
        column = (..., *(None,) * (self.f.ndim - 1 - self.axis))
        terms = (
            multiply(weight[column] if ndim(weight) else weight, self.f[along(self.axis, point)])
            for weight, point in zip(weights, points, strict=True)
        )
        head = next(terms) + next(terms)
        add(head, next(terms), out=self.result[along(self.axis, at)], casting="unsafe")

    def straight_ends(self, first_gap: Any, last_gap: Any) -> None:
        self.slope(_FIRST_THREE[0], *_FIRST_THREE[:2], first_gap)
        self.slope(_LAST_THREE[2], *_LAST_THREE[1:], last_gap)


def _evenly_spaced(f: ndarray, axis: int, gap: Any, edge_order: int) -> ndarray:
    derivative = _Derivative(f, axis)
    derivative.slope(_INNER, slice(-2), slice(2, None), 2.0 * gap)
    if edge_order == 1:
        derivative.straight_ends(gap, gap)
    else:
        derivative.stencil(_FIRST_THREE[0], _FIRST_THREE, [w / gap for w in (-1.5, 2.0, -0.5)])
        derivative.stencil(_LAST_THREE[2], _LAST_THREE, [w / gap for w in (0.5, -2.0, 1.5)])
    return derivative.result


def _parabola_weights(left: Any, right: Any, point: int) -> list[Any]:
    """The weights of three samples in the slope, at one of them, of the parabola through them.

    `left` and `right` are the two gaps. These are the derivatives of Lagrange's basis.
    """
    span = left + right
    if point == 0:
        tops = [-(2.0 * left + right), span, -left]
    elif point == 1:
        tops = [-right, right - left, left]
    else:
        tops = [right, -span, 2.0 * right + left]
    bottoms = left * span, left * right, right * span
    return [top / bottom for top, bottom in zip(tops, bottoms, strict=True)]


def _unevenly_spaced(f: ndarray, axis: int, gaps: Any, edge_order: int) -> ndarray:
    derivative = _Derivative(f, axis)
    derivative.stencil(_INNER, _AROUND_INNER, _parabola_weights(gaps[:-1], gaps[1:], 1))
    if edge_order == 1:
        derivative.straight_ends(gaps[0], gaps[-1])
    else:
        derivative.stencil(_FIRST_THREE[0], _FIRST_THREE, _parabola_weights(gaps[0], gaps[1], 0))
        derivative.stencil(_LAST_THREE[2], _LAST_THREE, _parabola_weights(gaps[-2], gaps[-1], 2))
    return derivative.result


def _along_axis(f: ndarray, axis: int, spacing: Any, edge_order: int) -> ndarray:
    if ndim(spacing) == 0:
        return _evenly_spaced(f, axis, spacing, edge_order)
    if spacing.dtype.kind in "iu":
        spacing = spacing.astype(float)
    gaps = spacing[1:] - spacing[:-1]
    is_even = (gaps == gaps[0]).all()
    on_host = not isinstance(gaps, ndarray)
    if on_host and is_even:
        return _evenly_spaced(f, axis, gaps[0], edge_order)
    result = _unevenly_spaced(f, axis, gaps, edge_order)
    if not on_host:
        # The two formulas round differently, and only one reads the sample in the middle.
        # Computing both spares a wait for the choice.
        copyto(result, _evenly_spaced(f, axis, gaps[0], edge_order), where=is_even)
    return result


def _read_spacing(spacing: Any, extent: int) -> Any:
    """One gap, or coordinates. Those of a NumPy array stay on the host, where the weights are."""
    if type(spacing) is not numpy.ndarray:
        spacing = number_or_array(spacing)
    if ndim(spacing) and spacing.shape != (extent,):
        raise ValueError(
            f"a spacing must be a scalar or 1d with one coordinate for each of {extent} samples, "
            f"but has shape {spacing.shape}"
        )
    return spacing


def gradient(
    f: Any, *varargs: Any, axis: int | Sequence[int] | None = None, edge_order: int = 1
) -> Any:
    """The derivative of `f` along each axis, as a tuple unless there is just one axis.

    `varargs` is one spacing for all the axes, or a spacing or coordinates for each. Differences
    are central, and at the ends one-sided and of `edge_order` 1 or 2. It does not wait.
    """
    f = as_operand(f)
    chosen: Any = range(f.ndim) if axis is None else axis
    axes = normalize_axis_tuple(chosen, f.ndim)
    if len(varargs) <= 1 and not any(map(ndim, varargs)):
        varargs = (varargs or (1.0,)) * len(axes)
    if len(varargs) != len(axes):
        raise TypeError(f"gradient got {len(varargs)} spacings for {len(axes)} axes")
    spacings = [_read_spacing(each, f.shape[d]) for each, d in zip(varargs, axes, strict=True)]
    if edge_order > 2:
        raise ValueError(f"edge_order must be 1 or 2, but is {edge_order}")
    needed = 2 if edge_order == 1 else 3
    for d in axes:
        if f.shape[d] < needed:
            raise ValueError(f"a gradient needs {needed} samples, but axis {d} has {f.shape[d]}")
    if f.dtype.kind == "b" and axes:
        raise TypeError("booleans cannot be subtracted: cast them to take a gradient")
    if f.dtype.kind in "iu":
        f = f.astype(float)
    with numpy.errstate(all="ignore"):
        results = [_along_axis(f, *each, edge_order) for each in zip(axes, spacings, strict=True)]
    return results[0] if len(results) == 1 else tuple(results)
