"""The same elements under other axes. None of these waits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.views import broadcast_view

__all__ = ["broadcast_to", "imag", "ravel", "real", "reshape", "squeeze", "swapaxes", "transpose"]


def reshape(
    a: Any, /, shape: int | Sequence[int], order: str = "C", *, copy: bool | None = None
) -> ndarray:
    """`a` under another shape, of which one extent may be -1: a view if the strides allow it."""
    return as_operand(a).reshape(shape, order=order, copy=copy)


def ravel(a: Any, order: str = "C") -> ndarray:
    """The elements of `a` along one contiguous axis: a view if they already lie that way."""
    return as_operand(a).ravel(order)


def transpose(a: Any, axes: Sequence[int] | None = None) -> ndarray:
    """A view with the axes in this order, or reversed."""
    return as_operand(a).transpose(axes)


def swapaxes(a: Any, axis1: int, axis2: int) -> ndarray:
    """A view with two axes exchanged."""
    return as_operand(a).swapaxes(axis1, axis2)


def squeeze(a: Any, axis: int | tuple[int, ...] | None = None) -> ndarray:
    """A view without the given axes of extent 1, or without all of them."""
    return as_operand(a).squeeze(axis)


def broadcast_to(array: Any, shape: int | Sequence[int]) -> ndarray:
    """A read-only view that repeats `array` to fill `shape`."""
    return broadcast_view(as_operand(array), shape)


def real(val: Any) -> ndarray:
    """A view of the real parts."""
    return as_operand(val).real


def imag(val: Any) -> ndarray:
    """A view of the imaginary parts: read-only zeros if `val` is real."""
    return as_operand(val).imag
