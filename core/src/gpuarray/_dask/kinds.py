"""The classes that can be chunks, and the dense arrays that a sparse chunk is made of."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

from gpuarray._core.array import ndarray

if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = ["arrays_of", "register_lazily"]


def _register(dispatch: Any, function: Callable[..., Any]) -> None:
    from gpuarray.scipy import sparse  # noqa: F401 (before its parts, as threads need)
    from gpuarray.scipy.sparse._base import Sparse

    dispatch.register((ndarray, Sparse), function)


def register_lazily(dispatch: Any, function: Callable[..., Any]) -> None:
    """Register for dense and sparse chunks, once the dispatcher meets a class of this package."""
    dispatch.register_lazy("gpuarray", functools.partial(_register, dispatch, function))


def arrays_of(chunk: Any) -> list[ndarray]:
    """A dense chunk itself, or the stored arrays of a sparse one. It checks nothing."""
    if isinstance(chunk, ndarray):
        return [chunk]
    fields = [vars(chunk)[name] for name in chunk._fields]
    members = [x for field in fields for x in (field if isinstance(field, tuple) else (field,))]
    return [x for x in members if isinstance(x, ndarray)]
