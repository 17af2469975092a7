"""The `device` and `like` parameters of the functions that create arrays.

Such a function starts with:

    if device is not None or like is not None:
        return placed(eye, device, like, N, M, k, dtype, order)
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.devices import DeviceLike, as_device

if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = ["DeviceLike", "placed"]

Result = TypeVar("Result")


def placed(
    function: Callable[..., Result],
    device: DeviceLike | None,
    like: Any,
    /,
    *args: Any,
    **kwargs: Any,
) -> Result:
    """`function(*args, **kwargs)` on `device`, or else on the device of `like`.

    If `like` has an `__array_function__` other than ours, that creates the array instead.
    """
    if like is not None:
        override = getattr(type(like), "__array_function__", None)
        if override is None:
            raise TypeError(
                f"like must be an array with __array_function__, not a {type(like).__name__}"
            )
        if override is not ndarray.__array_function__:
            if device is not None:
                kwargs["device"] = device
            model = getattr(numpy, function.__name__)
            result: Result = override(like, model, (type(like),), args, kwargs)
            if result is NotImplemented:
                raise TypeError(f"{type(like).__name__} does not implement {function.__name__}")
            return result
        if device is None:
            device = like.device
    with as_device(device):
        return function(*args, **kwargs)
