"""Arrays as text. Each function waits, and downloads only the elements that it shows."""

from __future__ import annotations

from typing import Any

import numpy

from gpuarray._core import printing
from gpuarray._core.array import ndarray

__all__ = ["array2string", "array_repr", "array_str"]


def array2string(
    a: Any,
    max_line_width: int | None = None,
    precision: int | None = None,
    suppress_small: bool | None = None,
    separator: str = " ",
    prefix: str = "",
    *,
    formatter: Any = None,
    threshold: int | None = None,
    edgeitems: int | None = None,
    sign: str | None = None,
    floatmode: str | None = None,
    suffix: str = "",
    legacy: Any = None,
) -> str:
    """The elements in brackets. An option that is None comes from `get_printoptions`. Waits."""
    options: dict[str, Any] = {
        "max_line_width": max_line_width,
        "precision": precision,
        "suppress_small": suppress_small,
        "separator": separator,
        "prefix": prefix,
        "formatter": formatter,
        "threshold": threshold,
        "edgeitems": edgeitems,
        "sign": sign,
        "floatmode": floatmode,
        "suffix": suffix,
        "legacy": legacy,
    }
    if isinstance(a, ndarray):
        return printing.array2string(a, options)
    return numpy.array2string(a, **options)


def array_repr(
    arr: Any,
    max_line_width: int | None = None,
    precision: int | None = None,
    suppress_small: bool | None = None,
) -> str:
    """`repr(arr)`, under these print options. Waits."""
    show = printing.array_repr if isinstance(arr, ndarray) else numpy.array_repr
    return show(arr, max_line_width, precision, suppress_small)


def array_str(
    a: Any,
    max_line_width: int | None = None,
    precision: int | None = None,
    suppress_small: bool | None = None,
) -> str:
    """`str(a)`, under these print options. Waits."""
    show = printing.array_str if isinstance(a, ndarray) else numpy.array_str
    return show(a, max_line_width, precision, suppress_small)
