"""The kernels around the libraries' Fourier transforms, and our own transform of columns."""

from collections.abc import Iterator

from gpuarray._kernels.dedicated.entry import Dedicated

__all__ = ["COLUMN_BYTES", "COLUMN_STAGES", "RESCALED_BINS", "kernels"]

RESCALED_BINS = 2
"""The complex numbers that a thread rescales."""
COLUMN_BYTES = 40 << 10
"""What a block has for its columns and their roots of unity."""
COLUMN_STAGES = 8
"""More than any column that fits needs."""


def kernels() -> Iterator[Dedicated]:
    """Each kernel of this family, with the name of its dtype at the end of its own."""
    header = "fourier/spectrum.cuh"
    for dtype, part in (("complex64", "f32"), ("complex128", "f64")):
        rescale = f"RescaleBins<{part}, {RESCALED_BINS}>"
        yield Dedicated(f"rescale_bins_{dtype}", "fourier", header, rescale)
        yield Dedicated(f"mirror_planes_{dtype}", "fourier", header, f"MirrorPlanes<{part}>")
        columns = f"fourier::Columns<{part}, {COLUMN_BYTES}, {COLUMN_STAGES}>"
        yield Dedicated(
            f"transform_columns_{dtype}", "fourier", "fourier/columns.cuh", columns, resident=4
        )
