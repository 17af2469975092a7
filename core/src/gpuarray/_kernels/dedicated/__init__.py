"""The table of dedicated kernels, one file for each family. The build reads this too."""

from functools import cache

from gpuarray._kernels.dedicated import (
    cosine,
    counting,
    factors,
    fourier,
    indefinite,
    indexing,
    manipulation,
    norms,
    numerics,
    ordering,
    products,
    random,
    sampling,
    spectra,
    ufunc_methods,
)
from gpuarray._kernels.dedicated.entry import Dedicated

__all__ = ["dedicated_kernels"]

_FAMILIES = (
    cosine,
    counting,
    factors,
    fourier,
    indefinite,
    indexing,
    manipulation,
    norms,
    numerics,
    ordering,
    products,
    random,
    sampling,
    spectra,
    ufunc_methods,
)


@cache
def dedicated_kernels() -> dict[str, Dedicated]:
    """Every dedicated kernel, by name."""
    return {kernel.name: kernel for family in _FAMILIES for kernel in family.kernels()}
