"""The kernels that factor small matrices, and that read the pivots of any."""

from collections.abc import Iterator

from gpuarray._kernels.dedicated.entry import Dedicated
from gpuarray._kernels.dtypes import BY_CODE

__all__ = ["COLUMNS_OF_TEAM", "LARGEST_ORDER", "kernels"]

LARGEST_ORDER = 32
"""A lane has one row, and shuffles reach this many lanes."""
COLUMNS_OF_TEAM = 32
"""The most right-hand sides that one team solves for."""

_THREADS = 64  # each has a row in shared memory, of which a block may have 48 KiB


def kernels() -> Iterator[Dedicated]:
    """Each kernel of this family."""
    for element in (BY_CODE[code] for code in "fdFD"):
        struct = f"SmallSystems<{element.ctype}, {_THREADS}, {COLUMNS_OF_TEAM}>"
        name = f"small_systems_{element.name}"
        yield Dedicated(name, "factors", "factors/small.cuh", struct, _THREADS)
    for element in (BY_CODE[code] for code in "dD"):
        name, struct = f"reflections_{element.name}", f"Reflections<{element.ctype}, {_THREADS}>"
        yield Dedicated(name, "factors", "factors/reflections.cuh", struct, _THREADS)
    yield Dedicated("follow_exchanges", "factors", "factors/pivots.cuh", "FollowExchanges")
    yield Dedicated("determinant", "factors", "factors/pivots.cuh", "Determinant")
