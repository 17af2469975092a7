"""What the tables of special functions share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.ufunc import ufunc
from gpuarray._routines.operands import plain
from gpuarray.scipy.special._definition import define

if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = [
    "COMPLEX_1",
    "COMPLEX_2",
    "REAL_1",
    "REAL_2",
    "REAL_3",
    "WITH_ORDER",
    "call_paired",
    "row",
    "table",
]

REAL_1 = "f->f d->d"
REAL_2 = "ff->f dd->d"
REAL_3 = "fff->f ddd->d"
COMPLEX_1 = f"{REAL_1} F->F D->D"
COMPLEX_2 = f"{REAL_2} FF->F DD->D"
WITH_ORDER = f"ld->d {REAL_2}"


def table(header: str, loops: str, cost: int) -> Callable[[str, str, str], ufunc]:
    """Defines ufuncs of one header, each from its name, expression and summary."""
    return lambda name, expression, summary: define(
        name, loops, expression, f"special/{header}.cuh", summary, cost
    )


def row(name: str, loops: str, header: str, summary: str, cost: int = 150) -> ufunc:
    """The ufunc of its namesake `special::name`, which is given complex64 as complex128."""
    inputs = "abc"[: loops.index("->")]
    arguments = ", ".join(f"special::promoted({x})" if "F" in loops else x for x in inputs)
    return table(header, loops, cost)(name, f"special::{name}({arguments})", summary)


_pair = table("mixed_arithmetic", "ff->F dd->D", 1)("pair", "c128{a, b}", "a + bi, exactly.")


def _kind(value: Any) -> Any:
    if type(value) in (int, float, complex):
        return type(value)
    return value.dtype if hasattr(value, "dtype") else plain(value).dtype


def call_paired(function: ufunc, arguments: tuple[Any, ...], at: int, **options: Any) -> Any:
    """For a function of more inputs than a ufunc takes: two reals from `at` go as one complex."""
    before, reals, after = arguments[:at], arguments[at : at + 2], arguments[at + 2 :]
    if set(map(type, reals)) <= {int, float}:  # it adapts to the arrays' precision, as they would
        return function(*before, complex(*reals), *after, **options)
    try:
        pair = _pair(*reals)
    except TypeError as error:
        raise TypeError(f"this function's parameters must be real numbers: {error}") from None
    if pair.dtype == "F":
        # That has rounded a Python number among the two, which is wrong if the loop is wider.
        kinds = (*map(_kind, (*before, pair, *after)), None)
        signature = options.get("signature") or (*[None] * function.nin, options.get("dtype"))
        loop = function.resolve_dtypes(kinds, signature=signature, casting=options.get("casting"))
        if loop[at] == "D":
            pair = _pair(*reals, dtype="D")
    return function(*before, pair, *after, **options)
