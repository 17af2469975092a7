"""The least or the greatest element of each window, perhaps after adding a height to each."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.construction import to_array
from gpuarray._core.kernel_types import ctype
from gpuarray._routines.operands import on_host
from gpuarray.scipy.ndimage._arguments import as_axes, as_input, as_output, packed
from gpuarray.scipy.ndimage._line_plans import run_passes
from gpuarray.scipy.ndimage._passes import box_passes
from gpuarray.scipy.ndimage._patches import as_volume, patch_for, patch_step
from gpuarray.scipy.ndimage._selection import select
from gpuarray.scipy.ndimage._steps import (
    FLOAT64,
    LARGE,
    DType,
    Step,
    as_element,
    numeric_dtype,
    run_steps,
    slot,
)
from gpuarray.scipy.ndimage._windows import Window, as_footprint, place_window, run_padded

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gpuarray._core.array import ndarray

__all__ = ["extreme"]


@functools.lru_cache(maxsize=256)
def _plan(
    window: Window, shape: tuple[int, ...], dtypes: tuple[DType, DType], greatest: bool
) -> Step | None:
    volume = as_volume(shape, window)
    patch = patch_for(volume, 64)
    if not volume or not patch:
        return None
    filter = f"Stepwise<ndimage::Raised<{ctype(dtypes[0])}, {int(greatest)}, {window.size}>>"
    return patch_step(volume, patch, window, dtypes, filter, (b"",))


def _raised(
    input: ndarray, window: Window, heights: NDArray[Any], greatest: bool, result: ndarray
) -> ndarray:
    """`heights` is NaN outside the footprint."""
    if not input.size:
        return result
    read = numeric_dtype(input.dtype)
    written = numeric_dtype(result.dtype) if input.size >= LARGE else FLOAT64
    window = window._replace(cval=as_element(window.cval, read))
    first = int(numpy.isnan(heights).argmin())
    step = _plan(window, input.shape, (read, written), greatest)
    if step:
        fields = (*step.fields, first, slot(heights, FLOAT64, heights.size))
        return run_steps([step._replace(fields=fields)], input, result)
    name = ctype(read)
    struct = f"Windows<{name}, {ctype(written)}, ndimage::Raised<{name}, {int(greatest)}, 0>>"
    fields = first, to_array(heights, order="C")
    return run_padded(struct, fields, window, packed(input, read), written, result)


def extreme(
    greatest: bool,
    input: Any,
    size: Any,
    footprint: Any,
    structure: Any,
    output: Any,
    mode: Any,
    cval: float,
    origin: Any,
    axes: Any,
    mirrored: bool = False,
) -> ndarray:
    """`structure` is added for the greatest and subtracted for the least.

    With `mirrored` the window is turned about its centre, as a dilation has it.
    """
    input = as_input(input, real=True)
    axes, result = as_axes(axes, input.ndim), as_output(output, input)
    if structure is not None:
        structure = on_host(structure).astype(FLOAT64)
        footprint = numpy.ones(structure.shape, bool) if footprint is None else footprint
    if footprint is not None or size is None:
        footprint = as_footprint(None, footprint, len(axes))
        if not footprint.any():
            raise ValueError("the footprint has no element that is true: it needs at least one")
        if structure is None and footprint.all():
            size, footprint = footprint.shape, None
    if footprint is None:
        passes = box_passes("greatest" if greatest else "least", axes, size, origin, mode, cval)
        if mirrored:
            passes = tuple(one.mirrored() for one in passes)
        return run_passes(passes, input, result)

    window = place_window(footprint.shape, axes, input.ndim, origin, mode, cval)
    if structure is not None and structure.shape != footprint.shape:
        raise RuntimeError(
            f"the structure has shape {structure.shape} and the footprint {footprint.shape}: "
            "they must be the same"
        )
    taps = footprint if structure is None else numpy.where(footprint, structure, numpy.nan)
    if mirrored:
        taps, window = numpy.flip(taps), window._replace(before=window.after)
    if structure is None:
        return select(input, window, taps, int(taps.sum()) - 1 if greatest else 0, result)
    return _raised(input, window, taps if greatest else -taps, greatest, result)
