"""Launches the kernel for matrices of order `LARGEST_ORDER` at most."""

from __future__ import annotations

import enum
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Divisor, Written
from gpuarray._kernels.dedicated.factors import COLUMNS_OF_TEAM, LARGEST_ORDER
from gpuarray._routines.kernel_operands import aligned, kernel_for

__all__ = ["Task", "is_small", "run"]

_ABSENT = (None, 0, 0, 0)


class Task(enum.IntEnum):
    """`SmallTask` of core/cuda/factors/small.cuh: a factorisation, or a triangle to solve."""

    LU = 0
    CHOLESKY = 1
    LOWER = 2
    UNIT_LOWER = 3
    UPPER = 4
    UNIT_UPPER = 5


def is_small(a: ndarray) -> bool:
    """Whether the kernel takes these square matrices."""
    return a.shape[-1] <= LARGEST_ORDER


def _read(stack: ndarray | None) -> tuple[Any, ...]:
    return _ABSENT if stack is None else (stack, *stack.strides)


def _written(stack: ndarray | None) -> tuple[Any, ...]:
    return _ABSENT if stack is None else (Written(stack), *stack.strides)


def run(
    task: Task,
    a: ndarray,
    dtype: numpy.dtype[Any],
    *,
    b: ndarray | None = None,
    x: ndarray | None = None,
    factors: ndarray | None = None,
    diagonal: ndarray | None = None,
    pivots: ndarray | None = None,
) -> ndarray:
    """Fills the outputs that are given, for a flat stack that is not empty, and returns `info`.

    An `x` without a `b` receives the inverse. The `factors` of LU must be column-major.
    """
    a, b = aligned(a, dtype), None if b is None else aligned(b, dtype)
    count, n, _ = a.shape
    width = 0 if x is None else x.shape[2]
    log_team, parts = (n - 1).bit_length(), max(1, -(-width // COLUMNS_OF_TEAM))
    info, kernel = ndarray(count, numpy.int32), kernel_for("small_systems", dtype)
    kernel(
        -(-(count * parts << log_team) // kernel.threads),
        *(task, count, n, log_team, *_read(a), *_read(b)),
        *(*_written(x), width, Divisor(parts), *_written(factors)),
        None if diagonal is None else Written(diagonal),
        None if pivots is None else Written(pivots),
        Written(info),
    )
    return info
