"""`vectorized_filter`, which hands a function many windows at once."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._routines.manipulation.windows import sliding_window_view
from gpuarray._routines.operands import along, host_or_device, on_host, plain, with_extent
from gpuarray.scipy.ndimage._arguments import apart, as_axes, as_input, as_mode, as_origin, spread
from gpuarray.scipy.ndimage._windows import Window, padded

__all__ = ["vectorized_filter"]

_MODES = ("reflect", "constant", "nearest", "mirror", "wrap", "valid")
_MODES_ALIKE = ("grid-mirror", "grid-constant", "grid-wrap")


def _integers(value: Any, count: int, name: str) -> list[int]:
    values = on_host(value)
    if values.size and values.dtype.kind not in "iu":
        raise ValueError(f"{name} must hold integers, not {value!r}")
    if values.shape not in ((), (count,)):
        raise ValueError(f"{name} must be one integer, or one for each of {count} axes: {value!r}")
    found: list[int] = numpy.broadcast_to(values, count).tolist()
    return found


def _is_number(array: Any) -> bool:
    return array.size == 1 and array.dtype.kind in "biufc"


def _check_options(mode: str, cval: Any, origin: Any, batch_memory: Any) -> None:
    if mode not in _MODES + _MODES_ALIKE:
        raise ValueError(f"mode must be one of {', '.join(_MODES)}, not {mode!r}")
    if mode == "valid" and origin is not None and on_host(origin).any():
        raise ValueError("the mode 'valid' places every window itself: leave out origin")
    if cval is not None and not mode.endswith("constant"):
        raise ValueError(f"the mode {mode!r} has no constant: leave out cval")
    if cval is not None and not _is_number(host_or_device(cval)):
        raise ValueError(f"cval must be a number, not {cval!r}")
    if not isinstance(batch_memory, numbers.Real) or not float(batch_memory) > 0:
        raise ValueError(f"batch_memory must be a positive number of bytes, not {batch_memory!r}")


def _in_batches(
    apply: Callable[[ndarray], ndarray], view: ndarray, axis: int, step: int, output: ndarray | None
) -> ndarray:
    length = view.shape[axis]
    for start in range(0, length, step):
        batch = along(axis, slice(start, start + step))
        part = apply(view[batch])
        if output is None:
            output = ndarray(with_extent(part.shape, axis, length), part.dtype)
        output[batch] = part
    assert output is not None
    return output


def vectorized_filter(
    input: Any,
    function: Callable[..., Any],
    *,
    size: Any = None,
    footprint: Any = None,
    output: ndarray | None = None,
    mode: str = "reflect",
    cval: Any = None,
    origin: Any = None,
    axes: Any = None,
    batch_memory: float = 2**30,
) -> ndarray:
    """`function(windows, axis=...)` reduces a device array of windows over its last axes.

    It gets at most `batch_memory` bytes of them at a time. The mode "valid" takes only windows that
    lie inside the input. This waits for a footprint on the device.
    """
    input = as_input(input)
    if not callable(function):
        raise ValueError(f"function must be a callable, not {function!r}")
    if (size is None) == (footprint is None):
        raise ValueError("give the window either as a size or as a footprint")
    if not isinstance(output, ndarray | None):
        raise TypeError(f"output must be a device array or None, not {type(output).__name__}")
    _check_options(mode, cval, origin, batch_memory)
    axes = as_axes(axes, input.ndim)
    mask = None if footprint is None else on_host(footprint).astype(bool)
    sizes = _integers(size if mask is None else mask.shape, len(axes), "the window's size")
    if min(sizes, default=1) < 1:
        raise ValueError(f"the window's sizes must be positive, not {sizes}")
    origins = _integers(0 if origin is None else origin, len(axes), "origin")
    if not input.size:
        return input.copy() if output is None else output

    if mode != "valid":
        shape = spread(sizes, axes, input.ndim, 1)
        before = spread(map(as_origin, origins, sizes), axes, input.ndim, 0)
        window = Window(tuple(shape), tuple(before), as_mode(mode), 0.0)
        input = padded(input, window, 0 if cval is None else on_host(cval))
    if output is not None:
        input = apart(input, output)
    view = sliding_window_view(input, sizes, axes)
    taps = None if mask is None else tuple(map(to_array, numpy.nonzero(numpy.atleast_1d(mask))))

    def apply(windows: ndarray) -> ndarray:
        if taps is None:
            return plain(function(windows, axis=tuple(range(-len(axes), 0))))
        if not axes:
            return plain(function(windows[..., None][(..., *taps)], axis=()))
        return plain(function(windows[(..., *taps)], axis=-1))

    if view.ndim and batch_memory < view.nbytes:
        # Cut the axis that SciPy does, so that whatever memory is enough there is enough here.
        axis = next((d for d in range(input.ndim) if d not in axes), axes[0] if axes else 0)
        least = view.nbytes // view.shape[axis]
        if batch_memory < least:
            raise ValueError(
                f"batch_memory is {batch_memory}, but the windows at one index of axis {axis} "
                f"take {least} bytes"
            )
        return _in_batches(apply, view, axis, int(batch_memory // least), output)
    if output is None:
        return apply(view) if view.ndim else to_array(apply(view), copy=True)
    output[...] = apply(view)
    return output
