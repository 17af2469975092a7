"""Plans the launches of kernels that move bytes in words of up to 16, whatever the dtype."""

from __future__ import annotations

from collections.abc import Iterable

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import alignment_of
from gpuarray._kernels.dedicated.manipulation import THREADS, UNROLL

__all__ = ["blocks_for", "slowest_first", "widest_word"]


def blocks_for(count: int, job: str = "") -> int:
    """The blocks that cover `count` places, with as many to a thread as kernels for `job` take."""
    return -(-count // (THREADS * UNROLL.get(job, 1)))


def slowest_first(a: ndarray) -> list[int]:
    """The axes of a dense array that have a second element, in the order of its memory."""
    moving = [axis for axis, extent in enumerate(a.shape) if extent != 1]
    return sorted(moving, key=a.strides.__getitem__, reverse=True)


def widest_word(a: ndarray, run: int, strides: Iterable[int]) -> int:
    """The largest word in which to read runs of `run` bytes that lie these strides apart in `a`."""
    bits = alignment_of(a) | run
    for stride in strides:
        bits |= stride
    return bits & -bits
