"""A base class for array-like objects that define `__array_ufunc__`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from gpuarray._core.ufunc import GENERALIZED_UFUNCS, UFUNCS

__all__ = ["NDArrayOperatorsMixin"]

_UNARY = {"neg": "negative", "pos": "positive", "abs": "absolute", "invert": "invert"}
_COMPARISONS = {
    "lt": "less",
    "le": "less_equal",
    "eq": "equal",
    "ne": "not_equal",
    "gt": "greater",
    "ge": "greater_equal",
}
_ARITHMETIC = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "matmul": "matmul",
    "truediv": "divide",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "divmod": "divmod",
    "pow": "power",
    "lshift": "left_shift",
    "rshift": "right_shift",
    "and": "bitwise_and",
    "xor": "bitwise_xor",
    "or": "bitwise_or",
}


class NDArrayOperatorsMixin:
    """Python's operators, each of which calls a ufunc and so the class's `__array_ufunc__`."""

    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]


def _method(ufunc: str, form: str) -> Callable[..., Any]:
    function = UFUNCS.get(ufunc) or GENERALIZED_UFUNCS[ufunc]

    def unary(self: Any) -> Any:
        return function(self)

    def in_place(self: Any, other: Any) -> Any:
        return function(self, other, out=(self,))

    def binary(self: Any, other: Any) -> Any:
        if getattr(other, "__array_ufunc__", True) is None:
            return NotImplemented
        return function(other, self) if form == "r" else function(self, other)

    return unary if form == "unary" else in_place if form == "i" else binary


def _define(operators: dict[str, str], form: str) -> None:
    for operator, ufunc in operators.items():
        method = _method(ufunc, form)
        method.__name__ = f"__{form if form in ('r', 'i') else ''}{operator}__"
        if method.__name__ != "__idivmod__":
            setattr(NDArrayOperatorsMixin, method.__name__, method)


_define(_UNARY, "unary")
_define(_COMPARISONS | _ARITHMETIC, "binary")
_define(_ARITHMETIC, "r")
_define(_ARITHMETIC, "i")
