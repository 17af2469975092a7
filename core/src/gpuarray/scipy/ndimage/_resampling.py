"""Evaluates an image's spline at given coordinates, by `core/cuda/ndimage/resample.cuh`."""

from __future__ import annotations

import functools
import math
import struct
from typing import TYPE_CHECKING, Any, NamedTuple

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Divisor, Launcher, Written, on_demand
from gpuarray._core.kernel_types import ctype, type_id
from gpuarray._core.subclassing import plain_view
from gpuarray._routines.ranges import arange
from gpuarray.scipy.ndimage._arguments import MODES, as_mode, deliver, packed, target_for
from gpuarray.scipy.ndimage._parts import parts_for
from gpuarray.scipy.ndimage._prefilter import as_order, filter_axis, working_dtype
from gpuarray.scipy.ndimage._steps import is_constant

if TYPE_CHECKING:
    from collections.abc import Sequence

    import numpy

__all__ = ["Affine", "Spline", "resample"]

_Shape = tuple[int, ...]

# The prefilter has no closed form in these modes, so SciPy surrounds the image with a margin.
_MARGINS = {MODES.index("nearest"): 12, MODES.index("grid-constant"): 12}
_HIGHEST_RANK = 16  # the matrix must fit in a kernel's parameters
_NARROW_COUNT = 1 << 29  # below this many elements, 32-bit indices have room to fold
_THREAD_BITS = 8
# By whether the map turns the image: the bits of a thread's index that the last axes take first.
_BITS = {False: (5, 3), True: (4, 2, 2)}
_STEPS = 4  # the outputs of a thread, where there are enough to fill the device


class Spline(NamedTuple):
    """The arguments that every interpolation has."""

    order: int
    mode: int
    cval: Any
    prefilter: bool

    @classmethod
    def read(cls, order: Any, mode: Any, cval: Any, prefilter: Any) -> Spline:
        return cls(as_order(order), as_mode(mode), cval, bool(prefilter))


class Affine(NamedTuple):
    """Takes an output's `position` to `offset + matrix @ (position + before)`, in that order."""

    matrix: tuple[tuple[float, ...], ...]
    offset: tuple[float, ...]
    before: tuple[float, ...]

    @classmethod
    def diagonal(
        cls, scales: Sequence[float], offset: Sequence[float], before: Sequence[float]
    ) -> Affine:
        axes = range(len(scales))
        matrix = tuple(tuple(scales[d] if k == d else 0.0 for k in axes) for d in axes)
        return cls(matrix, tuple(offset), tuple(before))

    def turns(self) -> bool:
        """Whether a step along the output's last axis moves along any other of the input's."""
        return any(row[-1] for row in self.matrix[:-1])

    def coordinates(self, shape: _Shape) -> ndarray:
        """Where each position of an output of `shape` goes, for a map with no `before`."""
        table = ndarray((len(self.matrix), *shape), "d")
        along = [
            arange(extent, dtype="d").reshape(extent, *[1] * (len(shape) - 1 - k))
            for k, extent in enumerate(shape)
        ]
        for d, row in enumerate(self.matrix):
            table[d] = sum((x * step for x, step in zip(along, row, strict=True)), self.offset[d])
        return table


def _boxes(shape: _Shape, turns: bool, steps: int) -> list[tuple[int, int, int, int]]:
    """For each axis, the width, shift, mask and step that spread a block over the output."""
    needed = [(extent - 1).bit_length() for extent in reversed(shape)]
    bits = [0] * len(shape)
    for wishes in (_BITS[turns], needed):
        for k, wish in enumerate(wishes[: len(shape)]):
            bits[k] = min(wish, needed[k], bits[k] + _THREAD_BITS - sum(bits))
    bits[0] += _THREAD_BITS - sum(bits)
    # Threads step along the second axis from the end that has room, which measured fastest.
    roomy = [k for k in range(len(shape)) if needed[k] > bits[k] + 1]
    stepping = roomy[:2][-1] if roomy else 0
    boxes = [
        ((steps if k == stepping else 1) << n, sum(bits[:k]), (1 << n) - 1, (k == stepping) << n)
        for k, n in enumerate(bits)
    ]
    return boxes[::-1]


@functools.lru_cache(maxsize=256)
def _plan(
    lengths: _Shape,
    shape: _Shape,
    stored: numpy.dtype[Any],
    working: numpy.dtype[Any],
    order: int,
    turns: bool,
) -> tuple[Launcher, int, int, list[Divisor], list[bytes]]:
    """The kernel, the blocks for one image, a thread's steps, and each axis's fields."""
    rank, count = len(lengths), math.prod(shape)
    index = "i32" if max(math.prod(lengths), count) < _NARROW_COUNT else "i64"
    kernel = on_demand(
        "ndimage/resample.cuh",
        f"ndimage::Resample<{ctype(stored)}, {ctype(working)}, {order}, {rank}, {index}>",
        resident=8 if order < 2 and rank < 3 else 0,  # few taps leave only latency to hide
    )
    steps = _STEPS if count >= 1 << 20 else 1
    boxes = _boxes(shape, turns, steps)
    counts = [-(-extent // box[0]) for extent, box in zip(shape, boxes, strict=True)]
    layouts = [
        struct.pack("d3q4I", n, n, math.prod(lengths[d + 1 :]), shape[d], *boxes[d])
        for d, n in enumerate(lengths)
    ]
    return kernel, math.prod(counts), steps, [Divisor(n) for n in counts], layouts


def _with_rank(shape: _Shape, rank: int) -> _Shape:
    """The same elements under `rank` axes: the leading ones are merged, or are added."""
    extra = len(shape) - rank
    return (
        (math.prod(shape[: extra + 1]), *shape[extra + 1 :]) if extra > 0 else (1,) * -extra + shape
    )


def _resample_real(
    input: ndarray, where: Affine | ndarray, result: ndarray, spline: Spline, stacked: int
) -> None:
    order, mode, cval = spline.order, spline.mode, float(spline.cval)
    working, rank = working_dtype(input, result, order), input.ndim - stacked
    margin = 0
    if order > 1 and spline.prefilter:
        source, margin = packed(input, working), _MARGINS.get(mode, 0)
        for axis in range(stacked, input.ndim):
            source = filter_axis(source, axis, order, mode, None, margin, cval)
    else:
        source = packed(input)

    if isinstance(where, Affine):
        table, affine, turns = None, where, where.turns()
        target = target_for(result, source)
    else:
        table, affine, turns = where, Affine.diagonal(*[(0.0,) * rank] * 3), False
        target = target_for(result, source, where)
    lengths, shape = source.shape[stacked:], _with_rank(result.shape[stacked:], rank)
    kernel, blocks, steps, boxes, layouts = _plan(
        lengths, shape, source.dtype, working, order, turns
    )
    axes = b"".join(
        struct.pack(f"{rank + 2}d", *row, before, offset) + layout
        for row, offset, before, layout in zip(*affine, layouts, strict=True)
    )
    rest = struct.pack(
        "qqdd4I",
        *(math.prod(lengths), math.prod(shape), cval, margin, mode),
        *(type_id(target.dtype), 0 if table is None else type_id(table.dtype)),
        steps,
    )
    blocks *= math.prod(input.shape[:stacked])
    kernel(blocks, source, Written(target), table, *boxes, axes, rest)
    deliver(target, result)


def resample(
    input: ndarray, where: Affine | ndarray, result: ndarray, spline: Spline, stacked: int = 0
) -> ndarray:
    """Fill and return `result`. `where` is a map, or packed float32 or float64 coordinates.

    The first `stacked` axes of both arrays number separate images, which share the map.
    """
    if input.ndim - stacked > _HIGHEST_RANK:
        raise NotImplementedError(
            f"interpolation takes up to {_HIGHEST_RANK} axes, not {input.ndim}: squeeze the input"
        )
    if not result.size:
        return result
    if not input.size:
        if not is_constant(spline.mode):
            raise ValueError(
                f"an empty input of shape {input.shape} has no values to continue in mode "
                f"{MODES[spline.mode]!r}: use mode 'constant'"
            )
        # One element, and every coordinate outside it.
        input = ndarray((1,) * input.ndim, input.dtype)
        where = Affine.diagonal(*[(value,) * input.ndim for value in (0.0, -1.0, 0.0)])
        spline, stacked = spline._replace(order=0, mode=MODES.index("constant")), 0
    elif isinstance(where, Affine) and result.ndim > input.ndim:
        where = where.coordinates(result.shape)  # the kernel's matrix is square
    if input.dtype.kind == "c":
        cval = complex(spline.cval)
        with parts_for(result) as (real, imaginary):
            _resample_real(input.real, where, real, spline._replace(cval=cval.real), stacked)
            _resample_real(input.imag, where, imaginary, spline._replace(cval=cval.imag), stacked)
    else:
        _resample_real(input, where, plain_view(result), spline, stacked)
    return result
