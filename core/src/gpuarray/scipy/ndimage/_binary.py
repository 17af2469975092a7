"""Binary morphology. An image is packed into bits once, however many steps follow.

A `structure` on the device is downloaded, which waits. `iterations` below 1 repeats until nothing
changes. That is done by labelling where the structure allows, unless `brute_force` is true.
"""

from __future__ import annotations

import operator
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._routines.creation import zeros
from gpuarray._routines.operands import on_host
from gpuarray.scipy.ndimage._arguments import as_axes, as_input, as_output, for_each_axis, spread
from gpuarray.scipy.ndimage._bits import WORD, layout_of, pack, unpack
from gpuarray.scipy.ndimage._erosion import Sweep, Window
from gpuarray.scipy.ndimage._structures import as_structure

__all__ = [
    "binary_closing",
    "binary_dilation",
    "binary_erosion",
    "binary_fill_holes",
    "binary_hit_or_miss",
    "binary_opening",
    "binary_propagation",
]


def _window(structure: Any, origin: Any, axes: Any, rank: int, *, mirrored: bool) -> Window:
    axes = as_axes(axes, rank)
    elements = as_structure(structure, len(axes))
    if elements.ndim != len(axes):
        raise RuntimeError(f"structure has {elements.ndim} axes, but must have {len(axes)}")
    if elements.size == 0:
        raise RuntimeError(f"a structure needs elements, but this has shape {elements.shape}")
    origins = [operator.index(o) for o in for_each_axis(origin, len(axes), "origin")]
    if mirrored:
        elements = numpy.flip(elements)
        origins = [size % 2 - 1 - o for size, o in zip(elements.shape, origins, strict=True)]
    # As in SciPy, the structure's axes keep the image's order whatever the order of `axes`.
    shape = tuple(spread(elements.shape, tuple(sorted(axes)), rank, 1))
    if len(axes) < rank:
        origins = spread(origins, axes, rank, 0)
    centre = tuple(size // 2 + o for size, o in zip(shape, origins, strict=True))
    if not all(-size <= at < size for size, at in zip(shape, centre, strict=True)):
        raise IndexError(f"origin {origin} lies outside a structure of shape {elements.shape}")
    return Window(shape, elements.tobytes(), centre)


def _result(output: Any, image: ndarray) -> ndarray:
    """As in SciPy, a dtype as `output` still gives booleans."""
    if not isinstance(output, ndarray | numpy.ndarray):
        return ndarray(image.shape, bool)
    if output.dtype.kind == "c":
        raise TypeError(f"output must be real, not {output.dtype}")
    return as_output(output, image)


def _integer(value: Any, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None


def _morph(
    values: tuple[bool, ...],
    input: Any,
    structure: Any,
    iterations: int,
    mask: Any,
    output: Any,
    border_value: int,
    origin: Any,
    brute_force: bool,
    axes: Any,
) -> ndarray:
    """An erosion for each False of `values`, and a dilation for each True."""
    iterations = _integer(iterations, "iterations")
    image = as_input(input, real=True)
    border = bool(
        border_value
        if isinstance(border_value, numpy.bool_)
        else _integer(border_value, "border_value")
    )
    if isinstance(structure, ndarray):
        structure = on_host(structure)  # so that two windows wait once
    windows = [_window(structure, origin, axes, image.ndim, mirrored=value) for value in values]
    if mask is not None:
        mask = as_input(mask, real=True)
        if mask.shape != image.shape:
            raise RuntimeError(f"mask has shape {mask.shape}, but the input has {image.shape}")
    result = _result(output, image)
    if image.size == 0:
        return result
    layout = layout_of(image.shape)
    bits, changing = pack(image, layout), None if mask is None else pack(mask, layout)
    for value, window in zip(values, windows, strict=True):
        sweep = Sweep(image.shape, window, value, border, changing)
        bits = sweep.repeat(bits, iterations, brute_force)
    return unpack(bits, layout, result)


def binary_erosion(
    input: Any,
    structure: Any = None,
    iterations: int = 1,
    mask: Any = None,
    output: Any = None,
    border_value: int = 0,
    origin: Any = 0,
    brute_force: bool = False,
    *,
    axes: Any = None,
) -> ndarray:
    """Keep the elements around which the whole structure lies on nonzero ones."""
    rest = (mask, output, border_value, origin, brute_force, axes)
    return _morph((False,), input, structure, iterations, *rest)


def binary_dilation(
    input: Any,
    structure: Any = None,
    iterations: int = 1,
    mask: Any = None,
    output: Any = None,
    border_value: int = 0,
    origin: Any = 0,
    brute_force: bool = False,
    *,
    axes: Any = None,
) -> ndarray:
    """Set the elements that the structure covers when it is placed on a nonzero one."""
    rest = (mask, output, border_value, origin, brute_force, axes)
    return _morph((True,), input, structure, iterations, *rest)


def binary_opening(
    input: Any,
    structure: Any = None,
    iterations: int = 1,
    output: Any = None,
    origin: Any = 0,
    mask: Any = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Any = None,
) -> ndarray:
    """Erode and then dilate, which removes what the structure does not fit in."""
    rest = (mask, output, border_value, origin, brute_force, axes)
    return _morph((False, True), input, structure, iterations, *rest)


def binary_closing(
    input: Any,
    structure: Any = None,
    iterations: int = 1,
    output: Any = None,
    origin: Any = 0,
    mask: Any = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Any = None,
) -> ndarray:
    """Dilate and then erode, which fills the gaps that the structure does not fit in."""
    rest = (mask, output, border_value, origin, brute_force, axes)
    return _morph((True, False), input, structure, iterations, *rest)


def binary_propagation(
    input: Any,
    structure: Any = None,
    mask: Any = None,
    output: Any = None,
    border_value: int = 0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> ndarray:
    """Dilate within `mask` until nothing changes."""
    return _morph((True,), input, structure, -1, mask, output, border_value, origin, False, axes)


def binary_hit_or_miss(
    input: Any,
    structure1: Any = None,
    structure2: Any = None,
    output: Any = None,
    origin1: Any = 0,
    origin2: Any = None,
    *,
    axes: Any = None,
) -> ndarray | None:
    """Where `structure1` lies wholly on nonzero elements, and `structure2` wholly on zeros.

    `structure2` defaults to the complement of `structure1`. With an array as `output`, it returns
    None.
    """
    image = as_input(input, real=True)
    hits = as_structure(structure1, len(as_axes(axes, image.ndim)))
    misses = ~hits if structure2 is None else structure2
    first, second = (
        _window(structure, origin, axes, image.ndim, mirrored=False)
        for structure, origin in (
            (hits, origin1),
            (misses, origin1 if origin2 is None else origin2),
        )
    )
    result = _result(output, image)
    if image.size:
        layout = layout_of(image.shape)
        bits = pack(image, layout)
        fits = Sweep(image.shape, first, False).once(bits)
        unpack(fits & ~Sweep(image.shape, second, True).once(bits), layout, result)
    return None if result is output else result


def binary_fill_holes(
    input: Any, structure: Any = None, output: Any = None, origin: Any = 0, *, axes: Any = None
) -> ndarray | None:
    """Set the zeros that the outside cannot reach. With an array as `output`, it returns None."""
    image = as_input(input)
    if image.dtype.kind == "c":
        image = image != 0
    window = _window(structure, origin, axes, image.ndim, mirrored=True)
    result = _result(output, image)
    if image.size:
        layout = layout_of(image.shape)
        sweep = Sweep(image.shape, window, True, True, pack(image, layout, invert=True))
        unpack(sweep.repeat(zeros(layout.words, WORD), -1), layout, result, invert=True)
    return None if result is output else result
