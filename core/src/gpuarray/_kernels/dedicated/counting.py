"""The kernels for counts and histograms."""

from collections.abc import Iterator

from gpuarray._kernels.dedicated.entry import Dedicated

__all__ = ["RESIDENT", "TILE", "kernels"]

TILE = 2048
"""The values that a block takes at a time: `tile` in core/cuda/counting/stream.cuh."""
RESIDENT = 4
"""The blocks that share a multiprocessor."""

_LOCATORS = {"keys": "Keys", "float32": "Edges<f32>", "float64": "Edges<f64>"}
_TALLIES = {"count": "Ones", "weigh": "Weights"}


def kernels() -> Iterator[Dedicated]:
    """Each kernel of this family."""
    for verb, tally in _TALLIES.items():
        for noun, locator in _LOCATORS.items():
            struct = f"counting::Count<counting::{locator}, counting::{tally}>"
            module = "counting_keys" if noun == "keys" else "counting_edges"
            yield Dedicated(
                f"{verb}_{noun}", module, "counting/count.cuh", struct, resident=RESIDENT
            )
    for name, struct in (("refine_cells", "RefineCells"), ("first_reaching", "FirstReaching")):
        yield Dedicated(name, "counting_edges", "counting/search.cuh", f"counting::{struct}")
