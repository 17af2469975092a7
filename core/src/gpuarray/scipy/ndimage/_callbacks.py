"""Filters that run a user's function on the device, for each window or each line."""

from __future__ import annotations

import functools
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._routines.creation import zeros
from gpuarray._routines.ranges import arange
from gpuarray._transpiler.errors import REPORTED
from gpuarray._user_kernels.elementwise import ElementwiseKernel
from gpuarray._user_kernels.raw_kernel import RawKernel
from gpuarray._user_kernels.reduction import ReductionKernel
from gpuarray.jit import grid, rawkernel
from gpuarray.scipy.ndimage._arguments import as_axes, as_input, as_output, deliver, packed
from gpuarray.scipy.ndimage._batches import Batch, batched
from gpuarray.scipy.ndimage._steps import FLOAT64, numeric_dtype
from gpuarray.scipy.ndimage._user_code import line_kernel, window_kernel
from gpuarray.scipy.ndimage._windows import (
    as_footprint,
    element_strides,
    padded,
    place_window,
    warn_of_size,
)

__all__ = ["generic_filter", "generic_filter1d"]

_BATCH_ELEMENTS = 1 << 25
_THREADS = 128
_GATHER = ElementwiseKernel("raw T x, int64 a, int64 b", "T y", "y = x[a + b]", "gather_windows")


class _Function:
    """A Python function, which runs on a `Batch` if it can and is compiled if not."""

    def __init__(
        self, function: Any, arguments: Sequence[Any], keywords: Mapping[str, Any] | None
    ) -> None:
        if not callable(function):
            raise ValueError(f"the function must be a callable or a kernel, not {function!r}")
        self.function, self.arguments = batched(function), tuple(arguments)
        self.keywords = dict(keywords or {})

    def __call__(self, *arrays: ndarray) -> Any:
        return self.function(*map(Batch, arrays), *self.arguments, **self.keywords)

    def compiled(self, returns: bool, obstacle: Exception) -> Callable[[ndarray, ndarray], None]:
        """Runs it on each column of a first array, into that element or column of a second."""
        if isinstance(self.function, FunctionType):
            # Arguments that it does not take are the caller's mistake, which compiling would hide.
            arrays = [None] * (1 if returns else 2)
            inspect.signature(self.function).bind(*arrays, *self.arguments, **self.keywords)
        # The transpiler cannot unpack a dict into a call.
        function, arguments = functools.partial(self.function, **self.keywords), self.arguments

        def each_window(windows: Any, results: Any) -> None:
            n = grid(1)
            if n < windows.shape[1]:
                results[n] = function(windows[:, n], *arguments)

        def each_line(lines: Any, results: Any) -> None:
            n = grid(1)
            if n < lines.shape[1]:
                function(lines[:, n], results[:, n], *arguments)

        kernel = rawkernel(mode="numpy")(each_window if returns else each_line)

        def launch(columns: ndarray, results: ndarray) -> None:
            try:
                kernel((-(-columns.shape[1] // _THREADS),), (_THREADS,), (columns, results))
            except REPORTED as error:
                raise TypeError(
                    f"the function cannot run on the device. It cannot take many arrays at once "
                    f"({obstacle}), and gpuarray.jit cannot compile it: {error}"
                ) from None

        return launch


def _refuse_extras(arguments: Sequence[Any], keywords: Mapping[str, Any] | None) -> None:
    if len(arguments) or keywords:
        raise NotImplementedError("a kernel takes no extra arguments: write them into its code")


def _by_batches(function: _Function, gather: Callable[[slice], ndarray], results: ndarray) -> None:
    count, compiled = gather(slice(0)).shape[0], None
    step = max(1, _BATCH_ELEMENTS // max(count, 1))
    for start in range(0, results.size, step):
        part = slice(start, start + step)
        if compiled is None:
            try:
                found = function(gather(part))
            except TypeError as obstacle:
                compiled = function.compiled(True, obstacle)
            else:
                if found is None or math.prod(numpy.shape(found)) != 1:
                    raise TypeError("the function must return one number for each window")
                results[part] = found.array.ravel() if isinstance(found, Batch) else found
                continue
        compiled(gather(part), results[part])


def generic_filter(
    input: Any,
    function: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    extra_arguments: Sequence[Any] = (),
    extra_keywords: Mapping[str, Any] | None = None,
    *,
    axes: Any = None,
) -> ndarray:
    """`function` of the elements of each window, which it gets as float64 in C order.

    It is a Python function without side effects, a ReductionKernel, or a RawKernel that takes
    `(const double* window, int size, double* result)`. This waits for a footprint on the device.
    """
    warn_of_size(size, footprint)
    input = as_input(input, real=True)
    axes = as_axes(axes, input.ndim)
    footprint = as_footprint(size, footprint, len(axes))
    window = place_window(footprint.shape, axes, input.ndim, origin, mode, cval)
    result = as_output(output, input)
    is_kernel = isinstance(function, RawKernel | ReductionKernel)
    if is_kernel:
        _refuse_extras(extra_arguments, extra_keywords)
    else:
        function = _Function(function, extra_arguments, extra_keywords)
    if not input.size:
        return result
    whole = padded(packed(input, FLOAT64), window, window.cval)
    strides = numpy.array(element_strides(whole.shape), numpy.int64)
    taps = to_array(numpy.argwhere(footprint.reshape(window.shape)) @ strides)
    corners = arange(whole.size).reshape(whole.shape)[(..., *map(slice, input.shape))].ravel()
    stored = numeric_dtype(result.dtype)
    if is_kernel:
        if not taps.size:
            raise ValueError("the footprint has no element that is true: it needs at least one")
        kernel = window_kernel(function, taps.size, numeric_dtype(input.dtype), stored)
        results = kernel(whole.ravel(), taps, corners)
    else:
        results = ndarray(input.size, FLOAT64)
        gather = functools.partial(_GATHER, whole.ravel(), taps[:, None])
        _by_batches(function, lambda part: gather(corners[part]), results)
    return deliver(packed(results, stored).reshape(input.shape), result)


def generic_filter1d(
    input: Any,
    function: Any,
    filter_size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
    extra_arguments: Sequence[Any] = (),
    extra_keywords: Mapping[str, Any] | None = None,
) -> ndarray:
    """`function(line, results)` fills each line of results from the padded line, both float64.

    It is a Python function without other side effects, or a RawKernel that takes
    `(const double* line, ptrdiff_t size, double* results, ptrdiff_t results_size)`.
    """
    input = as_input(input, real=True)
    result, axis = as_output(output, input), normalize_axis_index(axis, input.ndim)
    if filter_size < 1:
        raise RuntimeError(f"the size of a filter must be at least 1, not {filter_size}")
    is_kernel = isinstance(function, RawKernel)
    along = int(is_kernel)  # a kernel takes rows, and a batch columns
    window = place_window((filter_size,), (along,), 2, origin, mode, cval)
    if isinstance(function, ReductionKernel):
        raise TypeError("a ReductionKernel gives one value, not a line: pass a RawKernel")
    if is_kernel:
        _refuse_extras(extra_arguments, extra_keywords)
    else:
        function = _Function(function, extra_arguments, extra_keywords)
    if not input.size:
        return result
    turned, length = input.swapaxes(axis, -along), input.shape[axis]
    lines = packed(turned, FLOAT64).reshape((-1, length) if is_kernel else (length, -1))
    whole, results = padded(lines, window, window.cval), zeros(lines.shape)
    if is_kernel:
        line_kernel(function)(whole, whole.shape[1], length, results, size=len(lines))
    else:
        try:
            function(whole, results)
        except TypeError as obstacle:
            whole, results = padded(lines, window, window.cval), zeros(lines.shape)
            function.compiled(False, obstacle)(whole, results)
    results = packed(results, numeric_dtype(result.dtype))
    return deliver(results.reshape(turned.shape).swapaxes(axis, -along), result)
