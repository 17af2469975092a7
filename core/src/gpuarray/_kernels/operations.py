"""The table of elementwise operations. The build reads this too, so it must not import NumPy.

A row's expression is C++ inside namespace ``ga``, over the inputs ``a``, ``b`` and ``c``. Unless
the row says ``widens=False``, 16-bit float inputs arrive as ``f32``. The value, or each member of
a ``Pair`` for two outputs, is then cast to the loop's output type.
"""

from typing import Any, NamedTuple

__all__ = ["ALIASES", "OPERATIONS", "Loop", "Operation"]


class Loop(NamedTuple):
    """The type codes (see ``dtypes.py``) that one instance of an operation takes and gives."""

    inputs: str
    outputs: str


class Operation(NamedTuple):
    """One ufunc."""

    name: str
    loops: tuple[Loop, ...]
    expression: str
    header: str
    summary: str
    faults: bool = False
    """Whether the expression uses ``fault``, a ``Fault*``."""
    widens: bool = True
    composite: bool = False
    """Whether it does in one pass what NumPy does with several ufuncs. A function wraps it."""
    constants: int = 0
    """How many of the last inputs are always scalars. They have no say in the choice of a loop."""
    cost: int = 0
    """In place of the estimate in ``costs.py``."""

    @property
    def nin(self) -> int:
        return len(self.loops[0].inputs)

    @property
    def nout(self) -> int:
        return len(self.loops[0].outputs)

    def can_fault(self, loop: Loop) -> bool:
        """Whether this loop may raise a fault. The others never read ``fault``: it may be null."""
        return self.faults and loop.inputs[-1] in _SIGNED


def _loops(pattern: str, codes: str) -> tuple[Loop, ...]:
    """One loop for each code, which replaces ``T`` in a pattern such as ``TT->?``."""
    inputs, outputs = pattern.split("->")
    return tuple(Loop(inputs.replace("T", code), outputs.replace("T", code)) for code in codes)


_SIGNED = "bhil"
_INTEGER = _SIGNED + "BHIL"
_FLOAT = "eEfd"
_INEXACT = _FLOAT + "FD"
_REAL = _INTEGER + _FLOAT
_NUMBER = _INTEGER + _INEXACT
_ANY = "?" + _NUMBER

# Loops that several rows share. The digit is the number of inputs.
_FLOAT_1, _FLOAT_2 = _loops("T->T", _FLOAT), _loops("TT->T", _FLOAT)
_INEXACT_1, _NUMBER_1 = _loops("T->T", _INEXACT), _loops("T->T", _NUMBER)
_INTEGER_2, _BITS_2 = _loops("TT->T", _INTEGER), _loops("TT->T", "?" + _INTEGER)
_REAL_2, _NUMBER_2, _ANY_2 = (_loops("TT->T", codes) for codes in (_REAL, _NUMBER, _ANY))
_TEST_1, _TEST_2 = _loops("T->?", _ANY), _loops("TT->?", _ANY)
_ROUND_1 = _loops("T->T", "?" + _REAL)
_COMPARE_2 = (*_TEST_2, Loop("lL", "?"), Loop("Ll", "?"))
# Two real constants travel as the parts of one complex number, since a row has only three inputs.
_CLOSE_3 = tuple(Loop(codes, "?") for codes in ("eeF", "ffF", "ddD", "FFF", "DDD"))
_REPLACE_3 = tuple(Loop(codes, codes[0]) for codes in ("eeF", "EEF", "ffF", "ddD", "FfF", "DdD"))
_SCALED_2 = (*_FLOAT_2, Loop("Ff", "F"), Loop("Dd", "D"))

OPERATIONS: dict[str, Operation] = {}


def _family(header: str, *rows: tuple[str, tuple[Loop, ...], str, str], **flags: Any) -> None:
    """Add rows of name, loops, expression and summary whose code is in ``ops/<header>.cuh``."""
    for name, loops, expression, summary in rows:
        OPERATIONS[name] = Operation(name, loops, expression, f"ops/{header}.cuh", summary, **flags)


# fmt: off
_family("arithmetic",
    ("add", _ANY_2, "op::add(a, b)", "The sum of two values."),
    ("subtract", _NUMBER_2, "op::subtract(a, b)", "The first value less the second."),
    ("multiply", _ANY_2, "op::multiply(a, b)", "The product of two values."),
    ("divide", _loops("TT->T", _INEXACT), "a / b", "The first value over the second."),
    ("negative", _NUMBER_1, "op::negative(a)", "Each value with its sign flipped."),
    ("positive", _NUMBER_1, "a", "Each value unchanged."),
    ("square", _NUMBER_1, "op::multiply(a, a)", "Each value times itself."),
    ("conjugate", _NUMBER_1, "op::conjugate(a)", "Each value with its imaginary part negated."),
    ("fabs", _FLOAT_1, "fabs(a)", "Each real value without its sign, as a float."),
    ("degrees", _loops("T->T", "efd"), "op::degrees(a)", "Angles in radians, as degrees."),
    ("radians", _loops("T->T", "efd"), "op::radians(a)", "Angles in degrees, as radians."),
    ("rad2deg", _FLOAT_1, "op::degrees(a)", "Angles in radians, as degrees."),
    ("deg2rad", _FLOAT_1, "op::radians(a)", "Angles in degrees, as radians."),
)
_family("division",
    ("reciprocal", _NUMBER_1, "op::reciprocal(a)", "One over each value, in the same type."),
    ("floor_divide", _REAL_2, "op::divmod(a, b).first", "The quotient, rounded down."),
    ("remainder", _REAL_2, "op::divmod(a, b).second", "The remainder, signed like the divisor."),
    ("fmod", _REAL_2, "op::fmod(a, b)", "The remainder, signed like the dividend."),
    ("divmod", _loops("TT->TT", _REAL), "op::divmod(a, b)",
        "The quotient rounded down, and the remainder that goes with it."),
    ("gcd", _INTEGER_2, "op::gcd(a, b)", "The largest integer that divides both values."),
    ("lcm", _INTEGER_2, "op::lcm(a, b)", "The smallest integer that both values divide."),
)
_family("comparison",
    ("equal", _COMPARE_2, "op::equal(a, b)", "Whether ``x1 == x2``."),
    ("not_equal", _COMPARE_2, "!op::equal(a, b)", "Whether ``x1 != x2``."),
    ("less", _COMPARE_2, "op::less(a, b)", "Whether ``x1 < x2``."),
    ("less_equal", _COMPARE_2, "op::less_equal(a, b)", "Whether ``x1 <= x2``."),
    ("greater", _COMPARE_2, "op::greater(a, b)", "Whether ``x1 > x2``."),
    ("greater_equal", _COMPARE_2, "op::greater_equal(a, b)", "Whether ``x1 >= x2``."),
    ("maximum", _ANY_2, "op::maximum(a, b)", "The larger value, or NaN if either is one."),
    ("minimum", _ANY_2, "op::minimum(a, b)", "The smaller value, or NaN if either is one."),
    ("fmax", _ANY_2, "op::fmax(a, b)", "The larger value, passing over a NaN."),
    ("fmin", _ANY_2, "op::fmin(a, b)", "The smaller value, passing over a NaN."),
    ("clip", _loops("TTT->T", _ANY.replace("E", "")), "op::clip(a, b, c)",
        "The first value, raised to the second and then lowered to the third."),
    ("heaviside", _FLOAT_2, "op::heaviside(a, b)",
        "A step: 0 below zero, 1 above it, and the second value at zero."),
    ("isnan", _TEST_1, "op::isnan(a)", "Whether each value has a NaN part."),
    ("isinf", _TEST_1, "op::isinf(a)", "Whether each value has an infinite part."),
    ("isfinite", _TEST_1, "op::isfinite(a)", "Whether each value is free of NaN and infinity."),
    ("logical_and", _TEST_2, "cast<bool>(a) & cast<bool>(b)", "Whether both values are nonzero."),
    ("logical_or", _TEST_2, "cast<bool>(a) | cast<bool>(b)", "Whether either value is nonzero."),
    ("logical_xor", _TEST_2, "cast<bool>(a) != cast<bool>(b)", "Whether just one is nonzero."),
    ("logical_not", _TEST_1, "!cast<bool>(a)", "Whether each value is zero."),
)
_family("comparison",
    ("where", _loops("?TT->T", _ANY), "op::where(a, b, c)",
        "The second value where the first is true, and the third elsewhere."),
    widens=False,
)
_family("bitwise",
    ("bitwise_and", _BITS_2, "a & b", "The bits that are set in both values."),
    ("bitwise_or", _BITS_2, "a | b", "The bits that are set in either value."),
    ("bitwise_xor", _BITS_2, "a ^ b", "The bits in which two values differ."),
    ("invert", _loops("T->T", "?" + _INTEGER), "op::invert(a)", "Each value, every bit flipped."),
    ("left_shift", _INTEGER_2, "op::left_shift(a, b)", "The bits of ``x1``, moved up by ``x2``."),
    ("right_shift", _INTEGER_2, "op::right_shift(a, b)",
        "The bits of ``x1``, moved down by ``x2`` and keeping the sign."),
    ("bitwise_count", _loops("T->B", _INTEGER), "op::bitwise_count(a)",
        "How many bits are set in the magnitude of each value."),
)
_family("rounding",
    ("floor", _ROUND_1, "op::floor(a)", "Each value rounded down to a whole number."),
    ("ceil", _ROUND_1, "op::ceil(a)", "Each value rounded up to a whole number."),
    ("trunc", _ROUND_1, "op::trunc(a)", "Each value rounded towards zero to a whole number."),
    ("rint", _INEXACT_1, "op::rint(a)", "The nearest whole number, with ties going to even."),
    ("modf", _loops("T->TT", _FLOAT), "op::modf(a)", "The fraction and the whole part."),
)
_family("representation",
    ("frexp", _loops("T->Ti", _FLOAT), "op::frexp(a)",
        "A fraction of size 0.5 to 1, and the power of two that scales it to the value."),
    ("ldexp", _loops("Ti->T", _FLOAT) + _loops("Tl->T", _FLOAT), "op::ldexp(a, b)",
        "``x1 * 2**x2``, rounded once."),
)
_family("representation",
    ("signbit", _loops("T->?", _FLOAT), "op::signbit(a)", "Whether the sign is set, as in -0.0."),
    ("copysign", _FLOAT_2, "op::copysign(a, b)", "The first value with the sign of the second."),
    ("nextafter", _FLOAT_2, "op::nextafter(a, b)", "The float next to ``x1``, towards ``x2``."),
    ("spacing", _FLOAT_1, "op::spacing(a)", "The gap from each value to the next float."),
    widens=False,
)
_family("magnitude",
    ("absolute", (*_ROUND_1, Loop("F", "f"), Loop("D", "d")), "op::absolute(a)",
        "The distance of each value from zero."),
    ("sign", _NUMBER_1, "op::sign(a)", "Each value over its magnitude, and zero for zero."),
    ("hypot", _FLOAT_2, "hypot(a, b)", "``sqrt(x1**2 + x2**2)``, without needless overflow."),
)
_family("roots",
    ("sqrt", _INEXACT_1, "op::sqrt(a)", "The square root whose real part is not negative."),
    ("cbrt", _FLOAT_1, "cbrt(a)", "The real cube root."),
)
_family("power",
    ("power", _NUMBER_2, "op::power(a, b, fault)",
        "``x1**x2``; a negative integer power raises ValueError at the next synchronisation."),
    faults=True,
)
_family("power",
    ("float_power", _loops("TT->T", "EdD"), "op::power(a, b, nullptr)",
        "``x1**x2``, with integers and narrow floats promoted to double precision."),
)
_family("exponential",
    ("exp", _INEXACT_1, "op::exp(a)", "``e**x``."),
    ("exp2", _INEXACT_1, "op::exp2(a)", "``2**x``."),
    ("expm1", _INEXACT_1, "op::expm1(a)", "``e**x - 1``, accurate near zero."),
)
_family("logarithm",
    ("log", _INEXACT_1, "op::log(a)", "The logarithm to base e."),
    ("log2", _INEXACT_1, "op::log2(a)", "The logarithm to base 2."),
    ("log10", _INEXACT_1, "op::log10(a)", "The logarithm to base 10."),
    ("log1p", _INEXACT_1, "op::log1p(a)", "``log(1 + x)``, accurate near zero."),
    ("logaddexp", _FLOAT_2, "op::logaddexp(a, b)", "``log(e**x1 + e**x2)``, without overflow."),
    ("logaddexp2", _FLOAT_2, "op::logaddexp2(a, b)", "``log2(2**x1 + 2**x2)``, without overflow."),
)
_family("trigonometric",
    ("sin", _INEXACT_1, "op::sin(a)", "The sine of angles in radians."),
    ("cos", _INEXACT_1, "op::cos(a)", "The cosine of angles in radians."),
    ("tan", _INEXACT_1, "op::tan(a)", "The tangent of angles in radians."),
    ("sinh", _INEXACT_1, "op::sinh(a)", "The hyperbolic sine."),
    ("cosh", _INEXACT_1, "op::cosh(a)", "The hyperbolic cosine."),
    ("tanh", _INEXACT_1, "op::tanh(a)", "The hyperbolic tangent."),
)
_family("inverse_trigonometric",
    ("arcsin", _INEXACT_1, "op::asin(a)", "The angle from -pi/2 to pi/2 with this sine."),
    ("arccos", _INEXACT_1, "op::acos(a)", "The angle from 0 to pi with this cosine."),
    ("arctan", _INEXACT_1, "op::atan(a)", "The angle from -pi/2 to pi/2 with this tangent."),
    ("arctan2", _FLOAT_2, "atan2(a, b)", "The angle from -pi to pi of the point ``(x2, x1)``."),
    ("arcsinh", _INEXACT_1, "op::asinh(a)", "The value with this hyperbolic sine."),
    ("arccosh", _INEXACT_1, "op::acosh(a)", "The principal value with this hyperbolic cosine."),
    ("arctanh", _INEXACT_1, "op::atanh(a)", "The value with this hyperbolic tangent."),
)
_family("closeness",
    ("isclose", _CLOSE_3, "op::isclose(a, b, c.re, c.im)",
        "Whether two values are within an absolute and a relative tolerance."),
    ("isclose_or_nan", _CLOSE_3, "op::isclose(a, b, c.re, c.im) | (op::isnan(a) & op::isnan(b))",
        "Whether two values are within an absolute and a relative tolerance, or both NaN."),
    widens=False, composite=True, constants=1,
)
_family("replacement",
    ("nan_to_num", _REPLACE_3, "op::nan_to_num(a, b, c.re, c.im)",
        "Each value, with stand-ins for NaN and for the two infinities."),
    composite=True, constants=2,
)
_family("decimals",
    ("round_to_fraction", _SCALED_2, "op::round_scaled<true>(a, b)",
        "The nearest multiple of ``1 / x2``."),
    ("round_to_multiple", _SCALED_2, "op::round_scaled<false>(a, b)",
        "The nearest multiple of ``x2``."),
    widens=False, composite=True, constants=1,
)
_family("special",
    ("sinc", _INEXACT_1, "op::sinc(a)", "``sin(pi x) / (pi x)``, and 1 at zero."),
    ("i0", _FLOAT_1, "i0(widen(a))", "The modified Bessel function of the first kind and order 0."),
    widens=False, composite=True,
)
# fmt: on

ALIASES: dict[str, str] = {
    "abs": "absolute",
    "acos": "arccos",
    "acosh": "arccosh",
    "asin": "arcsin",
    "asinh": "arcsinh",
    "atan": "arctan",
    "atan2": "arctan2",
    "atanh": "arctanh",
    "bitwise_invert": "invert",
    "bitwise_left_shift": "left_shift",
    "bitwise_not": "invert",
    "bitwise_right_shift": "right_shift",
    "conj": "conjugate",
    "mod": "remainder",
    "pow": "power",
    "true_divide": "divide",
}
