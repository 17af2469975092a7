"""Windows of several axes: reads their arguments, and runs any of them over a padded array."""

from __future__ import annotations

import functools
import math
import operator
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Launcher, Walk, Written, on_demand
from gpuarray._routines.operands import on_host
from gpuarray.scipy.ndimage._arguments import (
    as_mode,
    as_origin,
    deliver,
    for_each_axis,
    packed,
    spread,
    target_for,
)
from gpuarray.scipy.ndimage._steps import WIDE, DType, is_constant, numeric_dtype

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = [
    "Window",
    "as_footprint",
    "element_strides",
    "padded",
    "place_window",
    "run_padded",
    "warn_of_size",
]

_SIDE_BYTES = 80  # as in core/cuda/ndimage/margins.cuh


class Window(NamedTuple):
    """A box that moves over an array, with an extent for each axis of that."""

    shape: tuple[int, ...]
    before: tuple[int, ...]
    mode: int
    cval: float
    """0 unless the mode is constant."""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def after(self) -> tuple[int, ...]:
        return tuple(n - 1 - before for n, before in zip(self.shape, self.before, strict=True))


def place_window(
    shape: tuple[int, ...], axes: tuple[int, ...], ndim: int, origin: Any, mode: Any, cval: Any
) -> Window:
    """As in SciPy, `shape` lies along `axes` in ascending order, whatever order they have."""
    if len(shape) != len(axes) or 0 in shape:
        raise RuntimeError(
            f"the weights or the footprint have shape {shape}: they need {len(axes)} axes, one for "
            "each axis that is filtered, and none may be empty"
        )
    origins = for_each_axis(origin, len(axes), "origin")
    if len(axes) < ndim:
        shape = tuple(spread(shape, tuple(sorted(axes)), ndim, 1))
        origins = spread(origins, axes, ndim, 0)
    if isinstance(mode, list | tuple):
        raise RuntimeError(f"this filter takes one mode for all axes, not the sequence {mode}")
    number = as_mode(mode)
    before = tuple(map(as_origin, origins, shape))
    return Window(shape, before, number, float(cval) if is_constant(number) else 0.0)


def warn_of_size(size: Any, footprint: Any, stacklevel: int = 3) -> None:
    if size is not None and footprint is not None:
        # Programs silence this warning by SciPy's text.
        warnings.warn("ignoring size because footprint is set", UserWarning, stacklevel)


def as_footprint(size: Any, footprint: Any, count: int) -> NDArray[numpy.bool_]:
    """The footprint, or a full one of `size` on `count` axes. It waits for one on the device."""
    if footprint is not None:
        return on_host(footprint).astype(bool)
    if size is None:
        raise RuntimeError("no window is given: pass a size or a footprint")
    return numpy.ones([operator.index(n) for n in for_each_axis(size, count, "size")], bool)


@functools.lru_cache(maxsize=256)
def _margins(
    window: Window, shape: tuple[int, ...], dtype: DType
) -> tuple[Launcher, tuple[int, ...], bytes]:
    """The kernel, the padded shape, and the parameters from the count on."""
    whole = tuple(length + size - 1 for length, size in zip(shape, window.shape, strict=True))
    room = 4 if len(shape) <= 4 else 32
    sides = [
        WIDE.divisors([extent]) + WIDE.axis(length, size, before, window.mode)
        for extent, length, size, before in zip(whole, shape, *window[:2], strict=True)
    ]
    fields = WIDE.divisors([], math.prod(whole), len(shape)) + b"".join(reversed(sides))
    # A complex number is aligned only as its parts are, so no integer can stand for it.
    word = f"{'c' if dtype.kind == 'c' else 'u'}{8 * dtype.itemsize}"
    kernel = on_demand("ndimage/margins.cuh", f"ndimage::Margins<{word}, {room}>")
    return kernel, whole, fields + bytes(_SIDE_BYTES * (room - len(shape)))


def padded(source: ndarray, window: Window, cval: Any) -> ndarray:
    """A new C-contiguous array of every element that the window reaches. `source` is not empty."""
    dtype = source.dtype
    kernel, shape, fields = _margins(window, source.shape, dtype)
    whole, outside = ndarray(shape, dtype), numpy.asarray(cval).astype(dtype).tobytes()
    kernel(-(-whole.size // kernel.threads), packed(source, dtype), Written(whole), outside, fields)
    return whole


def element_strides(shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


@functools.lru_cache(maxsize=256)
def _placement(
    sizes: tuple[int, ...], shape: tuple[int, ...], whole: tuple[int, ...]
) -> tuple[Any, ...]:
    strides = element_strides(whole)
    spanned = [(n, stride) for n, stride in zip(sizes, strides, strict=True) if n > 1]
    *rows, (row_size, row_stride) = spanned or [(1, 0)]
    walk = Walk([n for n, _ in rows], [stride for _, stride in rows])
    return Walk(shape, strides), walk, math.prod(shape), walk.size, row_size, row_stride


def run_padded(
    struct: str,
    fields: Sequence[Any],
    window: Window,
    source: ndarray,
    written: DType,
    result: ndarray,
) -> ndarray:
    """Run a kernel of `core/cuda/ndimage/windows.cuh`. The constant must suit the source."""
    whole = padded(source, window, window.cval)
    placement = _placement(window.shape, source.shape, whole.shape)
    target = target_for(result, dtype=written)
    per_block = 128 * (8 if struct.startswith("Windows") else 1)
    kernel = on_demand("ndimage/windows.cuh", f"ndimage::{struct}", 128)
    kernel(-(-source.size // per_block), whole, Written(target), *placement, *fields)
    stored = numeric_dtype(result.dtype)
    return deliver(target if written == stored else target.astype(stored), result)
