"""Turns the arguments of a separable filter into passes along single axes."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from gpuarray.scipy.ndimage._arguments import as_mode, as_origin, for_each_axis
from gpuarray.scipy.ndimage._line_plans import Pass, run_passes
from gpuarray.scipy.ndimage._parts import by_parts

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["box_passes", "plain_pass", "separable"]


def plain_pass(kind: str, axis: int, size: int, origin: int, mode: str, cval: float = 0.0) -> Pass:
    """A pass that has no weights."""
    if size < 1:
        raise RuntimeError(f"the size of a filter must be at least 1, not {size}")
    size = operator.index(size)
    return Pass(kind, axis, size, as_origin(origin, size), as_mode(mode), float(cval))


def box_passes(
    kind: str, axes: tuple[int, ...], size: Any, origin: Any, mode: Any, cval: float = 0.0
) -> tuple[Pass, ...]:
    """One for each axis whose size is over 1."""
    given = {"size": size, "origin": origin, "mode": mode}
    columns = [for_each_axis(value, len(axes), name) for name, value in given.items()]
    return tuple(
        plain_pass(kind, axis, int(size), origin, mode, cval)
        for axis, size, origin, mode in zip(axes, *columns, strict=True)
        if size > 1
    )


def separable(passes: Sequence[Pass], input: ndarray, output: Any, cval: Any) -> ndarray:
    """Run linear passes on a real or complex array, with this constant."""

    def apply(part: ndarray, weights: None, cval: Any, result: ndarray) -> ndarray:
        cval = float(cval)
        filled = [one._replace(cval=cval) for one in passes] if cval else passes
        return run_passes(tuple(filled), part, result)

    return by_parts(apply, input, None, cval, output)
