"""The kernels for sorting, selecting and searching, on keys of 4 or 8 bytes."""

from collections.abc import Iterator
from typing import NamedTuple

from gpuarray._kernels.dedicated.entry import Dedicated

__all__ = ["MERGE_TILE", "MOST_RANKS", "RADIX", "RADIX_TILES", "SHORT_MERGE_TILE", "kernels"]

RADIX = 256  # as in core/cuda/ordering/key_order.cuh
MOST_RANKS = 8  # as in core/cuda/ordering/radix_select.cuh


class Tile(NamedTuple):
    """The keys that a block holds."""

    threads: int
    items: int
    resident: int = 0

    @property
    def size(self) -> int:
        return self.threads * self.items


MERGE_TILE = Tile(256, 17, 2)
SHORT_MERGE_TILE = Tile(256, 5)
"""For lines that would leave most of a thread's items empty."""
RADIX_TILES = {
    (4, False): Tile(512, 16, 2),
    (4, True): Tile(384, 16, 2),
    (8, False): Tile(384, 14, 2),
    (8, True): Tile(384, 12, 2),
}
"""By the size of a key and whether it carries its position, as tuned on an H200."""


def kernels() -> Iterator[Dedicated]:
    """Each kernel of this family."""
    for size, key in ((4, "u32"), (8, "u64")):
        module = f"sort_{size}"
        header = "ordering/merge_sort.cuh"
        for threads, items, resident in (SHORT_MERGE_TILE, MERGE_TILE):
            struct = f"MergeSort<{key}, {threads}, {items}>"
            yield Dedicated(f"merge_sort_{items}_{size}", module, header, struct, threads, resident)
        header = "ordering/radix_pass.cuh"
        yield Dedicated(f"radix_count_{size}", module, header, f"RadixCount<{key}>")
        for name, positions in (("radix_pass", False), ("radix_pass_positions", True)):
            threads, items, resident = RADIX_TILES[size, positions]
            struct = f"RadixPass<{key}, {str(positions).lower()}, {threads}, {items}>"
            yield Dedicated(f"{name}_{size}", module, header, struct, threads, resident)
        for step in ("Count", "Pick"):
            name = f"select_{step.lower()}_{size}"
            yield Dedicated(name, "search", "ordering/radix_select.cuh", f"Select{step}<{key}>")
        for kind in ("Real", "Complex"):
            struct = f"SearchSorted<{key}, {kind}Key<{key}>>"
            yield Dedicated(
                f"search_{kind.lower()}_{size}", "search", "ordering/search.cuh", struct
            )
    yield Dedicated("unsort", "search", "ordering/unsort.cuh", "Unsort")
