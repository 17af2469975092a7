"""NumPy on the GPU. Importing it touches no device: the back end is chosen at first use."""

import importlib as _importlib
import sys as _sys
import typing as _typing

from gpuarray import cuda, emath, lib
from gpuarray._array_api_compat import register_on_import as _register_with_array_api_compat
from gpuarray._core.array import ndarray
from gpuarray._core.pickling import _rebuild_array as _rebuild_array
from gpuarray._core.routines import ROUTINES as _ROUTINES
from gpuarray._core.ufunc import ufunc
from gpuarray._dask.registration import register_on_import as _register_with_dask
from gpuarray._doctor import show_config
from gpuarray._einops import register_on_import as _register_with_einops
from gpuarray._routines import conversion as _conversion
from gpuarray._routines import creation as _creation
from gpuarray._routines import files as _files
from gpuarray._routines import fusing as _fusing
from gpuarray._routines import grids as _grids
from gpuarray._routines import indexing as _indexing
from gpuarray._routines import inspection as _inspection
from gpuarray._routines import manipulation as _manipulation
from gpuarray._routines import matrices as _matrices
from gpuarray._routines import numerics as _numerics
from gpuarray._routines import numpy_names as _numpy_names
from gpuarray._routines import ordering as _ordering
from gpuarray._routines import protocols as _protocols
from gpuarray._routines import ranges as _ranges
from gpuarray._routines import reductions as _reductions
from gpuarray._routines import scans as _scans
from gpuarray._routines import selection as _selection
from gpuarray._routines import shaping as _shaping
from gpuarray._routines import statistics as _statistics
from gpuarray._routines import summaries as _summaries
from gpuarray._routines import ufunc_methods as _ufunc_methods
from gpuarray._routines import ufuncs as _ufuncs
from gpuarray._routines.algebra import einsum as _einsum
from gpuarray._routines.algebra import products as _products
from gpuarray._routines.algebra.einsum import *
from gpuarray._routines.algebra.products import *
from gpuarray._routines.conversion import *
from gpuarray._routines.creation import *
from gpuarray._routines.files import *
from gpuarray._routines.fusing import *
from gpuarray._routines.grids import *
from gpuarray._routines.indexing import *
from gpuarray._routines.inspection import *
from gpuarray._routines.manipulation import *
from gpuarray._routines.matrices import *
from gpuarray._routines.numerics import *
from gpuarray._routines.numpy_names import *
from gpuarray._routines.ordering import *
from gpuarray._routines.protocols import *
from gpuarray._routines.protocols.array_api import __array_api_version__ as __array_api_version__
from gpuarray._routines.protocols.array_api import (
    __array_namespace_info__ as __array_namespace_info__,
)
from gpuarray._routines.ranges import *
from gpuarray._routines.reductions import *
from gpuarray._routines.scans import *
from gpuarray._routines.selection import *
from gpuarray._routines.shaping import *
from gpuarray._routines.statistics import *
from gpuarray._routines.summaries import *
from gpuarray._routines.ufuncs import *
from gpuarray._transpiler.vectorizing import vectorize
from gpuarray._user_kernels.elementwise import ElementwiseKernel
from gpuarray._user_kernels.raw_kernel import RawKernel
from gpuarray._user_kernels.raw_module import RawModule
from gpuarray._user_kernels.reduction import ReductionKernel
from gpuarray._version import __version__
from gpuarray._xarray import register_on_import as _register_with_xarray
from gpuarray.cuda import get_default_memory_pool, get_default_pinned_memory_pool, is_available

__all__ = [
    "ElementwiseKernel",
    "RawKernel",
    "RawModule",
    "ReductionKernel",
    "__version__",
    "cuda",
    "emath",
    "get_default_memory_pool",
    "get_default_pinned_memory_pool",
    "is_available",
    "lib",
    "ndarray",
    "show_config",
    "ufunc",
    "vectorize",
]
__all__ += _conversion.__all__
__all__ += _creation.__all__
__all__ += _einsum.__all__
__all__ += _files.__all__
__all__ += _fusing.__all__
__all__ += _grids.__all__
__all__ += _indexing.__all__
__all__ += _inspection.__all__
__all__ += _manipulation.__all__
__all__ += _matrices.__all__
__all__ += _numerics.__all__
__all__ += _numpy_names.__all__
__all__ += _ordering.__all__
__all__ += _products.__all__
__all__ += _protocols.__all__
__all__ += _ranges.__all__
__all__ += _reductions.__all__
__all__ += _scans.__all__
__all__ += _selection.__all__
__all__ += _shaping.__all__
__all__ += _statistics.__all__
__all__ += _summaries.__all__
__all__ += _ufuncs.__all__

_ROUTINES.update({name: globals()[name] for name in __all__ if callable(globals()[name])})
_ROUTINES.update(_ufunc_methods.METHODS)
_register_with_dask()
_register_with_einops()
_register_with_xarray()
_register_with_array_api_compat()

# These are NumPy's own modules, and programs write `from numpy.exceptions import AxisError`.
_sys.modules["gpuarray.dtypes"] = _numpy_names.dtypes
_sys.modules["gpuarray.exceptions"] = _numpy_names.exceptions

# These are imported at first use, since most programs need few of them.
_LAZY = (
    *("blas", "fft", "jit", "lapack", "linalg", "nn", "optimizing", "profiler", "random"),
    *("distributed", "scipy", "testing"),
)

if _typing.TYPE_CHECKING:
    from gpuarray import blas as blas
    from gpuarray import distributed as distributed
    from gpuarray import fft as fft
    from gpuarray import jit as jit
    from gpuarray import lapack as lapack
    from gpuarray import linalg as linalg
    from gpuarray import nn as nn
    from gpuarray import optimizing as optimizing
    from gpuarray import profiler as profiler
    from gpuarray import random as random
    from gpuarray import scipy as scipy
    from gpuarray import testing as testing
    from gpuarray.scipy import special as special
else:

    def __getattr__(name):
        if name in _LAZY:
            return _importlib.import_module(f"gpuarray.{name}")
        if name == "special":  # where SciPy's array API mode looks for special functions
            return _importlib.import_module("gpuarray.scipy.special")
        raise AttributeError(f"module 'gpuarray' has no attribute {name!r}")
