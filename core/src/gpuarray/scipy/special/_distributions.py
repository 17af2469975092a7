"""Distribution functions, their complements and their inverses."""

from gpuarray.scipy.special._rows import REAL_1, REAL_2, REAL_3, WITH_ORDER, row

__all__ = [
    "bdtr",
    "bdtrc",
    "bdtri",
    "btdtria",
    "btdtrib",
    "chdtr",
    "chdtrc",
    "chdtri",
    "chdtriv",
    "fdtr",
    "fdtrc",
    "fdtri",
    "gdtr",
    "gdtrc",
    "gdtria",
    "gdtrib",
    "gdtrix",
    "kolmogi",
    "kolmogorov",
    "nbdtr",
    "nbdtrc",
    "nbdtri",
    "pdtr",
    "pdtrc",
    "pdtri",
    "pdtrik",
    "stdtr",
    "stdtridf",
    "stdtrit",
]

_BETA, _GAMMA = "beta_distributions", "gamma_distributions"
_TRIALS = "fff->f dld->d ddd->d"
_COUNTS = "lld->d fff->f ddd->d"

bdtr = row("bdtr", _TRIALS, _BETA, "Given `k, n, p`, the chance of at most k successes in n.")
bdtrc = row("bdtrc", _TRIALS, _BETA, "`1 - bdtr(k, n, p)`, without the loss.")
bdtri = row("bdtri", _TRIALS, _BETA, "Given `k, n, y`, the p with `bdtr(k, n, p) = y`.")

nbdtr = row(
    "nbdtr", _COUNTS, _BETA, "Given `k, n, p`, the chance of at most k failures before n successes."
)
nbdtrc = row("nbdtrc", _COUNTS, _BETA, "`1 - nbdtr(k, n, p)`, without the loss.")
nbdtri = row("nbdtri", _COUNTS, _BETA, "Given `k, n, y`, the p with `nbdtr(k, n, p) = y`.")

btdtria = row("btdtria", REAL_3, _BETA, "Given `p, b, x`, the a with `betainc(a, b, x) = p`.")
btdtrib = row("btdtrib", REAL_3, _BETA, "Given `a, p, x`, the b with `betainc(a, b, x) = p`.")

fdtr = row("fdtr", REAL_3, _BETA, "Given `dfn, dfd, x`, the F distribution function.")
fdtrc = row("fdtrc", REAL_3, _BETA, "`1 - fdtr(dfn, dfd, x)`, without the loss.")
fdtri = row("fdtri", REAL_3, _BETA, "Given `dfn, dfd, p`, the x with `fdtr(dfn, dfd, x) = p`.")

stdtr = row("stdtr", REAL_2, _BETA, "Given `df, t`, Student's distribution function.")
stdtrit = row("stdtrit", REAL_2, _BETA, "Given `df, p`, the t with `stdtr(df, t) = p`.")
stdtridf = row("stdtridf", REAL_2, _BETA, "Given `p, t`, the df with `stdtr(df, t) = p`, or NaN.")

gdtr = row("gdtr", REAL_3, _GAMMA, "Given `rate, shape, x`, the gamma distribution function.")
gdtrc = row("gdtrc", REAL_3, _GAMMA, "`1 - gdtr(a, b, x)`, without the loss.")
gdtria = row("gdtria", REAL_3, _GAMMA, "Given `p, b, x`, the a with `gdtr(a, b, x) = p`.")
gdtrib = row("gdtrib", REAL_3, _GAMMA, "Given `a, p, x`, the b with `gdtr(a, b, x) = p`.")
gdtrix = row("gdtrix", REAL_3, _GAMMA, "Given `a, b, p`, the x with `gdtr(a, b, x) = p`.")

chdtr = row("chdtr", REAL_2, _GAMMA, "Given `v, x`, the chi-square distribution function.")
chdtrc = row("chdtrc", REAL_2, _GAMMA, "`1 - chdtr(v, x)`, without the loss.")
chdtri = row("chdtri", REAL_2, _GAMMA, "Given `v, p`, the x with `chdtrc(v, x) = p`.")
chdtriv = row("chdtriv", REAL_2, _GAMMA, "Given `p, x`, the v with `chdtr(v, x) = p`.")

pdtr = row(
    "pdtr", REAL_2, _GAMMA, "Given `k, m`, the Poisson chance of at most k events of mean m."
)
pdtrc = row("pdtrc", REAL_2, _GAMMA, "`1 - pdtr(k, m)`, without the loss.")
pdtri = row("pdtri", WITH_ORDER, _GAMMA, "Given `k, y`, the m with `pdtr(k, m) = y`.")
pdtrik = row("pdtrik", REAL_2, _GAMMA, "Given `p, m`, the real k >= 0 at which `pdtr` reaches p.")

kolmogorov = row(
    "kolmogorov", REAL_1, "kolmogorov", "The upper tail of Kolmogorov's distribution.", 80
)
kolmogi = row("kolmogi", REAL_1, "kolmogorov", "The inverse of `kolmogorov`.")
