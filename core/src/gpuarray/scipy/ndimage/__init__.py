"""`scipy.ndimage` for device arrays."""

from gpuarray.scipy.ndimage import (
    _binary,
    _callbacks,
    _derivatives,
    _distances,
    _fourier,
    _grey,
    _interpolation,
    _labelling,
    _linear,
    _measurements,
    _members,
    _ranks,
    _smoothing,
    _vectorized,
)
from gpuarray.scipy.ndimage._binary import *
from gpuarray.scipy.ndimage._callbacks import *
from gpuarray.scipy.ndimage._derivatives import *
from gpuarray.scipy.ndimage._distances import *
from gpuarray.scipy.ndimage._fourier import *
from gpuarray.scipy.ndimage._grey import *
from gpuarray.scipy.ndimage._interpolation import *
from gpuarray.scipy.ndimage._labelling import *
from gpuarray.scipy.ndimage._linear import *
from gpuarray.scipy.ndimage._measurements import *
from gpuarray.scipy.ndimage._members import *
from gpuarray.scipy.ndimage._ranks import *
from gpuarray.scipy.ndimage._smoothing import *
from gpuarray.scipy.ndimage._structures import generate_binary_structure, iterate_structure
from gpuarray.scipy.ndimage._vectorized import *

__all__ = ["generate_binary_structure", "iterate_structure"]
__all__ += _binary.__all__
__all__ += _distances.__all__
__all__ += _labelling.__all__
__all__ += _measurements.__all__
__all__ += _members.__all__
__all__ += _fourier.__all__
__all__ += _interpolation.__all__
__all__ += _callbacks.__all__
__all__ += _derivatives.__all__
__all__ += _grey.__all__
__all__ += _linear.__all__
__all__ += _ranks.__all__
__all__ += _smoothing.__all__
__all__ += _vectorized.__all__
