"""Differences, interpolation, convolution, polynomials and other numerical routines."""

from gpuarray._routines.numerics.closeness import allclose, array_equal, array_equiv, isclose
from gpuarray._routines.numerics.complex_parts import angle, iscomplex, isreal, real_if_close
from gpuarray._routines.numerics.convolution import convolve, correlate
from gpuarray._routines.numerics.differences import diff, ediff1d, trapezoid, unwrap
from gpuarray._routines.numerics.functions import i0, piecewise, sinc
from gpuarray._routines.numerics.gradients import gradient
from gpuarray._routines.numerics.interpolation import interp
from gpuarray._routines.numerics.polynomial_algebra import polyfit
from gpuarray._routines.numerics.polynomial_class import poly1d
from gpuarray._routines.numerics.polynomials import (
    poly,
    polyadd,
    polyder,
    polydiv,
    polyint,
    polymul,
    polysub,
    polyval,
    roots,
)
from gpuarray._routines.numerics.products import cross, outer
from gpuarray._routines.numerics.rounding import around, fix, round
from gpuarray._routines.numerics.special_values import isneginf, isposinf, nan_to_num
from gpuarray._routines.numerics.windows import bartlett, blackman, hamming, hanning, kaiser

__all__ = [
    "allclose",
    "angle",
    "around",
    "array_equal",
    "array_equiv",
    "bartlett",
    "blackman",
    "convolve",
    "correlate",
    "cross",
    "diff",
    "ediff1d",
    "fix",
    "gradient",
    "hamming",
    "hanning",
    "i0",
    "interp",
    "isclose",
    "iscomplex",
    "isneginf",
    "isposinf",
    "isreal",
    "kaiser",
    "nan_to_num",
    "outer",
    "piecewise",
    "poly",
    "poly1d",
    "polyadd",
    "polyder",
    "polydiv",
    "polyfit",
    "polyint",
    "polymul",
    "polysub",
    "polyval",
    "real_if_close",
    "roots",
    "round",
    "sinc",
    "trapezoid",
    "unwrap",
]
