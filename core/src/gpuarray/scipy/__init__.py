"""SciPy's functions for device arrays: `gpuarray.scipy.linalg` and `gpuarray.scipy.fft`."""

import importlib as _importlib
import typing as _typing

__all__ = ["fft", "linalg"]

if _typing.TYPE_CHECKING:
    from gpuarray.scipy import fft, linalg
else:

    def __getattr__(name):
        if name in __all__:
            return _importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
