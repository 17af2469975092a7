"""`scipy.linalg` for device arrays."""

from numpy.linalg import LinAlgError

from gpuarray._routines.algebra.products import kron
from gpuarray.scipy.linalg import (
    _exponential,
    _factors,
    _indefinite,
    _named_matrices,
    _norms,
    _singular,
    _special_matrices,
    _spectra,
    _systems,
)
from gpuarray.scipy.linalg._bands import bandwidth
from gpuarray.scipy.linalg._exponential import *
from gpuarray.scipy.linalg._factors import *
from gpuarray.scipy.linalg._indefinite import *
from gpuarray.scipy.linalg._named_matrices import *
from gpuarray.scipy.linalg._norms import *
from gpuarray.scipy.linalg._singular import *
from gpuarray.scipy.linalg._special_matrices import *
from gpuarray.scipy.linalg._spectra import *
from gpuarray.scipy.linalg._systems import *

__all__ = ["LinAlgError", "bandwidth", "kron"]
__all__ += _exponential.__all__
__all__ += _factors.__all__
__all__ += _indefinite.__all__
__all__ += _named_matrices.__all__
__all__ += _norms.__all__
__all__ += _singular.__all__
__all__ += _special_matrices.__all__
__all__ += _spectra.__all__
__all__ += _systems.__all__
