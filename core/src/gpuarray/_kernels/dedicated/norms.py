"""The kernel for norms that add or compare magnitudes."""

from collections.abc import Iterator

from gpuarray._kernels.dedicated.entry import Dedicated

__all__ = ["kernels"]


def kernels() -> Iterator[Dedicated]:
    """Each kernel of this family, with the name of its dtype at the end of its own."""
    for dtype, arguments in (("float32", "f32, 8"), ("float64", "f64, 4")):
        struct = f"FoldMagnitudes<{arguments}>"
        yield Dedicated(f"fold_magnitudes_{dtype}", "norms", "norms/magnitudes.cuh", struct)
