"""Which loop of a ufunc a fold uses, and what may be assumed about the order of its steps."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy

from gpuarray._core.element import supported_dtype, type_code
from gpuarray._core.fold_types import DType
from gpuarray._kernels.generic import generic_for
from gpuarray._kernels.operations import OPERATIONS, Loop
from gpuarray._kernels.signature import Signature

__all__ = ["ASSOCIATIVE", "REORDERABLE", "ROWS", "Case", "Fold", "case_for", "fold_for"]

ROWS = {
    "add": "sum",
    "multiply": "prod",
    "minimum": "min",
    "maximum": "max",
    "fmin": "nanmin",
    "fmax": "nanmax",
    "bitwise_and": "bits_and",
    "bitwise_or": "bits_or",
    "bitwise_xor": "bits_xor",
    "logical_and": "bits_and",
    "logical_or": "bits_or",
    "logical_xor": "bits_xor",
}
"""The ufuncs that have a row in the table of reductions."""

REORDERABLE = frozenset({*ROWS, "gcd", "hypot", "logaddexp", "logaddexp2"})
"""The ufuncs that NumPy lets reduce several axes at once."""

ASSOCIATIVE = REORDERABLE | {"lcm", "equal", "not_equal"}
"""The ufuncs that may fold parts of a line apart. Comparisons fold only booleans."""


class Case(NamedTuple):
    """One loop of a ufunc, as a generic kernel runs it."""

    kernel: str
    operation: int
    faults: bool
    types: tuple[DType, ...]
    """Of the inputs, and then of the output."""


class Fold(NamedTuple):
    """A ufunc whose result goes back in as its first input."""

    name: str
    dtype: DType
    element: DType
    """The type of the second input, which is `dtype` except in `ldexp`."""

    @property
    def case(self) -> Case:
        return case_for(self.name, (self.dtype, self.element, self.dtype))


@cache
def case_for(name: str, types: tuple[DType, ...]) -> Case:
    """Where the loop with these types is."""
    operation, codes = OPERATIONS[name], "".join(map(type_code, types))
    loop = Loop(codes[:-1], codes[-1])
    if loop not in operation.loops:
        raise TypeError(f"{name} has no loop for {', '.join(map(str, types))}")
    generic = generic_for(Signature("map_strided", name, codes, codes))
    return Case(generic.name, generic.operation, operation.can_fault(loop), types)


@cache
def fold_for(name: str, source: DType, dtype: DType | None, out: DType | None) -> Fold:
    """The loop for an input of type `source`, given the call's `dtype` and that of its `out`."""
    total, element, _ = getattr(numpy, name).resolve_dtypes(
        (out, source, None), signature=(dtype, None, None), reduction=True, casting="unsafe"
    )
    return Fold(name, supported_dtype(total), supported_dtype(element))
