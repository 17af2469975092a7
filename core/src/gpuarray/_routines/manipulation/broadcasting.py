"""The class `broadcast`."""

from __future__ import annotations

import inspect
import math
from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._routines.operands import plain
from gpuarray._routines.shaping import broadcast_arrays

__all__ = ["broadcast"]


class broadcast:
    """The common shape of some arrays, and an iterator over tuples of their elements.

    The elements are device scalars, so nothing waits.
    """

    __module__ = "gpuarray"
    __signature__ = inspect.signature(lambda *arrays: None)

    def __init__(self, *arrays: Any, **refused: Any) -> None:
        if refused:
            raise ValueError(f"broadcast takes no keyword arguments, but got {list(refused)}")
        self._arrays: list[ndarray] = []
        for each in arrays:
            self._arrays += each._arrays if isinstance(each, broadcast) else [plain(each)]
        self._shape = tuple(numpy.broadcast_shapes(*(a.shape for a in self._arrays)))
        self._index = 0
        self._iters: tuple[Any, ...] | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        """The common shape."""
        return self._shape

    @property
    def size(self) -> int:
        """The number of elements in that shape."""
        return math.prod(self._shape)

    @property
    def ndim(self) -> int:
        """The number of axes in that shape."""
        return len(self._shape)

    nd = ndim

    @property
    def numiter(self) -> int:
        """The number of arrays."""
        return len(self._arrays)

    @property
    def index(self) -> int:
        """How many tuples it has given."""
        return self._index

    @property
    def iters(self) -> tuple[Any, ...]:
        """The flat iterator of each array under the common shape."""
        if self._iters is None:
            self._iters = tuple(a.flat for a in broadcast_arrays(*self._arrays))
        return self._iters

    def reset(self, /) -> None:
        """Start again from the first element."""
        self._index, self._iters = 0, None

    def __iter__(self) -> broadcast:
        return self

    def __next__(self) -> tuple[ndarray, ...]:
        if self._index == self.size:
            raise StopIteration
        self._index += 1
        return tuple([next(each) for each in self.iters])
