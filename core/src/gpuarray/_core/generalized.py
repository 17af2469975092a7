"""The ufuncs with core axes, all of which are products: their table, and their loops."""

from __future__ import annotations

from inspect import Parameter, Signature
from typing import Any, NamedTuple

import numpy

from gpuarray._core.element import supported_dtype

__all__ = ["PRODUCTS", "Product", "call_signature", "docstring", "loops", "resolve_dtypes"]


class Product(NamedTuple):
    """A sum over one axis of each operand. Any axes before the core ones broadcast."""

    signature: str
    rows: bool | None
    """Whether the first operand has a second core axis. None means if it has two axes or more."""
    columns: bool | None
    """The same for the second operand."""
    conjugates: bool
    """Whether the first operand is conjugated."""
    summary: str


PRODUCTS = {
    "matmul": Product(
        "(n?,k),(k,m?)->(n?,m?)",
        *(None, None, False),
        "The matrix product `x1 @ x2`. An operand with one axis is a vector.",
    ),
    "vecdot": Product(
        "(n),(n)->()", False, False, True, "The sum of `conj(x1) * x2` along the last axis."
    ),
    "matvec": Product(
        "(m,n),(n)->(m)", True, False, False, "Each matrix of `x1` times its vector of `x2`."
    ),
    "vecmat": Product(
        "(n),(n,m)->(m)", False, True, True, "Each vector of `conj(x1)` times its matrix of `x2`."
    ),
}


def docstring(name: str) -> str:
    """The `__doc__` of one of them."""
    return (
        f"{PRODUCTS[name].summary}\n\nThe other axes broadcast, and `axes` names core axes other "
        "than the last.\nIt takes the options of `gpuarray.ufunc` except `where`, and never waits."
    )


def call_signature() -> Signature:
    """What `inspect.signature` shows."""
    unset = vars(numpy)["_NoValue"]
    options = {"axes": unset, "axis": unset, "keepdims": False, "casting": "same_kind"}
    options |= {"order": "K", "dtype": None, "subok": True, "signature": None}
    return Signature(
        [
            *(Parameter(each, Parameter.POSITIONAL_ONLY) for each in ("x1", "x2")),
            Parameter("out", Parameter.POSITIONAL_OR_KEYWORD, default=None),
            *(Parameter(key, Parameter.KEYWORD_ONLY, default=x) for key, x in options.items()),
        ]
    )


def loops() -> list[str]:
    """`ufunc.types`, which is the same for them all."""
    return [loop for loop in numpy.matmul.types if loop[0] in "?bBhHiIlLqQefdFD"]


def _is_bfloat16(dtype: Any) -> bool:
    return isinstance(dtype, numpy.dtype) and dtype.name == "bfloat16"


def resolve_dtypes(
    name: str, dtypes: tuple[Any, ...], signature: Any, casting: Any, reduction: bool = False
) -> tuple[numpy.dtype[Any], ...]:
    """`ufunc.resolve_dtypes`. NumPy has no loop for bfloat16, and would go on to float32."""
    options: dict[str, Any] = {} if casting is None else {"casting": casting}
    named = [each for each in signature if each is not None] if type(signature) is tuple else []
    wanted = named if signature is not None else dtypes[:2]
    if not reduction and len(dtypes) == 3 and any(map(_is_bfloat16, wanted)):
        loop = next(filter(_is_bfloat16, wanted))
        if all(each == loop or (not named and numpy.can_cast(each, loop)) for each in wanted):
            rule: Any = casting or "same_kind"
            casts = [(dtypes[0], loop), (dtypes[1], loop), (loop, dtypes[2] or loop)]
            for source, target in casts:
                if not numpy.can_cast(source, target, rule):
                    raise TypeError(f"{name} cannot cast {source} to {target} by the rule {rule!r}")
            return (loop,) * 3
    if signature is not None:
        options["signature"] = signature
    # NumPy 2.0 lacks two of them, and all have the same loops.
    function = getattr(numpy, name, numpy.matmul)
    resolved = function.resolve_dtypes(dtypes, reduction=reduction, **options)
    return tuple(map(supported_dtype, resolved))
