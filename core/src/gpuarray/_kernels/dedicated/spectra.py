"""The kernels for the eigenvalues and singular values of small matrices."""

from collections.abc import Iterator

from gpuarray._kernels.dedicated.entry import Dedicated

__all__ = ["SHARED_BYTES", "THREADS", "kernels"]

THREADS = 128
SHARED_BYTES = {"real": 26 << 10, "complex": 34 << 10}
"""What a block has for its matrices and their vectors."""


def kernels() -> Iterator[Dedicated]:
    """One for real matrices and one for complex ones, of either precision."""
    for name, element in (("real", "f64"), ("complex", "c128")):
        struct = f"Jacobi<{element}, {SHARED_BYTES[name]}>"
        yield Dedicated(
            f"jacobi_{name}",
            "spectra_jacobi",
            "spectra/jacobi.cuh",
            struct,
            THREADS,
            7 if name == "real" else 5,
        )
