"""Runs a `Shuffle` as the kernel of `core/cuda/cosine/twiddle.cuh`."""

from __future__ import annotations

import functools
import struct
from typing import TYPE_CHECKING, Any

from gpuarray._core.dedicated import Divisor, Launcher, Written
from gpuarray._kernels.dedicated.cosine import TWIDDLED_PAIRS
from gpuarray._routines.kernel_operands import kernel_for

if TYPE_CHECKING:
    import numpy

    from gpuarray._core.array import ndarray
    from gpuarray.scipy.fft._recipes import Lane, Lanes, Shuffle

__all__ = ["run_shuffle"]

_Triple = tuple[int, ...]


def _steps_within(lane: Lane, length: int) -> range:
    """The values of k, none of them negative, at which the lane is inside a line."""
    start = lane.start if lane.step > 0 else length - 1 - lane.start
    step = abs(lane.step)
    return range(max(0, -(start // step)), -((start - length) // step))


def _side(lanes: Lanes, length: int, strides: _Triple, real: numpy.dtype[Any]) -> bytes:
    outer, along, inner = (stride // real.itemsize for stride in strides)
    packed = struct.pack("qq", outer, inner)
    for lane in lanes:
        inside = _steps_within(lane, length)
        packed += struct.pack(
            f"qqQQ2{real.char}",
            *(lane.start * along + lane.imaginary, lane.step * along),
            *(inside.start, len(inside), lane.weight, lane.weight * lane.at_zero),
        )
    return packed


@functools.lru_cache(maxsize=256)
def _launch(
    shuffle: Shuffle,
    real: numpy.dtype[Any],
    shape: _Triple,
    strides: _Triple,
    target_length: int,
    target_strides: _Triple,
) -> tuple[Launcher, int, tuple[Divisor, Divisor, bytes]]:
    outer, length, inner = shape
    kernel, count = kernel_for("twiddle", real), outer * shuffle.pairs * inner
    packed = (
        struct.pack("Q", count)
        + _side(shuffle.source, length, strides, real)
        + _side(shuffle.target, target_length, target_strides, real)
        + struct.pack(f"2{real.char}", shuffle.angle, shuffle.angle_step)
    )
    blocks = -(-count // (kernel.threads * TWIDDLED_PAIRS[real.char]))
    return kernel, blocks, (Divisor(inner), Divisor(shuffle.pairs), packed)


def run_shuffle(shuffle: Shuffle, source: ndarray, target: ndarray, real: numpy.dtype[Any]) -> None:
    """Apply it along the middle one of three axes. Both arrays are aligned, and made of `real`."""
    kernel, blocks, fields = _launch(
        shuffle, real, source.shape, source.strides, target.shape[1], target.strides
    )
    kernel(blocks, source, Written(target), *fields)
