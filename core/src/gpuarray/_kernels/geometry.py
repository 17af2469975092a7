"""The block size, pack width and unrolling of each specialised kernel, as tuned on an H200."""

from gpuarray._kernels.dtypes import BY_CODE
from gpuarray._kernels.late_rows import ROWS
from gpuarray._kernels.reductions import REDUCTIONS
from gpuarray._kernels.signature import Geometry, Signature

__all__ = ["FOLD_THREADS", "fused_geometry", "geometry_of", "scan_rows_geometry"]

FOLD_THREADS = 256  # as `fold_threads` in core/cuda/skeletons/group.cuh
_PACK_BYTES = 16


def scan_rows_geometry(reducer: str, accumulator: str) -> Geometry:
    """Both tiers use this, since the size of a tile sets the order of a scan."""
    if reducer == "Product":  # its states carry an exponent, so they take more registers
        return Geometry(FOLD_THREADS, 4, 2)
    return Geometry(FOLD_THREADS, 4, 32 // BY_CODE[accumulator].size, 3)


def _in_memory(signature: Signature) -> str:
    """The stored types, less those of a row's constants."""
    row = ROWS.get(signature.operation)
    if row is None:
        return signature.stored
    return signature.stored[: row.nin - row.constants] + signature.stored[row.nin :]


def geometry_of(signature: Signature) -> Geometry:
    """The constants to instantiate a specialised kernel with."""
    widest = max(BY_CODE[code].size for code in signature.stored)
    read = BY_CODE[signature.stored[0]].size
    accumulator = BY_CODE[signature.computed[0]]
    # A mask, 64-bit indices or a conversion take registers, and would spill under a cap.
    lean = not signature.masked and not signature.wide and read == accumulator.size
    resident = {4: 4, 8: 3}.get(read, 0) if lean else 0
    match signature.skeleton:
        case "map_packed":
            # A wide constant shortens the packs, so a thread takes more of them.
            loaded = max(BY_CODE[code].size for code in _in_memory(signature))
            return Geometry(256, _PACK_BYTES // widest, widest // loaded)
        case "map_strided":
            return Geometry(128, 1, 4)
        case "map_tiled":
            return Geometry(512, 64, 1) if widest <= 4 else Geometry(256, 32, 1)
        case "reduce_rows":
            # A float sum's order depends on the pack, so only exact reductions may widen it.
            if read < 4 and accumulator.kind in "biu":
                return Geometry(FOLD_THREADS, _PACK_BYTES // read, 2)
            # A variance is bound by its arithmetic, so more loads in flight only cost registers.
            in_flight = 16 if signature.operation.endswith("var") or signature.masked else 32
            return Geometry(FOLD_THREADS, 4, max(2, in_flight // accumulator.size), resident)
        case "reduce_short" | "reduce_columns":
            return Geometry(FOLD_THREADS, 4, min(4, _PACK_BYTES // read), resident)
        case "scan_rows":
            return scan_rows_geometry(REDUCTIONS[signature.operation].reducer, accumulator.code)
        case "scan_columns":
            return Geometry(FOLD_THREADS, 1, 64 // accumulator.size)
    raise ValueError(f"unknown skeleton {signature.skeleton!r}")


def fused_geometry(skeleton: str, vector: int, loads: list[int], cost: int) -> Geometry:
    """For a fused kernel, given the size of each element that it loads and its work on them.

    A thread takes enough places to keep loads in flight, but not if that only makes the code long.
    """
    in_flight = sum(loads) * vector
    if skeleton == "map_strided":
        return Geometry(128, 1, 4 if cost <= 40 and len(loads) <= 12 else 2 if cost <= 160 else 1)
    if skeleton == "map_packed":
        return Geometry(256, vector, 2 if cost <= 60 and in_flight <= 32 else 1)
    unroll = 1 if cost > 24 or in_flight > 64 else 2 if in_flight > 32 else 4
    return Geometry(FOLD_THREADS, vector, unroll if skeleton == "reduce_rows" else min(unroll, 2))
