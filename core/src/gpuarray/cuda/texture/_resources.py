"""The memory under a texture, and how its texels lie there."""

from __future__ import annotations

from typing import Any

import gpuarray._providers as providers
from gpuarray._core.array import ndarray
from gpuarray._core.construction import address_of
from gpuarray._providers.texture_layouts import Limits, Resource, Texel
from gpuarray.cuda import runtime
from gpuarray.cuda.texture._arrays import CUDAarray
from gpuarray.cuda.texture._channels import ChannelFormatDescriptor
from gpuarray.cuda.texture._checks import check_extents, constant, count, instance

__all__ = ["ResourceDescriptor"]

_ARGUMENTS: dict[int, tuple[str, ...]] = {
    runtime.cudaResourceTypeArray: ("cuArr",),
    runtime.cudaResourceTypeLinear: ("arr", "chDesc", "sizeInBytes"),
    runtime.cudaResourceTypePitch2D: ("arr", "chDesc", "width", "height", "pitchInBytes"),
}


class ResourceDescriptor:
    """What a texture reads. The arguments that each `restype` takes are:

    - `cudaResourceTypeArray`: `cuArr`.
    - `cudaResourceTypeLinear`: `arr`, `chDesc` and `sizeInBytes`.
    - `cudaResourceTypePitch2D`: `arr`, `chDesc`, `width`, `height` and `pitchInBytes`.

    `arr` is not copied, so a kernel sees what was written to it before the launch.
    """

    __module__ = "gpuarray.cuda.texture"

    def __init__(
        self,
        restype: int,
        cuArr: CUDAarray | None = None,
        arr: ndarray | None = None,
        chDesc: ChannelFormatDescriptor | None = None,
        sizeInBytes: int = 0,
        width: int = 0,
        height: int = 0,
        pitchInBytes: int = 0,
    ) -> None:
        kind = constant("restype", restype, "cudaResourceType")
        self._cuArr, self._arr, self._chDesc = cuArr, arr, chDesc
        if kind == runtime.cudaResourceTypeMipmappedArray:
            raise NotImplementedError("There are no mipmapped arrays: use a texture for each level")
        objects = {"cuArr": cuArr, "arr": arr, "chDesc": chDesc}
        sizes = {"sizeInBytes": sizeInBytes, "width": width, "height": height}
        sizes |= {"pitchInBytes": pitchInBytes}
        given = [name for name, value in objects.items() if value is not None]
        given += [name for name, size in sizes.items() if size]
        if unread := [name for name in given if name not in _ARGUMENTS[kind]]:
            raise TypeError(
                f"This restype takes only {', '.join(_ARGUMENTS[kind])}: "
                f"leave out {', '.join(unread)}"
            )
        if kind == runtime.cudaResourceTypeArray:
            cuArr = instance("With cudaResourceTypeArray, cuArr", cuArr, CUDAarray)
            self._resource: Resource = cuArr._resource
            self._memory: ndarray = cuArr._handle.token
            return
        # A view of its own, since `arr` may be reshaped in place.
        self._memory = array = instance("With this restype, arr", arr, ndarray).view(ndarray)
        texel = instance("With this restype, chDesc", chDesc, ChannelFormatDescriptor)._texel
        _check_dtype(array, texel)
        with array.device:
            limits = providers.textures.limits(array.device.id)
            if kind == runtime.cudaResourceTypeLinear:
                pitch = count("sizeInBytes", sizeInBytes, 1)
                extents: tuple[int, ...] = (pitch // texel.nbytes,)
                _check_line(array, texel, pitch, limits)
            else:
                extents = count("width", width, 1), count("height", height, 1)
                pitch = count("pitchInBytes", pitchInBytes, 1)
                _check_rows(array, texel, extents, pitch, limits)
            if excess := providers.textures.misalignment(array):
                raise ValueError(
                    f"A texture must start at a multiple of {limits.alignment} bytes, as new "
                    f"arrays do, but arr starts {excess} bytes past one. Use arr.copy()."
                )
        # Asking for the address fixes it, and makes later writes land in place.
        self._resource = Resource(kind, address_of(array), texel, extents, pitch)

    @property
    def cuArr(self) -> CUDAarray | None:
        """The CUDA array that it was given, if any."""
        return self._cuArr

    @property
    def arr(self) -> ndarray | None:
        """The device array that it was given, if any."""
        return self._arr

    @property
    def chDesc(self) -> ChannelFormatDescriptor | None:
        """The format of a texel that it was given, if any."""
        return self._chDesc

    def get_resource_desc(self) -> dict[str, Any]:
        """The fields of `cudaResourceDesc`. Giving out `devPtr` counts as `arr.data.ptr` does."""
        kind, handle, _, extents, pitch = self._resource
        if kind == runtime.cudaResourceTypeArray:
            return {"resType": kind, "array": {"array": handle}}
        assert self._chDesc
        memory = {"devPtr": self._memory.data.ptr, "desc": self._chDesc.get_channel_format()}
        if kind == runtime.cudaResourceTypeLinear:
            return {"resType": kind, "linear": memory | {"sizeInBytes": pitch}}
        rows = {"width": extents[0], "height": extents[1], "pitchInBytes": pitch}
        return {"resType": kind, "pitch2D": memory | rows}


def _check_dtype(array: ndarray, texel: Texel) -> None:
    if array.dtype != texel.dtype and (array.dtype.char, texel.dtype.char) != ("F", "f"):
        raise ValueError(
            f"arr has dtype {array.dtype}, but the channels are {texel.dtype}. Use "
            f"arr.astype('{texel.dtype}') to convert it, or arr.view('{texel.dtype}') for its bits."
        )


def _check_line(array: ndarray, texel: Texel, size: int, limits: Limits) -> None:
    if not array.flags.forc:
        raise ValueError(f"arr must be contiguous, but has strides {array.strides}: use arr.copy()")
    if size > array.nbytes:
        raise ValueError(f"sizeInBytes is {size:,}, but arr has only {array.nbytes:,} bytes")
    if size % texel.nbytes:
        raise ValueError(f"sizeInBytes is {size:,}, not a multiple of a texel's {texel.nbytes}")
    check_extents("Linear memory", (size // texel.nbytes,), [limits.linear])


def _check_rows(
    array: ndarray, texel: Texel, extents: tuple[int, ...], pitch: int, limits: Limits
) -> None:
    check_extents("Pitched memory", extents, [limits.pitched])
    row, height = extents[0] * texel.nbytes, extents[1]
    if pitch < row:
        raise ValueError(f"pitchInBytes is {pitch:,}, less than the {row:,} bytes of a row")
    if pitch > limits.pitch:
        raise ValueError(f"pitchInBytes is {pitch:,}, but the device allows {limits.pitch:,}")
    if short := -pitch % limits.pitch_alignment:
        raise ValueError(
            f"pitchInBytes is {pitch:,}, but must be a multiple of {limits.pitch_alignment}. "
            f"Pad each row to {pitch + short:,} bytes, or use a CUDAarray."
        )
    if array.flags.forc:
        if (needed := (height - 1) * pitch + row) > array.nbytes:
            raise ValueError(
                f"{height:,} rows of {row:,} bytes at a pitch of {pitch:,} take {needed:,} bytes, "
                f"but arr has only {array.nbytes:,}"
            )
        return
    first = array[0, ...]
    has_rows = array.strides[0] == pitch and len(array) >= height and first.nbytes >= row
    if not (has_rows and first.flags.c_contiguous):
        raise ValueError(
            f"arr, of shape {array.shape} and strides {array.strides}, does not have {height:,} "
            f"contiguous rows of {row:,} bytes at a pitch of {pitch:,}: use arr.copy()"
        )
