"""The version and the inspection interface of the Array API standard."""

from __future__ import annotations

from typing import Any

import numpy

from gpuarray._core.devices import DeviceLike, as_device
from gpuarray._core.protocols import API_VERSIONS
from gpuarray._runtime import backend
from gpuarray._runtime.device import Device

__all__ = ["__array_api_version__", "__array_namespace_info__"]

__array_api_version__ = API_VERSIONS[-1]

_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_STANDARD_DTYPES = ("bool", *_INTEGERS, "float32", "float64", "complex64", "complex128")


class __array_namespace_info__:
    """What this implementation of the Array API standard offers. All devices offer the same."""

    __module__ = "gpuarray"

    def capabilities(self) -> dict[str, Any]:
        """The optional features, and the limit on the number of axes."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> Device:
        """Where new arrays go: this thread's current device."""
        return Device()

    def devices(self) -> tuple[Device, ...]:
        """Every device of the back end."""
        return tuple(map(Device, range(backend.device_count())))

    def default_dtypes(self, *, device: DeviceLike | None = None) -> dict[str, numpy.dtype[Any]]:
        """The dtype of each kind that is used when none is given."""
        backend.check_device(as_device(device).id)
        return {
            "real floating": numpy.dtype("float64"),
            "complex floating": numpy.dtype("complex128"),
            "integral": numpy.dtype("int64"),
            "indexing": numpy.dtype("int64"),
        }

    def dtypes(
        self, *, device: DeviceLike | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, numpy.dtype[Any]]:
        """The standard's dtypes by name: all of them, or those of a `kind` that `isdtype` takes."""
        backend.check_device(as_device(device).id)
        every = {name: numpy.dtype(name) for name in _STANDARD_DTYPES}
        kinds: Any = kind
        return {name: x for name, x in every.items() if kind is None or numpy.isdtype(x, kinds)}
