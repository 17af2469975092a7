"""`affine_transform` through the texture unit, by `core/cuda/ndimage/texture.cuh`."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

import numpy

from gpuarray._user_kernels.raw_kernel import RawKernel
from gpuarray.cuda import runtime, texture
from gpuarray.scipy.ndimage._arguments import MODES, deliver, packed, target_for

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray
    from gpuarray.scipy.ndimage._resampling import Affine, Spline

__all__ = ["resample_texture"]

_THREADS = 256
_ADDRESS_MODES = {
    "constant": runtime.cudaAddressModeClamp,
    "nearest": runtime.cudaAddressModeClamp,
    "grid-constant": runtime.cudaAddressModeBorder,
}
_MAP = numpy.dtype(
    [
        *(("rows", "d", (3, 3)), ("before", "d", 3), ("offsets", "d", 3)),
        *(("lengths", "q", 3), ("extents", "q", 3)),
        *(("constant", "f"), ("linear", "i"), ("bounded", "i"), ("unused", "i")),
    ]
)


@functools.cache
def _kernel(rank: int) -> RawKernel:
    return RawKernel('#include "ndimage/texture.cuh"', f"resample_texture_{rank}d")


def _check(input: ndarray, result: ndarray, spline: Spline) -> None:
    needs = (
        (input.dtype == result.dtype == "f", "float32", f"{input.dtype} to {result.dtype}"),
        (input.ndim in (2, 3), "2 or 3 axes", input.ndim),
        (result.ndim <= input.ndim, f"an output of up to {input.ndim} axes", result.ndim),
        (input.size, "an input that is not empty", f"shape {input.shape}"),
        (spline.order < 2, "order 0 or 1", spline.order),
        (
            MODES[spline.mode] in _ADDRESS_MODES,
            "mode " + " or ".join(_ADDRESS_MODES),
            MODES[spline.mode],
        ),
    )
    for met, needed, given in needs:
        if not met:
            raise ValueError(f"texture_memory needs {needed}, not {given}: leave it out")


def _texture_of(input: ndarray, spline: Spline) -> texture.TextureObject:
    channels = texture.ChannelFormatDescriptor(32, 0, 0, 0, runtime.cudaChannelFormatKindFloat)
    texels = texture.CUDAarray(channels, *input.shape[::-1])
    texels.copy_from(packed(input))
    return texture.TextureObject(
        texture.ResourceDescriptor(runtime.cudaResourceTypeArray, cuArr=texels),
        texture.TextureDescriptor(
            [_ADDRESS_MODES[MODES[spline.mode]]] * input.ndim,
            runtime.cudaFilterModeLinear if spline.order else runtime.cudaFilterModePoint,
            borderColors=[float(spline.cval)],
        ),
    )


def resample_texture(input: ndarray, affine: Affine, result: ndarray, spline: Spline) -> ndarray:
    """Fill and return `result`. It waits for the device, to free the texture."""
    _check(input, result, spline)
    if not result.size:
        return result
    absent = 3 - input.ndim
    fields = numpy.zeros(1, _MAP)
    fields["rows"][0, absent:, absent:] = affine.matrix
    fields["before"][0, absent:], fields["offsets"][0, absent:] = affine.before, affine.offset
    fields["lengths"] = (1,) * absent + input.shape
    fields["extents"] = (1,) * (3 - result.ndim) + result.shape
    fields["constant"], fields["linear"] = float(spline.cval), spline.order
    fields["bounded"] = MODES[spline.mode] == "constant"
    target = target_for(result)
    arguments = _texture_of(input, spline), target, fields
    _kernel(input.ndim)((-(-result.size // _THREADS),), (_THREADS,), arguments)
    return deliver(target, result)
