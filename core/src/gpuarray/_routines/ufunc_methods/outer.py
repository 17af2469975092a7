"""`outer`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.construction import as_operand

if TYPE_CHECKING:
    from gpuarray._core.ufunc import ufunc

__all__ = ["outer"]


def outer(function: ufunc, A: Any, B: Any, /, **options: Any) -> Any:
    """`function` of each element of `A` with each of `B`. It takes the options of a call."""
    if function.nin != 2:
        raise ValueError(f"outer needs a binary ufunc, but {function.__name__} is not one")
    a, b = as_operand(A), as_operand(B)
    return function(a.reshape(a.shape + (1,) * b.ndim), b, **options)
