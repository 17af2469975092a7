"""The kernels of this family."""

from collections.abc import Iterator

from gpuarray._kernels.dedicated.entry import Dedicated

__all__ = ["kernels"]


def kernels() -> Iterator[Dedicated]:
    """Each kernel of this family."""
    yield from ()
