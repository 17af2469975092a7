"""The kernels for joining, repeating and rearranging arrays."""

from collections.abc import Iterator

from gpuarray._kernels.dedicated.entry import WORD_SIZES, Dedicated

__all__ = [
    "FEW_PARTS",
    "MANY_PARTS",
    "THREADS",
    "UNROLL",
    "column_capacities",
    "kernels",
]

THREADS = 256
# The inputs of one launch. They travel in its arguments, and short arguments launch sooner.
FEW_PARTS, MANY_PARTS = 8, 80
UNROLL = {
    "join_runs": 2,
    "join_columns": 8,
    "keep_band_narrow": 4,
    "keep_band_wide": 1,
    "extend": 4,
    "repeat": 2,
    "pack_bits": 2,
    "unpack_bits": 2,
}
"""The words that one thread has in flight."""


def _kernel(job: str, header: str, *variant: object, tuning: str = "") -> Dedicated:
    name = "_".join(map(str, (job, *variant))).lower()
    unroll = UNROLL.get(tuning or job)
    constants = (*variant, THREADS, *([unroll] if unroll else []))
    struct = f"{job.title().replace('_', '')}<{', '.join(map(str, constants))}>"
    module = "manipulation_join" if header == "join" else "manipulation"
    return Dedicated(name, module, f"manipulation/{header}.cuh", struct, THREADS)


def column_capacities(size: int) -> tuple[int, ...]:
    """Only the common sizes of a column have a kernel for few inputs."""
    return (FEW_PARTS, MANY_PARTS) if size >= 4 else (MANY_PARTS,)


def kernels() -> Iterator[Dedicated]:
    """Each kernel of this family."""
    for capacity in (FEW_PARTS, MANY_PARTS):
        yield _kernel("join_runs", "join", capacity)
    for size in (0, *WORD_SIZES):
        for capacity in column_capacities(size):
            yield _kernel("join_columns", "join", size, capacity)
    for size in WORD_SIZES:
        yield _kernel("keep_band", "triangle", size, "Narrow", tuning="keep_band_narrow")
        yield _kernel("keep_band", "triangle", size, "Wide", tuning="keep_band_wide")
        yield _kernel("extend", "extend", size)
        yield _kernel("repeat", "repeat", size)
    yield _kernel("triangle_indices", "triangle")
    yield _kernel("repeat_marks", "repeat")
    yield _kernel("pack_bits", "bits")
    yield _kernel("unpack_bits", "bits")
