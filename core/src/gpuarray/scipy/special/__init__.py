"""`scipy.special` for device arrays. Most of its functions are ufuncs, and fuse like any other."""

from gpuarray.scipy.special import (
    _bessel,
    _distributions,
    _elementary,
    _elliptic,
    _error,
    _gamma,
    _information,
    _integrals,
    _log_sums,
    _orthogonal,
)
from gpuarray.scipy.special._bessel import *
from gpuarray.scipy.special._distributions import *
from gpuarray.scipy.special._elementary import *
from gpuarray.scipy.special._elliptic import *
from gpuarray.scipy.special._error import *
from gpuarray.scipy.special._gamma import *
from gpuarray.scipy.special._information import *
from gpuarray.scipy.special._integrals import *
from gpuarray.scipy.special._log_sums import *
from gpuarray.scipy.special._orthogonal import *

__all__: list[str] = []
__all__ += _bessel.__all__
__all__ += _distributions.__all__
__all__ += _elementary.__all__
__all__ += _elliptic.__all__
__all__ += _error.__all__
__all__ += _gamma.__all__
__all__ += _information.__all__
__all__ += _integrals.__all__
__all__ += _log_sums.__all__
__all__ += _orthogonal.__all__
