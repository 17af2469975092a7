"""NumPy on the GPU. Importing it touches no device: the back end is chosen at first use."""

from gpuarray import cuda
from gpuarray._core.array import ndarray
from gpuarray._core.ufunc import ufunc
from gpuarray._doctor import show_config
from gpuarray._routines import conversion as _conversion
from gpuarray._routines import creation as _creation
from gpuarray._routines import grids as _grids
from gpuarray._routines import inspection as _inspection
from gpuarray._routines import matrices as _matrices
from gpuarray._routines import numpy_names as _numpy_names
from gpuarray._routines import ranges as _ranges
from gpuarray._routines import reductions as _reductions
from gpuarray._routines import scans as _scans
from gpuarray._routines import selection as _selection
from gpuarray._routines import shaping as _shaping
from gpuarray._routines import statistics as _statistics
from gpuarray._routines import ufuncs as _ufuncs
from gpuarray._routines.conversion import *
from gpuarray._routines.creation import *
from gpuarray._routines.grids import *
from gpuarray._routines.inspection import *
from gpuarray._routines.matrices import *
from gpuarray._routines.numpy_names import *
from gpuarray._routines.ranges import *
from gpuarray._routines.reductions import *
from gpuarray._routines.scans import *
from gpuarray._routines.selection import *
from gpuarray._routines.shaping import *
from gpuarray._routines.statistics import *
from gpuarray._routines.ufuncs import *
from gpuarray._version import __version__
from gpuarray.cuda import get_default_memory_pool, get_default_pinned_memory_pool, is_available

__all__ = [
    "__version__",
    "cuda",
    "get_default_memory_pool",
    "get_default_pinned_memory_pool",
    "is_available",
    "ndarray",
    "show_config",
    "ufunc",
]
__all__ += _conversion.__all__
__all__ += _creation.__all__
__all__ += _grids.__all__
__all__ += _inspection.__all__
__all__ += _matrices.__all__
__all__ += _numpy_names.__all__
__all__ += _ranges.__all__
__all__ += _reductions.__all__
__all__ += _scans.__all__
__all__ += _selection.__all__
__all__ += _shaping.__all__
__all__ += _statistics.__all__
__all__ += _ufuncs.__all__
