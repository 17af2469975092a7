"""Blocks and functions that a profiler shows as ranges, or that it alone collects."""

from __future__ import annotations

import contextlib
import functools
from typing import TYPE_CHECKING, ParamSpec, Self, TypeVar

from gpuarray._runtime.device import Device
from gpuarray.cuda import nvtx, profiler
from gpuarray.profiler._timings import name_of

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

__all__ = ["profile", "time_range"]

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


class time_range:
    """A named range on a profiler's timeline, around a `with` block or each call of a function.

    A decorator's `message` is the function's name by default. `color_id` picks one of 7 colours,
    or `argb_color` gives one as 0xAARRGGBB. Deferred work is launched at both ends, and with
    `sync` the current device is waited for there too. One object may be nested and shared.
    """

    __module__ = "gpuarray.profiler"

    def __init__(
        self,
        message: str | None = None,
        color_id: int | None = None,
        argb_color: int | None = None,
        sync: bool = False,
    ) -> None:
        if not (message is None or isinstance(message, str)):
            advice = ". As a decorator, write @time_range()" if callable(message) else ""
            raise TypeError(f"message must be a str, not {type(message).__name__}{advice}")
        if color_id is not None and argb_color is not None:
            raise ValueError(f"Give one of {color_id=} and {argb_color=}, not both")
        self.message = message
        """The range's name, or None for that of the function that it decorates."""
        self.color_id = -1 if color_id is None else color_id
        """The number of its colour, or -1 if it has none."""
        self.argb_color = argb_color
        """Its colour as 0xAARRGGBB, or None."""
        self.sync = sync
        """Whether it waits for the device at both ends."""

    def __enter__(self) -> Self:
        if self.message is None:
            raise ValueError('A range around a block needs a message: `with time_range("name"):`')
        self._open(self.message)
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            if self.sync:
                Device().synchronize()
        finally:
            nvtx.RangePop()

    def __call__(self, func: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
        if not callable(func):
            raise TypeError(f"time_range decorates a function, not {type(func).__name__}")
        message = name_of(func) if self.message is None else self.message

        @functools.wraps(func)
        def in_range(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
            self._open(message)
            try:
                return func(*args, **kwargs)
            finally:
                self.__exit__()

        return in_range

    def _open(self, message: str) -> None:
        if self.sync:
            Device().synchronize()
        if self.argb_color is None:
            nvtx.RangePush(message, self.color_id)
        else:
            nvtx.RangePushC(message, self.argb_color)


@contextlib.contextmanager
def profile() -> Iterator[None]:
    """Have an attached profiler collect the current device's work during a `with` block.

    Deferred work is launched at both ends. It does not wait for the device.
    """
    device = Device()
    profiler.start()
    try:
        yield
    finally:
        with device:
            profiler.stop()
