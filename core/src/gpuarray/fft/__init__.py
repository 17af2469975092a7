"""Discrete Fourier transforms, as in `numpy.fft`."""

from gpuarray.fft import _frequencies, _transforms, config
from gpuarray.fft._frequencies import *
from gpuarray.fft._transforms import *

__all__ = ["config"]
__all__ += _frequencies.__all__
__all__ += _transforms.__all__
