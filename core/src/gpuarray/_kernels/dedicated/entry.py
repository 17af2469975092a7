"""The declaration of a dedicated kernel."""

from typing import NamedTuple

from gpuarray._kernels.signature import Recipe

__all__ = ["WORD_SIZES", "Dedicated"]

WORD_SIZES = (1, 2, 4, 8, 16)
"""The bytes of each word for which a kernel that only moves elements has an instance."""


class Dedicated(NamedTuple):
    """A kernel that is no skeleton around an expression, and that always ships precompiled."""

    name: str
    module: str
    header: str
    """The file under `core/cuda` that defines `struct`."""
    struct: str
    """The kernel, as `core/cuda/portability.cuh` describes one, with its template arguments."""
    threads: int = 256
    resident: int = 0
    """The blocks that must fit on one multiprocessor, which caps the registers; 0 sets no cap."""
    prelude: str = ""
    """C++ that `struct` needs, such as a switch over rows of the table of operations."""
    more_headers: tuple[str, ...] = ()

    @property
    def recipe(self) -> Recipe:
        definitions = (
            f"{self.prelude}using {self.name}_type = Resident<{self.struct}, {self.resident}>;\n"
            f"static_assert({self.name}_type::threads == {self.threads});\n"
        )
        headers = ("skeletons/frame.cuh", self.header, *self.more_headers)
        return Recipe(self.name, headers, definitions)
