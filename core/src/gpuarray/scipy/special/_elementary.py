"""Elementary functions, with SciPy's dtypes: never an integer, and float16 only from `sinc`."""

from gpuarray._routines.numerics.functions import sinc
from gpuarray.scipy.special._rows import COMPLEX_1, REAL_1, REAL_2, REAL_3, row, table

__all__ = [
    "cbrt",
    "cosdg",
    "cosm1",
    "cotdg",
    "exp2",
    "exp10",
    "expm1",
    "exprel",
    "log1p",
    "powm1",
    "radian",
    "round",
    "sinc",
    "sindg",
    "tandg",
]

_real = table("near_zero", REAL_1, 30)
cbrt = _real("cbrt", "ga::cbrt(a)", "The real cube root.")
exp2 = _real("exp2", "ga::exp2(a)", "``2**x``.")
exp10 = _real("exp10", "ga::pow(decltype(a)(10), a)", "``10**x``.")
cosm1 = _real("cosm1", "special::cosm1(a)", "``cos(x) - 1``, accurate near zero.")
exprel = _real("exprel", "special::exprel(a)", "``expm1(x) / x``, and 1 at zero.")
round = table("near_zero", REAL_1, 1)("round", "ga::rint(a)", "The nearest integer, ties to even.")

_complex = table("near_zero", COMPLEX_1, 30)
expm1 = _complex("expm1", "special::exp_minus_one(a)", "``exp(x) - 1``, accurate near zero.")
log1p = _complex("log1p", "special::log_one_plus(a)", "``log(1 + x)``, accurate near zero.")
powm1 = row("powm1", REAL_2, "near_zero", "``x**y - 1``, accurate where the power is near 1.")

_degrees = table("degrees", REAL_1, 40)
sindg = _degrees("sindg", "special::degrees::sine(a)", "The sine of an angle in degrees.")
cosdg = _degrees("cosdg", "special::degrees::cosine(a)", "The cosine of an angle in degrees.")
tandg = _degrees("tandg", "special::degrees::tangent(a, false)", "The tangent, of degrees.")
cotdg = _degrees("cotdg", "special::degrees::tangent(a, true)", "The cotangent, of degrees.")
radian = table("degrees", REAL_3, 6)(
    "radian", "((60.0 * a + b) * 60 + c) * (pi<f64> / 648000)", "Radians from (d, m, s)."
)
