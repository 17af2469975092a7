"""What the tables of special functions share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.ufunc import ufunc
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
    "paired",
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


def paired(first: Any, second: Any) -> Any:
    """Two real arguments as one complex one, for a function of more inputs than a ufunc takes."""
    if {type(first), type(second)} <= {int, float}:
        return complex(first, second)  # which adapts to the arrays' precision, as they would
    try:
        return _pair(first, second)
    except TypeError as error:
        raise TypeError(f"this function's parameters must be real numbers: {error}") from None
