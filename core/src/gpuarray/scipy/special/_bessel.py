"""Bessel functions of whole order and real argument."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray.scipy.special._rows import REAL_1, WITH_ORDER, table

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = [
    "i0",
    "i0e",
    "i1",
    "i1e",
    "j0",
    "j1",
    "k0",
    "k0e",
    "k1",
    "k1e",
    "kn",
    "spherical_jn",
    "spherical_yn",
    "y0",
    "y1",
    "yn",
]

_ordinary = table("bessel_ordinary", REAL_1, 90)
j0 = _ordinary("j0", "special::bessel_j<0>(a)", "The Bessel function J of order 0.")
j1 = _ordinary("j1", "special::bessel_j<1>(a)", "The Bessel function J of order 1.")
y0 = _ordinary("y0", "special::bessel_y<0>(a)", "The Bessel function Y of order 0.")
y1 = _ordinary("y1", "special::bessel_y<1>(a)", "The Bessel function Y of order 1.")

_modified = table("bessel_modified", REAL_1, 70)
i0 = _modified("i0", "ga::i0(a)", "The modified Bessel function I of order 0.")
i1 = _modified("i1", "special::bessel_i1(a)", "The modified Bessel function I of order 1.")
k0 = _modified("k0", "special::bessel_k<0>(a)", "The modified Bessel function K of order 0.")
k1 = _modified("k1", "special::bessel_k<1>(a)", "The modified Bessel function K of order 1.")
i0e = _modified("i0e", "special::bessel_i_scaled<0>(a)", "``exp(-abs(x)) * i0(x)``.")
i1e = _modified("i1e", "special::bessel_i_scaled<1>(a)", "``exp(-abs(x)) * i1(x)``.")
k0e = _modified("k0e", "special::bessel_k_scaled<0>(a)", "``exp(x) * k0(x)``.")
k1e = _modified("k1e", "special::bessel_k_scaled<1>(a)", "``exp(x) * k1(x)``.")

_orders = table("bessel_orders", WITH_ORDER, 150)
yn = _orders("yn", "special::bessel_yn(a, b)", "The Bessel function Y of whole order n, at x.")
kn = _orders("kn", "special::bessel_kn(a, b)", "The modified Bessel function K of whole order n.")

_spherical = table("bessel_orders", "dd?->d", 150)
_jn = _spherical("spherical_jn", "special::spherical_bessel<false>(a, b, c)", "j(n, x), or j'.")
_yn = _spherical("spherical_yn", "special::spherical_bessel<true>(a, b, c)", "y(n, x), or y'.")


def spherical_jn(n: Any, z: Any, derivative: bool = False) -> ndarray:
    """The spherical Bessel function of the first kind, or its derivative, for real `z`."""
    result: ndarray = _jn(n, z, bool(derivative))
    return result


def spherical_yn(n: Any, z: Any, derivative: bool = False) -> ndarray:
    """The spherical Bessel function of the second kind, or its derivative, for real `z`."""
    result: ndarray = _yn(n, z, bool(derivative))
    return result
