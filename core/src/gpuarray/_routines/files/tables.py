"""Text with a row on each line."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.downloads import downloaded
from gpuarray._routines.files.contents import for_writing, parsed_as, uploaded
from gpuarray._routines.files.staging import staged
from gpuarray._routines.placement import placed

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import DTypeLike

__all__ = ["genfromtxt", "loadtxt", "savetxt"]


def _on_the_host(converters: Any) -> Any:
    """A converter that calls one of our functions returns a device scalar."""
    if isinstance(converters, dict):
        return {column: _on_the_host(each) for column, each in converters.items()}
    if not callable(converters) or isinstance(converters, type):
        return converters
    return lambda field: downloaded(converters(field))


def _read(reader: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    """Run NumPy's function of the same name on all the `arguments` of `reader`."""
    fname, like = arguments.pop("fname"), arguments.pop("like")
    if like is not None:
        return placed(reader, None, like, fname, **arguments)
    dtype, final = parsed_as(arguments.pop("dtype"))
    converters = _on_the_host(arguments.pop("converters"))
    name = reader.__name__
    found = getattr(numpy, name)(fname, dtype, converters=converters, **downloaded(arguments))
    if isinstance(found, list):  # the fields of records, unpacked
        return [uploaded(column, name) for column in found]
    return uploaded(found, name, final)


def loadtxt(
    fname: Any,
    dtype: DTypeLike | None = float,
    comments: Any = "#",
    delimiter: str | bytes | None = None,
    converters: Any = None,
    skiprows: int = 0,
    usecols: Any = None,
    unpack: bool = False,
    ndmin: int = 0,
    encoding: str | None = None,
    max_rows: int | None = None,
    *,
    quotechar: str | None = None,
    like: Any = None,
) -> Any:
    """A table of numbers with no gaps, from a path, a file or lines. NumPy parses it on the host.

    A structured dtype needs `unpack`, and gives a list with an array for each field.
    """
    return _read(loadtxt, dict(locals()))


def genfromtxt(
    fname: Any,
    dtype: DTypeLike | None = float,
    comments: str | None = "#",
    delimiter: Any = None,
    skip_header: int = 0,
    skip_footer: int = 0,
    converters: Any = None,
    missing_values: Any = None,
    filling_values: Any = None,
    usecols: Any = None,
    names: Any = None,
    excludelist: Any = None,
    deletechars: str = " !#$%&'()*+,-./:;<=>?@[\\]^{|}~",
    replace_space: str = "_",
    autostrip: bool = False,
    case_sensitive: bool | str = True,
    defaultfmt: str = "f%i",
    unpack: bool | None = None,
    usemask: bool = False,
    loose: bool = True,
    invalid_raise: bool = True,
    max_rows: int | None = None,
    encoding: str | None = None,
    *,
    ndmin: int = 0,
    like: Any = None,
) -> Any:
    """Like `loadtxt`, but fields that are missing or unreadable are filled in, by default with NaN.

    Named columns and mixed dtypes need `unpack`. There are no masked arrays, so no `usemask`.
    """
    if usemask:
        raise TypeError(
            "usemask=True needs a masked array, which a device cannot hold: "
            "mark the gaps through filling_values, or use numpy.genfromtxt"
        )
    return _read(genfromtxt, dict(locals()))


def savetxt(
    fname: Any,
    X: Any,
    fmt: Any = "%.18e",
    delimiter: str = " ",
    newline: str = "\n",
    header: str = "",
    footer: str = "",
    comments: str = "# ",
    encoding: str | None = None,
) -> None:
    """Write an array of one or two axes as text, compressed if the path says so. Waits."""
    host = for_writing(X, "savetxt")
    with staged(fname) as target:
        numpy.savetxt(target, host, fmt, delimiter, newline, header, footer, comments, encoding)
