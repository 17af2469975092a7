"""Square and condensed matrices of distances: checks, and conversion between the two."""

from __future__ import annotations

import math
import warnings
from typing import Any

from gpuarray._core.array import ndarray
from gpuarray._core.construction import allocate_filled
from gpuarray._core.dedicated import Divisor, Written, on_demand
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.operands import host_or_device, plain

__all__ = ["is_valid_dm", "is_valid_y", "num_obs_dm", "num_obs_y", "squareform"]

_BY_SIZE = {1: "u8", 2: "u16", 4: "u32", 8: "u64", 16: "c128"}


def _side_of(count: int) -> int:
    """The most points that make no more than `count` pairs."""
    return (1 + math.isqrt(1 + 8 * count)) // 2


def _matrix_fault(matrix: Any, tol: float) -> str | None:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        return f"must be square, but has shape {matrix.shape}"
    diagonal, within = matrix.diagonal(), f" within {tol}" if tol else ""
    if not (matrix - matrix.T <= tol if tol else matrix == matrix.T).all():
        return f"must be symmetric{within}"
    if not (diagonal <= tol if tol else diagonal == 0).all():
        return f"must have a diagonal of zeros{within}"
    return None


def _verdict(fault: str | None, kind: str, name: str | None, throw: bool, warning: bool) -> bool:
    if fault is None:
        return True
    message = f"{kind} {name!r} {fault}" if name else f"{kind} {fault}"
    if throw:
        raise ValueError(message)
    if warning:
        warnings.warn(message, UserWarning, stacklevel=3)
    return False


def is_valid_dm(
    D: Any, tol: float = 0.0, throw: bool = False, name: str | None = "D", warning: bool = False
) -> bool:
    """Whether `D` is symmetric with a zero diagonal, within `tol`. It waits for the device."""
    return _verdict(_matrix_fault(host_or_device(D), tol), "distance matrix", name, throw, warning)


def is_valid_y(y: Any, warning: bool = False, throw: bool = False, name: str | None = None) -> bool:
    """Whether `y` has the shape of a result of `pdist`."""
    shape, fault = host_or_device(y).shape, None
    if len(shape) != 1 or math.comb(_side_of(shape[0]), 2) != shape[0]:
        fault = f"must have n (n - 1) / 2 elements along one axis, but has shape {shape}"
    return _verdict(fault, "condensed distance matrix", name, throw, warning)


def num_obs_dm(d: Any) -> int:
    """How many points a square matrix of distances is between. It waits for the device."""
    matrix = host_or_device(d)
    is_valid_dm(matrix, math.inf, throw=True, name="d")
    return len(matrix)


def num_obs_y(Y: Any) -> int:
    """How many points a condensed matrix of distances is between."""
    vector = host_or_device(Y)
    is_valid_y(vector, throw=True, name="Y")
    if not len(vector):
        raise ValueError("an empty distance matrix may be of 0 points or of 1: Y must not be empty")
    return _side_of(len(vector))


def squareform(X: Any, force: str = "no", checks: bool = True) -> ndarray:
    """A condensed matrix of distances as a square one, or a square one condensed.

    `force` may be "tomatrix" or "tovector", to refuse the other direction. `checks` tests a square
    one with `is_valid_dm`, which waits for the device.
    """
    source = plain(X)
    ranks = {"tomatrix": (1,), "tovector": (2,)}.get(force.lower(), (1, 2))
    if source.ndim not in ranks or source.shape[0] != source.shape[-1]:
        forms = " or ".join(("a vector", "a square matrix")[rank - 1] for rank in ranks)
        raise ValueError(f"with force={force!r}, X must be {forms}, not of shape {source.shape}")
    expands = source.ndim == 1
    if expands:
        is_valid_y(source, throw=True, name="X")
    elif checks:
        is_valid_dm(source, throw=True, name="X")
    side = _side_of(len(source)) if expands else len(source)
    shape = (side, side) if expands else (math.comb(side, 2),)
    if side < 2:
        return allocate_filled(shape, source.dtype, "C", 0)
    result = ndarray(shape, source.dtype)
    kernel = on_demand(
        "distance/condensed.cuh", f"distance::SquareForm<{_BY_SIZE[source.itemsize]}>"
    )
    blocks = -(-side * side // kernel.threads)
    kernel(blocks, contiguous(source), Written(result), Divisor(side), expands)
    return result
