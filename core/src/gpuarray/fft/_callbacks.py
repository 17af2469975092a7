"""Load and store callbacks, which run as a pass before a transform and a pass after it."""

from __future__ import annotations

import struct
import threading
from typing import TYPE_CHECKING, NamedTuple, Self

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import alignment_of
from gpuarray._core.foreign import address, queue
from gpuarray._runtime.launch import launch_packed
from gpuarray._runtime.pointer import MemoryPointer
from gpuarray.fft._callback_kernels import THREADS, Code, compiled, read_code
from gpuarray.fft._execution import fill, run_round

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from gpuarray.fft._handles import Handle
    from gpuarray.fft._request import Request
    from gpuarray.fft._schedule import Geometry

__all__ = ["ACTIVE", "run_with_callbacks", "set_cufft_callbacks"]


class _Active(threading.local):
    def __init__(self) -> None:
        self.blocks: list[set_cufft_callbacks] = []


ACTIVE = _Active()
"""The `with` blocks that this thread is in, the innermost last."""


class _Callback(NamedTuple):
    code: Code
    info: ndarray | None

    def run(self, values: ndarray, shape: tuple[int, ...], dtype: str) -> ndarray:
        """A new array from the pass over `values`, once they are dense and of this shape."""
        result, stream = ndarray(shape, dtype), queue()
        function = compiled(self.code, result.dtype, stream.device_id)
        is_ready = values.shape == shape and values.dtype == dtype and values.flags.c_contiguous
        if not is_ready or alignment_of(values) < result.itemsize:
            kept = tuple(map(slice, shape))
            values = fill(ndarray(shape, dtype), values[kept])
        info = 0 if self.info is None else address(self.info, True)
        fields = struct.pack("4Q", address(values, False), address(result, True), info, result.size)
        launch_packed(function, -(-result.size // THREADS), THREADS, fields, stream)
        return result


def _read_info(role: str, array: object, data: object) -> ndarray | None:
    if array is not None and data is not None:
        raise ValueError(f"give cb_{role}_aux_arr or cb_{role}_data, not both")
    info = data if array is None else array
    if isinstance(info, MemoryPointer):
        return ndarray(0, "u1", info)
    if info is not None and not isinstance(info, ndarray):
        raise TypeError(
            f"the data of cb_{role} must be a gpuarray.ndarray or a MemoryPointer, "
            f"not a {type(info).__name__}"
        )
    if info is not None and not info.flags.forc:
        raise ValueError(
            f"the data of cb_{role} must be contiguous, but has strides {info.strides}"
        )
    return info


def _read_callback(
    role: str, text: object, name: str | None, info: ndarray | None, options: Iterable[str]
) -> _Callback | None:
    if text is not None and text != "":
        return _Callback(read_code(role, text, name, options), info)
    if name or info is not None:
        raise ValueError(f"cb_{role} has a name or data, but no source")
    return None


class set_cufft_callbacks:
    """In its `with` block, this thread's transforms read and write through C++ functions.

        __device__ T load(void* data, size_t offset, void* info, void* shared);
        __device__ void store(void* data, size_t offset, T element, void* info, void* shared);

    `info` points to `cb_load_data` or `cb_store_data`, or to the `aux_arr` of the same role. Each
    is compiled by the first transform that needs it, and runs as a pass of its own on every back
    end, so `cb_ver` only has to be valid. `nvrtc_options` may define macros.
    """

    __module__ = "gpuarray.fft.config"

    def __init__(
        self,
        cb_load: str | None = None,
        cb_store: str | None = None,
        cb_load_aux_arr: ndarray | None = None,
        *,
        cb_store_aux_arr: ndarray | None = None,
        cb_load_name: str | None = None,
        cb_store_name: str | None = None,
        cb_load_data: MemoryPointer | ndarray | None = None,
        cb_store_data: MemoryPointer | ndarray | None = None,
        cb_ver: str = "legacy",
        nvrtc_options: Iterable[str] = (),
    ) -> None:
        if cb_ver not in ("legacy", "jit"):
            raise ValueError(f'cb_ver must be "legacy" or "jit", but got {cb_ver!r}')
        if isinstance(nvrtc_options, str):
            raise TypeError(f"nvrtc_options must be a list of options, such as {[nvrtc_options]}")
        options = tuple(nvrtc_options)
        info = _read_info("load", cb_load_aux_arr, cb_load_data)
        self._load = _read_callback("load", cb_load, cb_load_name, info, options)
        info = _read_info("store", cb_store_aux_arr, cb_store_data)
        self._store = _read_callback("store", cb_store, cb_store_name, info, options)
        if not (self._load or self._store):
            raise ValueError("give cb_load, cb_store or both")

    def __enter__(self) -> Self:
        ACTIVE.blocks.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        ACTIVE.blocks.pop()


def run_with_callbacks(
    request: Request, x: ndarray, handle_for: Callable[[Geometry], Handle]
) -> ndarray:
    """The transform between the callbacks of the innermost block."""
    if len(request.rounds) != 1:
        raise ValueError("callbacks are for a transform of one or more axes, none of them repeated")
    job, load, store = request.rounds[0], ACTIVE.blocks[-1]._load, ACTIVE.blocks[-1]._store
    # As in CuPy, offsets count along the axis of a one-dimensional transform first.
    last = x.ndim - 1
    axis = job.axes[0] if len(job.axes) == 1 else last
    if axis != last:
        x, job = x.swapaxes(axis, last), job._replace(axes=(last,))
    if load:
        dtype = job.precision.lower() if job.kind == "R2C" else job.precision
        x = load.run(x, job.source_shape(x.shape), dtype)
    x = run_round(job._replace(scale=1.0) if store else job, x, load is not None, None, handle_for)
    if store:
        x = store.run(x, x.shape, x.dtype.char)
        if job.scale != 1:
            parts = x.view(job.precision.lower())
            parts *= job.scale
    return x if axis == last else x.swapaxes(axis, last)
