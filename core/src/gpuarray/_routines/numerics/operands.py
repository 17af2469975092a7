"""How the numerical routines hand their operands to ufuncs."""

from __future__ import annotations

from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.subclassing import plain_view
from gpuarray._core.ufunc import UFUNCS

__all__ = ["in_one_pass", "number_or_array"]


def number_or_array(value: Any) -> Any:
    """`value` on the device, unless it is a number: a Python one must stay free to adapt."""
    is_number = isinstance(value, (int, float, complex, numpy.number, numpy.bool))
    return value if is_number else as_operand(value)


def in_one_pass(row: str, a: ndarray, *constants: complex, out: Any = None) -> ndarray:
    """Runs a composite row on plain views, since a subclass's hooks know only NumPy's ufuncs."""
    target = plain_view(out) if isinstance(out, ndarray) else out
    result: ndarray = UFUNCS[row](plain_view(a), *constants, out=target)
    return out if isinstance(out, ndarray) else result
