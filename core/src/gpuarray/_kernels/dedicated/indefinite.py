"""The kernel that factors symmetric and Hermitian indefinite matrices."""

from collections.abc import Iterator

from gpuarray._kernels.dedicated.entry import Dedicated
from gpuarray._kernels.dtypes import BY_CODE

__all__ = ["kernels"]


def kernels() -> Iterator[Dedicated]:
    """The panel's kernel, in double precision only: it is large, and bound by latency."""
    for element in map(BY_CODE.__getitem__, "dD"):
        yield Dedicated(
            f"indefinite_panel_{element.name}",
            "indefinite",
            "indefinite/panel.cuh",
            f"IndefinitePanel<{element.ctype}>",
            threads=1024,
            resident=1,
        )
