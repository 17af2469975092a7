"""The block size, pack width and unrolling of each specialised kernel, as tuned on an H100."""

from gpuarray._kernels.dtypes import BY_CODE
from gpuarray._kernels.signature import Geometry, Signature

__all__ = ["FOLD_THREADS", "geometry_of", "scan_rows_geometry"]

FOLD_THREADS = 256  # as `fold_threads` in core/cuda/skeletons/group.cuh
_PACK_BYTES = 16


def scan_rows_geometry(accumulator: str) -> Geometry:
    """Both tiers use this, since the size of a tile sets the order of a scan."""
    return Geometry(FOLD_THREADS, 4, 32 // BY_CODE[accumulator].size, 3)


def geometry_of(signature: Signature) -> Geometry:
    """The constants to instantiate a specialised kernel with."""
    widest = max(BY_CODE[code].size for code in signature.stored)
    read = BY_CODE[signature.stored[0]].size
    match signature.skeleton:
        case "map_packed":
            vector = _PACK_BYTES // widest
            return Geometry(128, vector, 1 if vector > 4 else 2)
        case "map_strided":
            return Geometry(128, 1, 4)
        case "map_tiled":
            return Geometry(256, 64 if widest <= 4 else 32, 1)
        case "reduce_rows":
            # A float sum's order depends on the pack, so only exact reductions may widen it.
            if read < 4 and BY_CODE[signature.computed[0]].kind in "biu":
                return Geometry(FOLD_THREADS, _PACK_BYTES // read, 2)
            return Geometry(FOLD_THREADS, 4, 4 if read <= 4 else 2)
        case "reduce_short" | "reduce_columns":
            return Geometry(FOLD_THREADS, 4, min(4, _PACK_BYTES // read))
        case "scan_rows":
            return scan_rows_geometry(signature.computed[0])
        case "scan_columns":
            return Geometry(FOLD_THREADS, 1, 8)
    raise ValueError(f"unknown skeleton {signature.skeleton!r}")
