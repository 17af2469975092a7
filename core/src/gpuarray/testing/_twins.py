"""Two copies of an array, one for each library, that keep its strides."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = ["twins"]


def _with_gaps(model: NDArray[Any]) -> tuple[NDArray[Any], ndarray]:
    """Copies of an array whose strides skip, repeat or run backwards."""
    reaches = [(n - 1) * step for n, step in zip(model.shape, model.strides, strict=True)]
    start = -sum(reach for reach in reaches if reach < 0)
    memory = numpy.zeros(sum(map(abs, reaches)) + model.itemsize, "uint8")
    host: NDArray[Any] = numpy.ndarray(model.shape, model.dtype, memory, start, model.strides)
    host[...] = model
    return host, ndarray(model.shape, model.dtype, to_array(memory).data + start, model.strides)


def twins(model: NDArray[Any] | ndarray) -> tuple[NDArray[Any], ndarray]:
    """New host and device arrays with the values of `model`, writeable if it is."""
    values = model.get(order="A") if isinstance(model, ndarray) else model
    if not values.dtype.isnative:
        values = values.astype(values.dtype.newbyteorder())
    host, device = values.copy("K"), to_array(values)
    if not values.flags.forc and host.strides != values.strides:
        host, device = _with_gaps(values)
    if not model.flags.writeable:
        host.setflags(write=False)
        device.setflags(write=False)
    return host, device
