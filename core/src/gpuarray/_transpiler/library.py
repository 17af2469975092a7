"""The functions of Python, `math`, `cmath` and NumPy that a kernel may call."""

import cmath
import math
import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy

from gpuarray._core.element import type_code
from gpuarray._core.function_protocol import special_function
from gpuarray._core.routines import ROUTINES
from gpuarray._core.ufunc import key_of, ufunc
from gpuarray._kernels.late_rows import LATE_ROWS, ROWS
from gpuarray._kernels.operations import OPERATIONS, Loop
from gpuarray._transpiler import arrays, table
from gpuarray._transpiler.arithmetic import PYTHON_OPERATORS, apply, outputs_of
from gpuarray._transpiler.bounds import after
from gpuarray._transpiler.conversion import (
    as_number,
    as_python,
    cast,
    constant,
    spelled,
    to_python_float,
)
from gpuarray._transpiler.iteration import enumerated, range_of, reverse, zipped
from gpuarray._transpiler.merging import select
from gpuarray._transpiler.program import Program
from gpuarray._transpiler.values import NONE, Array, Number, Object, Value, describe, lower, typed

__all__ = ["rule_for"]

_Rule = Callable[..., Value]
_ZERO = constant(0)


def _real(program: Program, x: Value) -> Number:
    number = as_number(program, x, "the argument")
    if number.kind == "c":
        raise TypeError(f"the argument must be real, not {describe(number)}")
    return number


def _cast(type: str, program: Program, x: Value = _ZERO, /) -> Number:
    return cast(as_number(program, x, "what is cast"), type)


def _float(program: Program, x: Value, /) -> Number:
    return to_python_float(program, _real(program, x))


def _int(program: Program, x: Value, /) -> Number:
    number = _real(program, x)
    return as_python(number if number.kind in "iu" else cast(number, "l"))


def _complex(program: Program, real: Value, imag: Value | None = None) -> Number:
    if imag is None and (number := as_number(program, real)).kind == "c":
        return to_python_float(program, number)
    parts = [_float(program, x) for x in (real, _ZERO if imag is None else imag)]
    double = any(x.type == "d" for x in parts)
    held = "D" if double or all(x.unrounded for x in parts) else "F"
    code = ", ".join(spelled(x, held.lower()) for x in parts)
    return Number(f"{'c128' if held == 'D' else 'c64'}{{{code}}}", "FD"[double], held, True)


def _len(program: Program, x: Value, /) -> Number:
    if isinstance(x, Array):
        return arrays.length(x)
    if not isinstance(x, tuple | Object):
        raise TypeError(f"{describe(x)} has no len()")
    return constant(len(x if isinstance(x, tuple) else x.object))


def _numbers(program: Program, items: Value) -> list[Number]:
    if not isinstance(items, tuple):
        raise TypeError(f"this takes a tuple in a kernel, not {describe(items)}: loop over it")
    return [program.named(as_number(program, x)) for x in items]


def _extreme(name: str, program: Program, first: Value, /, *others: Value) -> Number:
    """As in Python, the first of equals wins, and a NaN only if it comes first."""

    def better(best: Number, x: Number) -> Number:
        wins = apply(program, "less" if name == "minimum" else "greater", x, best)
        bounds = after(name, best.bounds, x.bounds) if best.integral and x.integral else None
        return select(program, wins, x, best, bounds)

    return reduce(better, _numbers(program, (first, *others) if others else first))


def _sum(program: Program, items: Value, /, start: Value = _ZERO) -> Number:
    return reduce(
        partial(apply, program, "add"), _numbers(program, items), as_number(program, start)
    )


def _whole(name: str, program: Program, x: Value, /) -> Number:
    number = _real(program, x)
    return _int(program, number if number.integral else apply(program, name, _exact(number)))


def _exact(number: Number) -> Number:
    """A Python float with a dtype that does not round it."""
    return cast(number, number.held) if number.weak else number


def _decimals(program: Program, a: Value, decimals: Value = _ZERO) -> Number:
    number, places = as_number(program, a), operator.index(lower(decimals, "the decimals"))
    if places >= 0 and (number.kind in "iu" or (number.integral and number.weak)):
        return number
    if abs(places) > 308:
        raise ValueError(f"the decimals must be from -308 to 308, not {places}")
    real = cast(number, "d") if number.kind in "iu" else _exact(number)
    name = "round_to_fraction" if places > 0 else "round_to_multiple"
    if places:
        loop = Loop(real.type + {"F": "f", "D": "d"}.get(real.type, real.type), real.type)
        if loop not in OPERATIONS[name].loops:
            raise TypeError(f"cannot round {describe(number)} to decimals")
        (result,) = table.call(program, name, loop, [real, constant(10.0 ** abs(places))])
    else:
        result = apply(program, "rint", real)
    result = cast(result, number.type) if number.kind in "iu" else result
    return as_python(result) if number.weak else result


def _round(program: Program, number: Value, ndigits: Value = NONE) -> Number:
    return (
        _whole("rint", program, number) if ndigits == NONE else _decimals(program, number, ndigits)
    )


def _results(numbers: list[Number]) -> Value:
    return tuple(numbers) if numbers[1:] else numbers[0]


def _operands(name: str, program: Program, args: tuple[Value, ...]) -> list[Number]:
    row = ROWS[name]
    if len(args) != row.nin:
        raise TypeError(f"{row.name} takes {row.nin} here, not {len(args)} arguments")
    return [as_number(program, x, f"an argument of {row.name}") for x in args]


def _operator(name: str, program: Program, *args: Value) -> Value:
    return _results(outputs_of(program, name, _operands(name, program, args)))


def _ufunc(name: str, program: Program, *args: Value, dtype: Value = NONE) -> Value:
    code = None if dtype == NONE else type_code(lower(dtype, "a dtype"))
    operands = _operands(name, program, args)
    if program.mode == "numpy" and all(x.type == "?" for x in operands):
        operands = [cast(x, "?") for x in operands]  # only Python's operators take them as ints
    results = outputs_of(program, name, operands, code)
    if program.mode == "numpy":
        results = [
            cast(x, x.type if x.integral else "dD"[x.kind == "c"]) if x.weak else x for x in results
        ]
    return _results(results)


def _where(program: Program, condition: Value, x: Value, y: Value, /) -> Number:
    test, yes, no = (as_number(program, value) for value in (condition, x, y))
    return select(program, test, yes, no)


def _math(name: str, program: Program, *args: Value) -> Value:
    return _operator(name, program, *(_float(program, x) for x in args))


def _cmath(name: str, program: Program, *args: Value) -> Value:
    return _operator(name, program, *(_complex(program, x) for x in args))


def _log(program: Program, x: Value, base: Value | None = None, /) -> Value:
    logarithms = [_math("log", program, value) for value in (x, base) if value is not None]
    return logarithms[0] if base is None else _operator("divide", program, *logarithms)


def _special(name: str, program: Program, x: Value, /) -> Number:
    number = _float(program, x)
    type = "d" if number.type == "d" else program.precision
    return typed(f"::{name}{'f' * (type == 'f')}({spelled(number, type)})", type, weak=True)


_REAL = "exp exp2 expm1 log2 log10 log1p sqrt cbrt sin cos tan sinh cosh tanh fabs hypot copysign"
_REAL += " fmod modf frexp degrees radians isnan isinf isfinite nextafter"
_COMPLEX = "exp log log10 sqrt sin cos tan sinh cosh tanh isnan isinf isfinite"
_INVERSES = ("asin", "acos", "atan", "asinh", "acosh", "atanh")

_RULES: dict[Any, _Rule] = {
    **{getattr(math, name): partial(_math, name) for name in _REAL.split()},
    **{getattr(math, name): partial(_math, "arc" + name[1:]) for name in (*_INVERSES, "atan2")},
    **{getattr(math, name): partial(_whole, name) for name in ("floor", "ceil", "trunc")},
    **{getattr(math, name): partial(_special, name) for name in ("erf", "erfc", "lgamma")},
    **{getattr(math, name): partial(_operator, name) for name in ("gcd", "lcm")},
    **{getattr(cmath, name): partial(_cmath, name) for name in _COMPLEX.split()},
    **{getattr(cmath, name): partial(_cmath, "arc" + name[1:]) for name in _INVERSES},
    **{function: partial(_operator, name) for name, function in PYTHON_OPERATORS.items()},
    math.gamma: partial(_special, "tgamma"),
    math.log: _log,
    math.pow: partial(_math, "power"),
    math.ldexp: lambda program, x, i, /: _operator("ldexp", program, _float(program, x), i),
    abs: partial(_operator, "absolute"),
    bool: lambda program, x, /: replace(_cast("?", program, x), weak=True),
    complex: _complex,
    divmod: partial(_operator, "divmod"),
    enumerate: enumerated,
    float: _float,
    int: _int,
    len: _len,
    max: partial(_extreme, "maximum"),
    min: partial(_extreme, "minimum"),
    pow: partial(_operator, "power"),
    range: lambda program, *args: Object(range_of(program, *args)),
    reversed: reverse,
    round: _round,
    sum: _sum,
    zip: zipped,
}
# By name, since NumPy and gpuarray each have one.
_ROUTINES: dict[str, _Rule] = {
    "around": _decimals,
    "clip": partial(_ufunc, "clip"),
    "round": _decimals,
    "where": _where,
}


def rule_for(function: Any) -> _Rule | None:
    """What stands for a function in a kernel. It takes the program, and then the arguments."""
    name = getattr(function, "__name__", "")
    if isinstance(function, type) and issubclass(function, numpy.generic):
        return partial(_cast, type_code(function))
    if function is vars(numpy).get(name) or function is ROUTINES.get(name):
        if isinstance(function, ufunc | numpy.ufunc) and name in OPERATIONS:
            return partial(_ufunc, name)
        return _ROUTINES.get(name)
    if (special := special_function(function)) and (key := key_of(special)) in LATE_ROWS:
        return partial(_ufunc, key)
    return next((rule for known, rule in _RULES.items() if known is function), None)
