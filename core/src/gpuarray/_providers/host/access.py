"""How the host's libraries are reached, and how they reach an array."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._backends.interface import LibraryUnavailable
from gpuarray._core.foreign import bytes_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gpuarray._core.array import ndarray

__all__ = ["scipy_module", "view"]


def view(array: ndarray, write: bool = False, in_order: bool = False) -> NDArray[Any]:
    """The array's memory as a NumPy array, which is good only while `array` lives.

    `in_order` promises that it is used only through `call_in_order`, which a graph can replay.
    """
    if array.size == 0:
        return numpy.empty(array.shape, array.dtype)
    reaches = [(extent - 1) * step for extent, step in zip(array.shape, array.strides, strict=True)]
    before = -sum(reach for reach in reaches if reach < 0)
    memory = bytes_of(array, write, before, sum(map(abs, reaches)) + array.itemsize, in_order)
    return numpy.ndarray(array.shape, array.dtype, memory, before, array.strides)


def scipy_module(name: str) -> Any:
    """A module of SciPy, such as `linalg.lapack`. Nothing that NumPy has may need this."""
    try:
        return importlib.import_module(f"scipy.{name}")
    except ImportError as error:
        from gpuarray._machine.installer import find_installer

        raise LibraryUnavailable(
            f"The CPU back end needs SciPy for this ({error}). "
            f"Run `{find_installer().install('scipy')}`."
        ) from error
