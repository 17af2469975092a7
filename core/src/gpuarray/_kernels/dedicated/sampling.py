"""The kernels for random permutations, weighted choices and Dirichlet draws."""

from collections.abc import Iterator

from gpuarray._kernels.dedicated.entry import Dedicated

__all__ = ["LONGEST_SHORT_LINE", "kernels"]

LONGEST_SHORT_LINE = 128
"""The longest line that one thread shuffles. Seeded results depend on it."""

_TABLE = (
    ("permutations", "short_permutations", f"ShortPermutations<{LONGEST_SHORT_LINE}>"),
    ("permutations", "long_permutations", "LongPermutations"),
    ("weights", "weigh", "Weigh"),
    ("weights", "pick_by_weight", "Pick"),
    ("dirichlet", "lower_shapes", "LowerShapes"),
)


def kernels() -> Iterator[Dedicated]:
    """Each kernel of this family."""
    for header, name, struct in _TABLE:
        yield Dedicated(name, "sampling", f"sampling/{header}.cuh", f"sampling::{struct}")
