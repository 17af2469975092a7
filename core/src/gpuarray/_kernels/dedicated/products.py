"""The kernels for products of matrices. `_core/plan_product.h` chooses among them."""

from collections.abc import Iterator

from gpuarray._kernels.dedicated.entry import Dedicated
from gpuarray._kernels.dtypes import BY_CODE

__all__ = ["METHODS", "kernels"]

# For each type that has it: the struct, its arguments after the type, and the resident blocks.
# Signed integers use the kernels of the unsigned ones.
METHODS: dict[str, dict[str, tuple[str, str, int]]] = {
    "single": dict.fromkeys("?BHILeEfdFD", ("Direct", "1, 1", 0)),
    "strip": dict.fromkeys("ILfdFD", ("Direct", "4, 1", 0)),
    "square": dict.fromkeys("fd", ("Direct", "4, 4", 2))
    | dict.fromkeys("FD", ("Direct", "2, 2", 0)),
    "tiled": dict.fromkeys("IL", ("Tiled", "4", 2)),
    "wide_tiled": {"I": ("Tiled", "8", 2)},
}
"""In the order of `Method` in the planner."""


def kernels() -> Iterator[Dedicated]:
    """Each kernel of this family, with the name of its dtype at the end of its own."""
    for method, types in METHODS.items():
        for code, (struct, arguments, resident) in types.items():
            element = BY_CODE[code]
            yield Dedicated(
                f"multiply_{method}_{element.name}",
                f"products_{struct.lower()}",
                f"products/{struct.lower()}.cuh",
                f"{struct}Product<{element.ctype}, {arguments}>",
                resident=resident,
            )
    yield Dedicated("list_matrices", "products_tiled", "products/addresses.cuh", "ListMatrices")
