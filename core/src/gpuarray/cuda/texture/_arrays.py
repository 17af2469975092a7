"""Memory in the device's own layout for textures."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, Any

import numpy

import gpuarray._providers as providers
from gpuarray._core.array import ndarray
from gpuarray._core.foreign import address, queue
from gpuarray._providers.texture_layouts import Resource
from gpuarray._routines.conversion import ascontiguousarray
from gpuarray._runtime.stream import resolve_stream
from gpuarray.cuda import runtime
from gpuarray.cuda.texture._channels import ChannelFormatDescriptor
from gpuarray.cuda.texture._checks import check_extents, constant, count, instance
from gpuarray.cuda.texture._lifetimes import Handle, destroy_dropped

if TYPE_CHECKING:
    from collections.abc import Iterator

    from numpy.typing import NDArray

    from gpuarray.cuda.stream import ExternalStream, Stream

__all__ = ["CUDAarray"]


class CUDAarray:
    """Uninitialised texels on the current device, outside the pool, in 1 to 3 dimensions.

    An extent of 0 means that there is no such axis. `flags` is `cudaArrayDefault`, or
    `cudaArraySurfaceLoadStore` to allow surfaces. Freeing it waits for the streams that used it.
    """

    __module__ = "gpuarray.cuda.texture"

    def __init__(
        self,
        desc: ChannelFormatDescriptor,
        width: int,
        height: int = 0,
        depth: int = 0,
        flags: int = 0,
    ) -> None:
        self._desc = instance("desc", desc, ChannelFormatDescriptor)
        self._sizes = count("width", width, 1), count("height", height), count("depth", depth)
        if depth and not height:
            raise ValueError(f"A depth of {depth} needs a height, but that is 0")
        self._flags = constant("flags", flags, "cudaArray")
        extents, texel, provider = tuple(filter(None, self._sizes)), desc._texel, providers.textures
        check_extents("A CUDA array", extents, provider.limits(queue().device_id).arrays)
        destroy_dropped()
        value = provider.create_array(texel, extents, bool(self._flags))
        self._handle = Handle(value, provider.destroy_array)
        pitch = extents[0] * texel.nbytes
        self._resource = Resource(runtime.cudaResourceTypeArray, value, texel, extents, pitch)

    @property
    def ptr(self) -> int:
        """The `cudaArray_t`."""
        return self._handle.value

    @property
    def desc(self) -> ChannelFormatDescriptor:
        """The format of a texel."""
        return self._desc

    @property
    def width(self) -> int:
        """The number of texels in a row."""
        return self._sizes[0]

    @property
    def height(self) -> int:
        """The number of rows, or 0 if it has one dimension."""
        return self._sizes[1]

    @property
    def depth(self) -> int:
        """The number of planes, or 0 if it has fewer than three dimensions."""
        return self._sizes[2]

    @property
    def flags(self) -> int:
        """`cudaArrayDefault` or `cudaArraySurfaceLoadStore`."""
        return self._flags

    @property
    def ndim(self) -> int:
        """The number of dimensions, from 1 to 3."""
        return len(self._resource.extents)

    def copy_from(
        self, in_arr: ndarray | NDArray[Any], stream: Stream | ExternalStream | None = None
    ) -> None:
        """Queue a copy from a device or NumPy array, on `stream` or the current one.

        The array has the channels' dtype. Its shape is `(depth, height, width * channels)` or
        `(depth, height, width, channels)`, less the axes that this has not.
        """
        self._check("in_arr", in_arr)
        with self._queue(stream, True):
            providers.textures.copy(self._resource, ascontiguousarray(in_arr), True)

    def copy_to(
        self, out_arr: ndarray | NDArray[Any], stream: Stream | ExternalStream | None = None
    ) -> None:
        """Queue a copy to a C-contiguous array like `copy_from`'s. Waits if it is NumPy's."""
        self._check("out_arr", out_arr)
        if not out_arr.flags.c_contiguous:
            raise ValueError(f"out_arr must be C-contiguous, but has strides {out_arr.strides}")
        if not out_arr.flags.writeable:
            raise ValueError("out_arr is read-only")
        with self._queue(stream, False):
            if isinstance(out_arr, ndarray):
                providers.textures.copy(self._resource, out_arr, False)
                return
            queue().check_not_frozen()
            staged = ndarray(out_arr.shape, out_arr.dtype)
            providers.textures.copy(self._resource, staged, False)
            staged.get(out=out_arr)

    def _check(self, label: str, array: object) -> None:
        if not isinstance(array, ndarray | numpy.ndarray):
            raise TypeError(
                f"{label} must be a gpuarray or NumPy array, not {type(array).__name__}"
            )
        dtype, channels = self._resource.texel
        if array.dtype != dtype:
            raise ValueError(f"{label} has dtype {array.dtype}, but the channels are {dtype}")
        *outer, width = reversed(self._resource.extents)
        shapes = (*outer, width * channels), (*outer, width, channels)
        if array.shape not in shapes:
            raise ValueError(
                f"{label} has shape {array.shape}, but must have {shapes[0]} or {shapes[1]}: "
                "the width comes after the depth and the height"
            )

    @contextlib.contextmanager
    def _queue(self, stream: Stream | ExternalStream | None, write: bool) -> Iterator[None]:
        resolve_stream(stream)  # raises unless it is a stream
        with stream or contextlib.nullcontext():
            address(self._handle.token, write)
            yield
