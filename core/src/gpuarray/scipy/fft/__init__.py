"""`scipy.fft` for device arrays. The module is also a back end for `scipy.fft.set_backend`."""

from gpuarray.fft import fftshift, ifftshift
from gpuarray.fft._plans import get_fft_plan
from gpuarray.scipy.fft import _cosines, _fourier, _frequencies, _hankel, _lengths
from gpuarray.scipy.fft._backend import __ua_convert__ as __ua_convert__
from gpuarray.scipy.fft._backend import __ua_domain__ as __ua_domain__
from gpuarray.scipy.fft._backend import __ua_function__ as __ua_function__
from gpuarray.scipy.fft._cosines import *
from gpuarray.scipy.fft._fourier import *
from gpuarray.scipy.fft._frequencies import *
from gpuarray.scipy.fft._hankel import *
from gpuarray.scipy.fft._lengths import *

__all__ = ["fftshift", "get_fft_plan", "ifftshift"]
__all__ += _cosines.__all__
__all__ += _fourier.__all__
__all__ += _frequencies.__all__
__all__ += _hankel.__all__
__all__ += _lengths.__all__
