"""The kernel around the FFT of a cosine or sine transform."""

from collections.abc import Iterator

from gpuarray._kernels.dedicated.entry import Dedicated
from gpuarray._kernels.dtypes import BY_CODE

__all__ = ["TWIDDLED_PAIRS", "kernels"]

TWIDDLED_PAIRS = {"f": 2, "d": 1}
"""The pairs of reals that a thread moves, for each type."""


def kernels() -> Iterator[Dedicated]:
    """Each kernel of this family, with the name of its dtype at the end of its own."""
    for code, pairs in TWIDDLED_PAIRS.items():
        element = BY_CODE[code]
        struct = f"Twiddle<{element.ctype}, {pairs}>"
        yield Dedicated(f"twiddle_{element.name}", "cosine", "cosine/twiddle.cuh", struct)
