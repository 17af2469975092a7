"""What the kernels of `core/cuda/krylov/` have in common: their grids and their scratch memory."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.dedicated import Launcher, Written, on_demand
from gpuarray._core.kernel_types import ctype
from gpuarray._routines.creation import zeros

if TYPE_CHECKING:
    import numpy

__all__ = ["THREADS", "blocks_for", "krylov_kernel", "shares"]

THREADS = 256
_TILE_BYTES = 32 * THREADS


def krylov_kernel(header: str, name: str, dtype: numpy.dtype[Any], resident: int) -> Launcher:
    struct = f"krylov::{name}<{ctype(dtype)}>"
    return on_demand(f"krylov/{header}.cuh", struct, THREADS, resident)


def blocks_for(nbytes: int, resident: int) -> int:
    """About one wave of a large GPU. It is the same on every device, as it orders the sums."""
    return min(-(-nbytes // _TILE_BYTES), 128 * resident)


def shares(count: int) -> Written:
    """A `Shares` for this many real or complex sums."""
    return Written(zeros(1 + 2 * count, "uint64"))
