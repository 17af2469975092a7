"""The kernels for indexing with arrays and masks."""

from collections.abc import Iterator

from gpuarray._kernels.dedicated.entry import WORD_SIZES, Dedicated

__all__ = ["COMPACT_ITEMS", "MOVE_ITEMS", "kernels"]

MOVE_ITEMS = {"narrow": 4, "wide": 2}
"""The words that one thread gathers or scatters."""
COMPACT_ITEMS = 8
"""The elements of a mask that one thread looks at: a power of two up to 32."""


def _moves() -> Iterator[Dedicated]:
    for name, scatters in (("gather", "false"), ("scatter", "true")):
        variants = {str(size): f"{size}, Narrow, {MOVE_ITEMS['narrow']}" for size in WORD_SIZES}
        variants["wide"] = f"0, Wide, {MOVE_ITEMS['wide']}"
        for suffix, arguments in variants.items():
            struct = f"Move<{scatters}, {arguments}>"
            yield Dedicated(f"{name}_{suffix}", "indexing", "indexing/move.cuh", struct)


def _lists() -> Iterator[Dedicated]:
    for name, struct in (
        ("locate", "Locate"),
        ("locate_last", "LocateLast"),
        ("keep_last_narrow", "KeepLast<u32>"),
        ("keep_last_wide", "KeepLast<u64>"),
        ("unravel", "Unravel"),
    ):
        yield Dedicated(name, "indexing", "indexing/locate.cuh", struct)


def _masks() -> Iterator[Dedicated]:
    structs = {"mask_count": "CountMask", "mask_sum_tiles": "SumTiles"}
    for kind, sizes in (("select", WORD_SIZES), ("expand", WORD_SIZES), ("positions", (8,))):
        for size in sizes:
            structs[f"mask_{kind}_{size}"] = f"Compact<Compaction::{kind}, {size}, {COMPACT_ITEMS}>"
    for name, struct in structs.items():
        yield Dedicated(name, "indexing_masks", "indexing/compact.cuh", struct)


def kernels() -> Iterator[Dedicated]:
    """Each kernel of this family."""
    yield from _moves()
    yield from _lists()
    yield from _masks()
