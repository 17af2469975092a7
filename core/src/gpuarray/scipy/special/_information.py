"""Entropies, losses, the logistic function and the Box-Cox transformations."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.ufunc import UFUNCS
from gpuarray.scipy.special._rows import COMPLEX_2, REAL_1, REAL_2, row, table

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = [
    "boxcox",
    "boxcox1p",
    "entr",
    "expit",
    "huber",
    "inv_boxcox",
    "inv_boxcox1p",
    "kl_div",
    "log_expit",
    "logit",
    "pseudo_huber",
    "rel_entr",
    "softplus",
    "xlog1py",
    "xlogy",
]

entr = row("entr", REAL_1, "entropy", "``-x * log(x)``; 0 at zero, and -inf below.", 30)

_times_log = table("entropy", COMPLEX_2, 35)
xlogy = _times_log("xlogy", "special::times_log<false>(a, b)", "``x * log(y)``, or 0 if x is.")
xlog1py = _times_log("xlog1py", "special::times_log<true>(a, b)", "``x * log1p(y)``, or 0 if x is.")

_divergence = table("entropy", REAL_2, 60)
rel_entr = _divergence("rel_entr", "special::rel_entr(a, b)", "``x * log(x / y)``; inf outside.")
kl_div = _divergence("kl_div", "special::kl_div(a, b)", "``x * log(x / y) - x + y``; inf outside.")

huber = row("huber", REAL_2, "entropy", "Huber's loss of (delta, r): quadratic, then linear.", 8)
pseudo_huber = row(
    "pseudo_huber", REAL_2, "entropy", "``delta**2 * (sqrt(1 + (r / delta)**2) - 1)``.", 30
)

_logistic = table("logistic", REAL_1, 35)
expit = _logistic("expit", "special::expit(a)", "The logistic function, ``1 / (1 + exp(-x))``.")
log_expit = _logistic("log_expit", "special::log_expit(a)", "``log(expit(x))``, for any x.")
logit = row("logit", "d->d f->f", "logistic", "``log(p / (1 - p))``, the inverse of `expit`.", 45)

_power = table("near_zero", REAL_2, 120)
_LOGARITHM = "special::power_transform::inverse_logarithm(a, b)"
boxcox = _power("boxcox", "special::boxcox(a, b)", "``(x**lmbda - 1) / lmbda``, or ``log(x)``.")
boxcox1p = _power("boxcox1p", "special::boxcox1p(a, b)", "`boxcox` of ``1 + x``.")
inv_boxcox = _power("inv_boxcox", f"ga::exp({_LOGARITHM})", "The inverse of `boxcox`.")
inv_boxcox1p = _power("inv_boxcox1p", f"ga::expm1({_LOGARITHM})", "The inverse of `boxcox1p`.")


def softplus(x: Any, **kwargs: Any) -> ndarray:
    """`log(1 + exp(x))`, without overflow. It takes a ufunc's keywords."""
    result: ndarray = UFUNCS["logaddexp"](0, x, **kwargs)
    return result
