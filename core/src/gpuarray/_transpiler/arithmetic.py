"""Operators and ufuncs, with NumPy's promotion where there is a dtype and Python's where not."""

import contextlib
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy

from gpuarray._core.promotion import numpy_ufunc
from gpuarray._kernels.dtypes import BY_CODE
from gpuarray._kernels.late_rows import LATE_ROWS
from gpuarray._kernels.operations import OPERATIONS, Loop
from gpuarray._transpiler import integers, table
from gpuarray._transpiler.bounds import LIMITS, narrowest
from gpuarray._transpiler.conversion import as_python, cast, constant
from gpuarray._transpiler.program import Program
from gpuarray._transpiler.values import Number, typed

__all__ = ["PYTHON_OPERATORS", "apply", "outputs_of"]

PYTHON_OPERATORS: dict[str, Callable[..., Any]] = {
    "add": operator.add, "subtract": operator.sub, "multiply": operator.mul,
    "divide": operator.truediv, "floor_divide": operator.floordiv, "remainder": operator.mod,
    "power": operator.pow, "left_shift": operator.lshift, "right_shift": operator.rshift,
    "bitwise_and": operator.and_, "bitwise_or": operator.or_, "bitwise_xor": operator.xor,
    "negative": operator.neg, "positive": operator.pos, "absolute": operator.abs,
    "equal": operator.eq, "not_equal": operator.ne, "less": operator.lt,
    "less_equal": operator.le, "greater": operator.gt, "greater_equal": operator.ge,
}  # fmt: skip
_ON_BITS = ("bitwise_and", "bitwise_or", "bitwise_xor", "invert")
# The low bits of their results depend only on the low bits of their operands.
_MODULAR = ("add", "subtract", "multiply", *_ON_BITS)
_UNROUNDING = (
    *("negative", "positive", "absolute", "conjugate", "minimum", "maximum", "fabs", "copysign"),
    *("floor", "ceil", "trunc", "rint", "isnan", "isinf", "isfinite"),
)
_CHEAP_POWERS = {2: "square", 1: "positive", 0.5: "sqrt", -1: "reciprocal"}


def _folded(name: str, operands: Sequence[Number]) -> list[Number] | None:
    values, weak = [x.constant for x in operands], all(x.weak for x in operands)
    # What fails here may be in a branch that never runs, so the device gets to do it.
    with contextlib.suppress(ArithmeticError, ValueError, TypeError), numpy.errstate(all="ignore"):
        if weak and name in PYTHON_OPERATORS:
            return [constant(PYTHON_OPERATORS[name](*values))]
        results = numpy_ufunc(name)(*values)
        numbers = list(map(constant, results if isinstance(results, tuple) else [results]))
        return list(map(as_python, numbers)) if weak else numbers
    return None


def _cheap_power(program: Program, loop: Loop, operands: Sequence[Number]) -> Number | None:
    exponent, type = operands[1].constant, loop.outputs
    if exponent not in _CHEAP_POWERS or (type in LIMITS and exponent < 1):
        return None
    return _run(program, _CHEAP_POWERS[exponent], Loop(type, type), operands[:1], False)[0]


def _run(
    program: Program, name: str, loop: Loop, operands: Sequence[Number], weak: bool
) -> list[Number]:
    if len(loop.outputs) > 1:
        operands = [program.named(x) for x in operands]
    if name == "power" and (power := _cheap_power(program, loop, operands)):
        return [power]
    type = loop.outputs[0]
    if BY_CODE[type].kind in "iu" and loop == Loop(type * len(operands), type):
        return [integers.calculate(program, name, [cast(x, type) for x in operands], type, weak)]
    return table.call(program, name, loop, operands)


def _among_python_scalars(program: Program, name: str, operands: Sequence[Number]) -> list[Number]:
    last = operands[-1]
    negative_power = name == "power" and last.bounds.low < 0 and last.bounds.high <= 0
    if all(x.integral for x in operands) and not negative_power:
        logical = name in _ON_BITS and all(x.type == "?" for x in operands)
        type = "?" if logical else "l"
        if not all(x.bounds.within(LIMITS["l"]) for x in operands):
            type = "L"
        loop = table.loop_for(name, [typed("", type)] * len(operands))
        if loop.inputs[0] in LIMITS or name == "divide":
            if type == "L" and name != "divide":
                _check_size(operands)
            return list(map(as_python, _run(program, name, loop, operands, type == "l")))
    exact = name in _UNROUNDING or name in integers.OPPOSITES
    unrounded = exact and all(x.unrounded for x in operands)
    double = unrounded or program.precision == "d" or any(x.type in "dD" for x in operands)
    first = typed("", ("FD" if operands[0].kind == "c" else "fd")[double])
    loop = table.loop_for(name, [first, *operands[1:]])
    results = list(map(as_python, _run(program, name, loop, operands, False)))
    if unrounded:
        return [replace(x, type={"d": "f", "D": "F"}.get(x.type, x.type)) for x in results]
    return results


def _check_size(operands: Sequence[Number]) -> None:
    for x in operands:
        if narrowest([x.bounds]) is None:
            raise OverflowError(f"the integer {x.constant} does not fit in 64 bits")


def _fitted(name: str, value: Number, type: str) -> Number:
    """A Python int that may not fit a loop's type gets a wider one. NumPy would raise if not."""
    if not (value.weak and value.integral and type in LIMITS) or value.bounds.within(LIMITS[type]):
        return value
    _check_size([value])
    if type == "L" and value.bounds.high < 0 and name not in _MODULAR:
        raise OverflowError(f"{name} cannot mix a negative Python int with a uint64: cast one")
    if type in "lL" or (type in "iI" and name in _MODULAR and value.constant is None):
        return value
    return cast(value, narrowest([value.bounds], "il") or "L")


def outputs_of(
    program: Program, name: str, operands: Sequence[Number], dtype: str | None = None
) -> list[Number]:
    """Each result of an operation. Those of Python scalars alone are Python scalars."""
    if name in LATE_ROWS:  # which Python has no counterpart of
        return table.call(program, name, table.loop_for(name, operands, dtype), operands)
    known = dtype is None and all(x.constant is not None for x in operands)
    if known and (folded := _folded(name, operands)):
        return folded
    if name in integers.OPPOSITES and all(x.integral for x in operands):
        return [integers.compare(program, name, *operands)]
    if dtype is None and all(x.weak for x in operands):
        return _among_python_scalars(program, name, operands)
    loop, last = table.loop_for(name, operands, dtype), operands[-1]
    if dtype is None and OPERATIONS[name].nin > 1:
        if (
            name in ("left_shift", "right_shift", "power")
            and loop.outputs in "bhiBHI"
            and last.weak
        ):
            # A count is small, whatever is known of it, and must not widen what it shifts.
            operands = [operands[0], cast(last, loop.outputs)]
        operands = list(map(_fitted, [name] * len(operands), operands, loop.inputs))
        loop = table.loop_for(name, operands)
    return _run(program, name, loop, operands, False)


def apply(program: Program, name: str, *operands: Number) -> Number:
    """An operation with one result."""
    return outputs_of(program, name, operands)[0]
