"""Gives the functions that are made from a table their public names."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["Transform", "named"]


class Transform(Protocol):
    """A public function of an array and SciPy's further arguments."""

    def __call__(self, x: Any, *args: Any, **options: Any) -> ndarray: ...


def named(function: Transform, name: str, doc: str) -> Transform:
    """`function`, as `help` and `pickle` should find it."""
    fields = {"name": name, "qualname": name, "module": "gpuarray.scipy.fft", "doc": doc}
    for field, value in fields.items():
        setattr(function, f"__{field}__", value)
    return function
