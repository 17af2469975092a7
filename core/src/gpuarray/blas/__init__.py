"""The BLAS routines, for float32, float64, complex64 and complex128. None waits for the device.

Those that `cupy.cublas` has take its arguments. Arrays may have any strides, and a scalar is a
number or a 0-d array.
"""

from gpuarray.blas import _level1, _level2, _level3, _rank_updates
from gpuarray.blas._level1 import *
from gpuarray.blas._level2 import *
from gpuarray.blas._level3 import *
from gpuarray.blas._rank_updates import *

__all__: list[str] = []
__all__ += _level1.__all__
__all__ += _level2.__all__
__all__ += _level3.__all__
__all__ += _rank_updates.__all__
