"""`numpy.linalg` for device arrays."""

from numpy.linalg import LinAlgError

from gpuarray._routines.algebra import derived as _derived
from gpuarray._routines.algebra import factors as _factors
from gpuarray._routines.algebra import spectra as _spectra
from gpuarray._routines.algebra.derived import *
from gpuarray._routines.algebra.factors import *
from gpuarray._routines.algebra.spectra import *

__all__ = ["LinAlgError"]
__all__ += _derived.__all__
__all__ += _factors.__all__
__all__ += _spectra.__all__
