"""Plans the kernel of `core/cuda/ndimage/window_patches.cuh`: small windows on large arrays."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

from gpuarray._core.dedicated import on_demand
from gpuarray._core.kernel_types import ctype
from gpuarray.scipy.ndimage._steps import (
    LARGE,
    DType,
    Indices,
    Step,
    indices_for,
    is_constant,
    slot,
)

if TYPE_CHECKING:
    from gpuarray.scipy.ndimage._windows import Window

__all__ = ["Volume", "as_volume", "patch_for", "patch_step"]

# By the number of axes that the window spans, from the one that shares the most.
_PATCHES = {
    1: [(1, 1, 4)],
    2: [(1, 4, 2), (1, 2, 2)],
    3: [(2, 2, 2), (2, 2, 1)],
}


class Volume(NamedTuple):
    """An array seen as (outer, z, y, x, inner). The window spans x, or x and y, or all three."""

    outer: int
    lengths: tuple[int, ...]
    inner: int
    sizes: tuple[int, ...]
    before: tuple[int, ...]

    def axes(self, indices: Indices, mode: int) -> bytes:
        along = zip(self.lengths, self.sizes, self.before, strict=True)
        return b"".join(indices.axis(*axis, mode) for axis in along)


def as_volume(shape: tuple[int, ...], window: Window) -> Volume | None:
    """None unless the window spans one to three axes with no other between them."""
    spanned = [axis for axis, size in enumerate(window.shape) if size > 1]
    if not 0 < len(spanned) <= 3 or spanned[-1] - spanned[0] >= len(spanned):
        return None
    part, missing = slice(spanned[0], spanned[-1] + 1), 3 - len(spanned)
    return Volume(
        math.prod(shape[: part.start]),
        (1,) * missing + shape[part],
        math.prod(shape[part.stop :]),
        (1,) * missing + window.shape[part],
        (0,) * missing + window.before[part],
    )


def patch_for(volume: Volume | None, most_held: int) -> tuple[int, ...] | None:
    """The results that a thread gives, if it may read this many elements and the array suits."""
    if volume is None or volume.outer * math.prod(volume.lengths) * volume.inner < LARGE:
        return None
    for patch in _PATCHES[3 - volume.sizes.count(1)]:
        held = [size + extent - 1 for size, extent in zip(volume.sizes, patch, strict=True)]
        fits = all(n <= length for n, length in zip(held, volume.lengths, strict=True))
        if fits and math.prod(held) <= most_held:
            return patch
    return None


def patch_step(
    volume: Volume,
    patch: tuple[int, ...],
    window: Window,
    dtypes: tuple[DType, DType],
    filter: str,
    fields: tuple[Any, ...] = (),
    prelude: str = "",
) -> Step:
    """`dtypes` are those read and written. The window's constant must suit the first."""
    read, written = dtypes
    indices = indices_for(volume.outer * math.prod(volume.lengths) * volume.inner)
    counts = [-(-length // extent) for length, extent in zip(volume.lengths, patch, strict=True)]
    count = volume.outer * math.prod(counts) * volume.inner
    boxes = ", ".join("ndimage::Box<{}, {}, {}>".format(*box) for box in (volume.sizes, patch))
    struct = (
        f"ndimage::Patches<{ctype(read)}, {ctype(written)}, {indices.ctype}, {boxes}, "
        f"{int(is_constant(window.mode))}, ndimage::{filter}>"
    )
    kernel = on_demand("ndimage/window_patches.cuh", struct, 128, prelude=prelude)
    head = indices.divisors([volume.inner, *counts], count) + volume.axes(indices, window.mode)
    # A filter with no members still takes a slot.
    packed = (head + slot(window.cval, read), *(fields or (0,)))
    return Step(kernel, -(-count // 128), read, written, packed)
