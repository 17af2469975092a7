"""Lets a Python function of one window or line run on many at once."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.lib.mixins import NDArrayOperatorsMixin

from gpuarray._core.array import ndarray
from gpuarray._routines.operands import plain

__all__ = ["Batch", "batched"]

_METHODS = ("all", "any", "argmax", "argmin", "max", "mean", "min", "prod", "std", "sum", "var")
_REDUCTIONS = {
    *_METHODS,
    *("amax", "amin", "count_nonzero", "median", "ptp"),
    *(f"nan{name}" for name in ("max", "mean", "median", "min", "prod", "std", "sum", "var")),
}
_HOMES = ("builtins", "gpuarray")
_QUANTILES = {"nanpercentile", "nanquantile", "percentile", "quantile"}


def _refuse(what: str) -> NoReturn:
    raise TypeError(f"it uses {what}")


def _lifted(value: Any) -> Any:
    """An operand whose last axis is the batch's, or broadcasts against it."""
    if isinstance(value, Batch):
        return value.array
    return value if isinstance(value, int | float | numpy.generic) else plain(value)[..., None]


def _dot(a: Any, b: Any) -> Batch:
    if numpy.ndim(a) != 1 or numpy.shape(a) != numpy.shape(b):
        _refuse("a product that is not of two vectors of one length")
    return Batch((_lifted(a) * _lifted(b)).sum(axis=0))


def batched(function: Any) -> Any:
    """NumPy's reduction in place of gpuarray's or Python's, which would not ask a `Batch`."""
    name = getattr(function, "__name__", "")
    home = (getattr(function, "__module__", "") or "").partition(".")[0]
    return getattr(numpy, name) if name in _REDUCTIONS and home in _HOMES else function


def _reduce(function: Callable[..., Any], x: Batch, axis: Any = None, **options: Any) -> Batch:
    if not options.keys() <= {"ddof", "dtype", "method"} or not isinstance(x, Batch):
        _refuse(f"a reduction with {', '.join(options) or 'these arguments'}")
    if axis is None:
        x, axis = x.ravel(), 0
    axes = normalize_axis_tuple(axis, x.ndim)
    return Batch(function(x.array, axis=axes if axes[1:] else axes[0], **options))


class Batch(NDArrayOperatorsMixin):
    """Acts as one NumPy array, and holds many on the device along a hidden last axis.

    Whatever it cannot do for all of them at once raises TypeError.
    """

    def __init__(self, array: ndarray) -> None:
        self.array = array
        self.shape, self.ndim, self.dtype = array.shape[:-1], array.ndim - 1, array.dtype
        self.size = array.size // array.shape[-1]

    def __len__(self) -> int:
        return self.shape[0] if self.shape else _refuse("len of a number")

    def __iter__(self) -> Iterator[Batch]:
        return (self[n] for n in range(len(self)))

    def _key(self, key: Any) -> tuple[Any, ...]:
        parts = key if isinstance(key, tuple) else (key,)
        if any(isinstance(part, Batch) for part in parts):
            _refuse("an index that depends on the elements")
        return (*parts, slice(None))

    def __getitem__(self, key: Any) -> Batch:
        found = Batch(self.array[self._key(key)])
        return found if found.ndim else found.copy()  # NumPy's scalars are no views

    def __setitem__(self, key: Any, value: Any) -> None:
        self.array[self._key(key)] = _lifted(value)

    def reshape(self, *shape: Any) -> Batch:
        return Batch(self.array.reshape(*numpy.ravel(shape).tolist(), self.array.shape[-1]))

    def ravel(self) -> Batch:
        return self.reshape(-1)

    def copy(self) -> Batch:
        return Batch(self.array.copy())

    def __getattr__(self, name: str) -> Any:
        if name in _METHODS:
            return functools.partial(_reduce, getattr(numpy, name), self)
        if name.startswith("_"):
            raise AttributeError(name)
        _refuse(f"the attribute {name}")

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        (out,) = options.pop("out", (None,))[:1]
        if ufunc.__name__ == "matmul" and out is None and not options:
            return _dot(*inputs)
        if method != "__call__" or ufunc.signature or ufunc.nout > 1 or options:
            _refuse(f"{ufunc.__name__} in a way that is not elementwise")
        found = Batch(ufunc(*map(_lifted, inputs)))
        if out is None or numpy.shape(out) == ():  # `total += x` makes a new scalar
            return found
        if not isinstance(out, Batch):
            _refuse("another array to hold its elements")
        out[...] = found
        return out

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        name = function.__name__
        if name in ("shape", "ndim", "size") and len(args) == 1 and not options:
            return getattr(self, name)
        if name in _REDUCTIONS and len(args) in (1, 2):
            return _reduce(function, *args, **options)
        if name in _QUANTILES and len(args) == 1 and "q" in options:
            options = dict(options)
            args = (*args, options.pop("q"))
        if name in _QUANTILES and len(args) == 2 and numpy.isscalar(args[1]):
            return _reduce(functools.partial(function, q=args[1]), args[0], **options)
        if name == "dot" and len(args) == 2 and not options:
            return _dot(*args)
        if name == "clip" and len(args) == 3 and not options:
            x, low, high = args
            x = x if low is None else numpy.maximum(x, low)
            return (x if high is None else numpy.minimum(x, high)).copy()
        if name == "where" and len(args) == 3:
            return Batch(function(*map(_lifted, args)))
        if name == "sort" and len(args) == 1 and self.ndim == 1 and not options:
            return Batch(function(self.array, axis=0))
        _refuse(f"numpy.{name}")

    def _as_host_value(self, *args: Any, **options: Any) -> NoReturn:
        _refuse("an element's value on the host, such as in an `if`")

    __array__ = __bool__ = __float__ = __index__ = __int__ = _as_host_value
