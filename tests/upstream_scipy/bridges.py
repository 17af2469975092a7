"""Calls one of our functions with SciPy's and NumPy's objects, and hands such objects back."""

import functools
import importlib
import types

import numpy
import scipy.sparse
import scipy.sparse.linalg

import gpuarray
from upstream.evidence import SEEN
from upstream.namespace import DTYPE_CODES
from upstream.transfers import download

# These run their `function` on the device, so they must get it as it is.
_COMPILE_A_CALLBACK = ("generic_filter", "generic_filter1d")


def _is_our_sparse(value):
    return type(value).__module__.startswith("gpuarray.scipy.sparse") and hasattr(value, "nnz")


class _Crossing:
    """One call. Each array has one twin, so aliases stay aliases, and writes are carried back."""

    def __init__(self, wraps_callbacks=True):
        self.twins, self.wraps_callbacks = [], wraps_callbacks

    def _twin(self, value, side, make):
        for pair in self.twins:
            if pair[side] is value:
                return pair[1 - side]
        twin = make(value)
        self.twins.append((twin, value) if side else (value, twin))
        return twin

    def _contents(self, value, move):
        if type(value) in (list, tuple):
            return type(value)(map(move, value))
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return type(value)(*map(move, value))
        return {k: move(v) for k, v in value.items()} if type(value) is dict else value

    def up(self, value):
        if type(value) is numpy.ndarray and value.dtype.char in DTYPE_CODES:
            return self._twin(value, 0, _uploaded) if value.dtype.isnative else value
        if scipy.sparse.issparse(value) and value.format in ("csr", "csc", "coo", "dia"):
            sparse = importlib.import_module("gpuarray.scipy.sparse")
            return getattr(sparse, type(value).__name__)(value) if value.ndim == 2 else value
        if isinstance(value, scipy.sparse.linalg.LinearOperator):
            linalg = importlib.import_module("gpuarray.scipy.sparse.linalg")
            products = ("matvec", "rmatvec", "matmat", "rmatmat")
            methods = {name: _on_the_host(getattr(value, name)) for name in products}
            return linalg.LinearOperator(value.shape, dtype=value.dtype, **methods)
        if type(value) is Bridge:
            return value.ours
        is_callback = isinstance(value, (types.FunctionType, types.MethodType, functools.partial))
        if is_callback and self.wraps_callbacks:
            return _on_the_host(value)
        return self._contents(value, self.up)

    def down(self, value):
        if isinstance(value, gpuarray.ndarray):
            return download(value) if gpuarray.isscalar(value) else self._twin(value, 1, download)
        if isinstance(value, types.FunctionType) and value.__qualname__.startswith("factorized."):
            return Bridge(value, value)
        if type(value) is numpy.ndarray and value.dtype == object and value.ndim:
            return numpy.frompyfunc(self.down, 1, 1)(value)
        return value.get() if _is_our_sparse(value) else self._contents(value, self.down)

    def carry_to_the_host(self):
        # All are compared first, or the twin of an overlapping view would undo a write.
        pairs = [(host, device.get()) for host, device in self.twins]
        for host, now in [(host, now) for host, now in pairs if now.tobytes() != host.tobytes()]:
            host[...] = now

    def carry_to_the_device(self):
        for host, device in self.twins:
            if device.get().tobytes() != host.tobytes():
                device[...] = host


def _uploaded(host):
    device = gpuarray.array(host)
    device.flags.writeable = host.flags.writeable
    return device


def _on_the_host(function):
    @functools.wraps(function, updated=())
    def call(*args, **options):
        crossing = _Crossing()
        result = function(*crossing.down(args), **crossing.down(options))
        crossing.carry_to_the_device()
        return crossing.up(result)

    return call


class Bridge:
    """Stands for `theirs` in a test, also as a key and to `isinstance`, but runs `ours`."""

    def __init__(self, theirs, ours):
        self.theirs, self.ours = theirs, ours

    @property
    def __class__(self):
        return type(self.theirs)

    def __getattr__(self, name):
        return getattr(self.theirs if name.startswith("_") else self.ours, name)

    def __hash__(self):
        return hash(self.theirs)

    def __eq__(self, other):
        return self.theirs is (other.theirs if type(other) is Bridge else other)

    def __repr__(self):
        return self.theirs.__name__

    def __call__(self, *args, **options):
        SEEN.used_gpuarray = True
        crossing = _Crossing(self.theirs.__name__ not in _COMPILE_A_CALLBACK)
        try:
            result = self.ours(*crossing.up(args), **crossing.up(options))
        except Exception as error:
            vars(error).update(crossing.down(vars(error)))
            raise
        finally:
            crossing.carry_to_the_host()
        return crossing.down(result)
