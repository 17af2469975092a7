"""The functions of `numpy.linalg` that are built from products, reductions and factorisations."""

from gpuarray._routines.algebra.derived import array_api, norms, powers
from gpuarray._routines.algebra.derived.array_api import *
from gpuarray._routines.algebra.derived.norms import *
from gpuarray._routines.algebra.derived.powers import *

__all__: list[str] = []
__all__ += array_api.__all__
__all__ += norms.__all__
__all__ += powers.__all__
