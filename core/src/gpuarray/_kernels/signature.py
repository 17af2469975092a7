"""What identifies a kernel, and what the array core must know to launch one."""

from typing import NamedTuple

__all__ = ["COPY", "SKELETONS", "Geometry", "Recipe", "Signature"]

COPY = "copy"
"""The operation that only converts: its loop is from the output's type to the output's type."""

# In the order of Skeleton in gpuarray/_core/arguments.h.
SKELETONS = (
    *("map_packed", "map_strided", "map_tiled", "ramp"),
    *("reduce_rows", "reduce_short", "reduce_columns", "reduce_combine"),
    *("scan_rows", "scan_columns"),
)


class Signature(NamedTuple):
    """One specialised kernel. Sizes, strides and scalars are arguments, so they are not here."""

    skeleton: str
    """The name of a header in `core/cuda/skeletons`."""
    operation: str
    """`COPY`, or a name from the table of operations or of reductions."""
    stored: str
    """The type code of each input and then each output, as they lie in memory."""
    computed: str
    """The same operands, as the operation takes and gives them."""
    masked: bool = False
    wide: bool = False
    """Whether it needs 64-bit indices and up to 32 axes."""

    @property
    def name(self) -> str:
        types = f"{self.stored}_as_{self.computed}".replace("?", "z")
        suffix = "_masked" * self.masked + "_wide" * self.wide
        return f"{self.skeleton}_{self.operation}_{types}{suffix}"


class Geometry(NamedTuple):
    """The constants that a kernel was instantiated with."""

    threads: int
    vector: int
    """The elements of a pack, or the side of a tile."""
    unroll: int
    resident: int = 0
    """The blocks that must fit on one multiprocessor, which caps the registers; 0 sets no cap."""


class Recipe(NamedTuple):
    """The source of one kernel, without the includes that a module shares."""

    name: str
    headers: tuple[str, ...]
    definitions: str
    """C++ for namespace `ga` that ends by naming the kernel's struct `<name>_type`."""
