"""What Dask loads for `array.backend: gpuarray`, through the entry point in pyproject.toml."""

from __future__ import annotations

import functools
import sys
from typing import Any

import numpy
from dask.array.backends import ArrayBackendEntrypoint
from dask.utils import Dispatch

from gpuarray import random
from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._dask import creation
from gpuarray.scipy import sparse  # noqa: F401 (before its parts, as threads need)
from gpuarray.scipy.sparse._base import Sparse, class_for

__all__ = ["Backend"]


def _upload(chunk: Any) -> Any:
    """A chunk of another library as ours. A sparse one keeps its format, if we have that."""
    if isinstance(chunk, (ndarray, Sparse)):
        return chunk
    if isinstance(chunk, numpy.ma.MaskedArray):
        raise TypeError(
            "gpuarray has no masked arrays, and the mask would be lost: call dask.array.ma.filled"
        )
    host_sparse = sys.modules.get("scipy.sparse")
    if host_sparse is not None and host_sparse.issparse(chunk):
        if chunk.format not in ("csr", "csc", "coo", "dia"):
            chunk = chunk.tocsr()
        return class_for(chunk.format, isinstance(chunk, host_sparse.sparray))(chunk)
    return to_array(chunk)


_to_gpuarray = Dispatch("to_gpuarray")
_to_gpuarray.register(object, _upload)


class Backend(ArrayBackendEntrypoint):  # type: ignore[misc]
    """Makes Dask arrays whose chunks are ours."""

    RandomState = random.RandomState
    default_bit_generator = random.Philox

    arange = staticmethod(creation.arange)
    empty = staticmethod(functools.partial(creation.constant, "empty"))
    full = staticmethod(functools.partial(creation.constant, "full"))
    ones = staticmethod(functools.partial(creation.constant, "ones"))
    zeros = staticmethod(functools.partial(creation.constant, "zeros"))

    @classmethod
    def to_backend_dispatch(cls) -> Any:
        return _to_gpuarray

    @classmethod
    def to_backend(cls, data: Any, **options: Any) -> Any:
        if isinstance(data._meta, (ndarray, Sparse)):
            return data
        # With the model given, what cannot be converted raises here and not in a task.
        return data.map_blocks(_to_gpuarray, **{"meta": _upload(data._meta), **options})
