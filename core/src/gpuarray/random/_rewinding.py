"""Puts a generator back where it was if a draw of several steps runs out of memory."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from gpuarray.random._bit_generators import Philox

__all__ = ["drawn_whole", "rewinding"]

_Owner = TypeVar("_Owner")
_Result = TypeVar("_Result")
_Arguments = ParamSpec("_Arguments")


def drawn_whole(bits: Philox, steps: Callable[[], _Result]) -> _Result:
    """The result of `steps()`. After a `MemoryError`, a second try gives the same values."""
    with bits.lock:  # or the counters that another thread took meanwhile would be used twice
        counter = bits._counter
        try:
            return steps()
        except MemoryError:
            bits._counter = counter
            raise


def rewinding(
    method: Callable[Concatenate[_Owner, _Arguments], _Result],
) -> Callable[Concatenate[_Owner, _Arguments], _Result]:
    """`drawn_whole` for a generator's method, which it needs if it allocates after a draw."""

    @functools.wraps(method)
    def draw(self: Any, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        return drawn_whole(self._bit_generator, lambda: method(self, *args, **kwargs))

    return draw
