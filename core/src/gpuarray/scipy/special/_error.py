"""The error functions and the normal distribution."""

from gpuarray.scipy.special._rows import COMPLEX_1, REAL_1, REAL_3, row

__all__ = [
    "dawsn",
    "erf",
    "erfc",
    "erfcinv",
    "erfcx",
    "erfi",
    "erfinv",
    "log_ndtr",
    "ndtr",
    "ndtri",
    "ndtri_exp",
    "voigt_profile",
    "wofz",
]

erf = row("erf", COMPLEX_1, "faddeeva", "The error function.", 35)
erfc = row("erfc", COMPLEX_1, "faddeeva", "`1 - erf(z)`, without the loss.", 55)
erfcx = row("erfcx", COMPLEX_1, "faddeeva", "`exp(z**2) erfc(z)`, without the overflow.", 55)
erfi = row("erfi", COMPLEX_1, "faddeeva", "The imaginary error function `erf(1j z) / 1j`.")
dawsn = row("dawsn", COMPLEX_1, "faddeeva", "Dawson's integral `sqrt(pi) exp(-z**2) erfi(z) / 2`.")
wofz = row("wofz", "F->F D->D", "faddeeva", "The Faddeeva function `exp(-z**2) erfc(-1j z)`.")
voigt_profile = row(
    "voigt_profile",
    REAL_3,
    "faddeeva",
    "Given `x, sigma, gamma`, the density of the sum of a normal and a Cauchy variable.",
)
erfinv = row("erfinv", REAL_1, "erfinv", "The inverse of `erf`.", 45)
erfcinv = row("erfcinv", REAL_1, "erfinv", "The inverse of `erfc`.", 45)

ndtr = row("ndtr", COMPLEX_1, "faddeeva", "The standard normal distribution function.", 55)
log_ndtr = row("log_ndtr", COMPLEX_1, "faddeeva", "`log(ndtr(z))`, accurate in both tails.", 90)
ndtri = row("ndtri", REAL_1, "erfinv", "The inverse of `ndtr`.", 45)
ndtri_exp = row("ndtri_exp", REAL_1, "erfinv", "The inverse of `log_ndtr`.", 100)
