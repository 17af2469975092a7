"""The parts of `numpy.lib` that programs use directly."""

from numpy.lib import NumpyVersion

import gpuarray.emath as scimath
from gpuarray.lib import array_utils, format, mixins, npyio, stride_tricks

__all__ = ["NumpyVersion", "array_utils", "format", "mixins", "npyio", "scimath", "stride_tricks"]
