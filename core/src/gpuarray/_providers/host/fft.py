"""Fourier transforms by NumPy.

A plan is for `batch` transforms of one to three `lengths`, in dense memory. They lie one after
another or, if `interleaved`, with the batch as the fastest axis. `kind` is C2C, R2C or C2R, and
`dtype` is the complex one. The complex side of a real transform has half of the last length, plus
one. Nothing is scaled. R2C goes forward and C2R back, and the input of C2R must be Hermitian.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

from gpuarray._providers.host.access import view
from gpuarray._runtime.graph import call_in_order

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gpuarray._core.array import ndarray

__all__ = ["create", "destroy", "execute", "is_slow_on_columns", "keeps_input", "set_stream"]


class _Plan(NamedTuple):
    kind: str
    lengths: tuple[int, ...]
    axes: tuple[int, ...]
    source: tuple[int, ...]
    target: tuple[int, ...]


def create(
    kind: str, dtype: numpy.dtype[Any], lengths: tuple[int, ...], batch: int, interleaved: bool
) -> tuple[Any, int]:
    """A plan for the current device, and the bytes of scratch memory that each run takes."""
    half = (*lengths[:-1], lengths[-1] // 2 + 1)
    sides = [half if kind == halved else lengths for halved in ("C2R", "R2C")]
    source, target = ((*side, batch) if interleaved else (batch, *side) for side in sides)
    axes = tuple(axis + (not interleaved) for axis in range(len(lengths)))
    scratch = math.prod(source if kind == "C2R" else target) * dtype.itemsize
    return _Plan(kind, lengths, axes, source, target), scratch


def is_slow_on_columns() -> bool:
    """Whether our own kernel is the better way along an axis that is not the fastest."""
    return False


def keeps_input() -> bool:
    """Whether C2C and R2C into other memory leave their source as it was. C2R never has to."""
    return True


def set_stream(plan: Any, stream: int) -> None:
    """Makes later runs use the stream with this handle. The host's runs wait for it instead."""


def execute(plan: Any, source: ndarray, target: ndarray, forward: bool) -> None:
    """Runs a plan, in one thread at a time. Only for C2C may `target` be `source`."""
    call_in_order(_transform, plan, view(source, False, True), view(target, True, True), forward)


def _transform(plan: _Plan, source: NDArray[Any], target: NDArray[Any], forward: bool) -> None:
    values = source.ravel("K").reshape(plan.source)
    with numpy.errstate(all="ignore"):
        if plan.kind == "C2C":
            function = numpy.fft.fftn if forward else numpy.fft.ifftn
        else:
            function = numpy.fft.rfftn if plan.kind == "R2C" else numpy.fft.irfftn  # type: ignore[assignment]
        result = function(values, plan.lengths, plan.axes, "backward" if forward else "forward")
        target.ravel("K").reshape(plan.target)[...] = result


def destroy(plan: Any) -> None:
    """Frees a plan of the current device, all of whose runs have finished."""
