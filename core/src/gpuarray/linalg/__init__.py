"""`numpy.linalg` for device arrays."""

from numpy.linalg import LinAlgError

from gpuarray._routines.algebra import derived as _derived
from gpuarray._routines.algebra import factors as _factors
from gpuarray._routines.algebra import spectra as _spectra
from gpuarray._routines.algebra.derived import *
from gpuarray._routines.algebra.factors import *
from gpuarray._routines.algebra.factors.determinants import SlogdetResult
from gpuarray._routines.algebra.factors.orthogonal import QRResult
from gpuarray._routines.algebra.spectra import *
from gpuarray._routines.algebra.spectra.general import EigResult
from gpuarray._routines.algebra.spectra.hermitian import EighResult
from gpuarray._routines.algebra.spectra.singular import SVDResult

# A pickle names its class's module, which must therefore be one that stays.
for _result in (EighResult, EigResult, QRResult, SlogdetResult, SVDResult):
    _result.__module__ = __name__

__all__ = ["LinAlgError"]
__all__ += _derived.__all__
__all__ += _factors.__all__
__all__ += _spectra.__all__
