"""`ndarray.byteswap`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gpuarray._core.construction import allocate_like, stands_for_scalar
from gpuarray._core.subclassing import inherit, plain_view

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["byteswap"]


def _bytes_of_parts(a: ndarray) -> list[ndarray]:
    """Views with one more axis, along the bytes of each real number."""
    parts = (a.real, a.imag) if a.dtype.kind == "c" else (a,)
    return [part.squeeze()[..., None].view("u1") for part in parts]


def byteswap(a: ndarray, inplace: bool) -> ndarray:
    """The elements with their bytes reversed, in `a` itself or in a copy."""
    if inplace and not a.flags.writeable:
        raise ValueError("cannot swap the bytes of a scalar or a read-only array in place")
    source = plain_view(a)
    target = source if inplace else allocate_like(source, None, "A", None)
    for old, new in zip(_bytes_of_parts(source), _bytes_of_parts(target), strict=True):
        new[...] = old[..., ::-1]
    if inplace:
        return a
    return target[()] if stands_for_scalar(a) else inherit(target, a)
