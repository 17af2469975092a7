"""Elements one after another, as bytes or as text, with no header."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.files.contents import parsed_as, uploaded
from gpuarray._routines.files.staging import staged
from gpuarray._routines.placement import placed

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from gpuarray._core.array import ndarray

__all__ = ["fromfile", "fromstring", "tofile"]


def fromfile(
    file: Any,
    dtype: DTypeLike | None = float,
    count: int = -1,
    sep: str = "",
    offset: int = 0,
    *,
    like: Any = None,
) -> ndarray:
    """`count` elements (default all): bytes from `offset` on, or text if `sep` is given."""
    if like is not None:
        return placed(fromfile, None, like, file, dtype, count, sep, offset)
    read, final = parsed_as(dtype) if sep else (dtype, None)
    return uploaded(numpy.fromfile(file, read, count, sep, offset), "fromfile", final)


def fromstring(
    string: str | bytes,
    dtype: DTypeLike | None = float,
    count: int = -1,
    sep: str = "",
    *,
    like: Any = None,
) -> ndarray:
    """`count` numbers (default all) from text in which `sep` separates them."""
    if like is not None:
        return placed(fromstring, None, like, string, dtype, count, sep=sep)
    if sep == "":
        raise ValueError("fromstring parses text, so it needs sep: use frombuffer for raw bytes")
    read, final = parsed_as(dtype)
    return uploaded(numpy.fromstring(string, read, count, sep=sep), "fromstring", final)


def tofile(a: ndarray, fid: Any, sep: str = "", format: str = "%s") -> None:
    """Write the elements in C order: their bytes, or text if `sep` is given. Waits."""
    host = a.get()
    if sep == "":
        host.tofile(fid, sep, format)
        return
    with staged(fid) as target:
        host.tofile(target, sep, format)
