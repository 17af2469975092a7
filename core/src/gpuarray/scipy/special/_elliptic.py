"""Elliptic integrals and functions. Legendre's forms take the parameter `m = k**2`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.ufunc import UFUNCS
from gpuarray.scipy.special._rows import COMPLEX_2, REAL_1, REAL_2, REAL_3, call_paired, row, table

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = [
    "agm",
    "ellipe",
    "ellipeinc",
    "ellipj",
    "ellipk",
    "ellipkinc",
    "ellipkm1",
    "elliprc",
    "elliprd",
    "elliprf",
    "elliprg",
    "elliprj",
]

_complete = table("elliptic", REAL_1, 150)
ellipk = _complete("ellipk", "special::ellipkm1(1.0 - a)", "The complete elliptic integral K(m).")
ellipkm1 = _complete("ellipkm1", "special::ellipkm1(a)", "``ellipk(1 - p)``, accurate for small p.")
ellipe = _complete("ellipe", "special::ellipe(a)", "The complete elliptic integral E(m).")

_binary = table("elliptic", REAL_2, 150)
ellipkinc = _binary("ellipkinc", "special::ellipkinc(a, b)", "The elliptic integral F(phi, m).")
ellipeinc = _binary("ellipeinc", "special::ellipeinc(a, b)", "The elliptic integral E(phi, m).")
agm = _binary("agm", "special::agm(a, b)", "The arithmetic-geometric mean.")

_XY = "special::to_double(a), special::to_double(b)"
_XYZ = f"{_XY}, special::to_double(c)"
_symmetric = table("carlson", f"{REAL_3} FFF->F DDD->D", 150)
elliprf = _symmetric("elliprf", f"special::elliprf({_XYZ})", "Carlson's integral RF(x, y, z).")
elliprd = _symmetric("elliprd", f"special::elliprd({_XYZ})", "Carlson's integral RD(x, y, z).")
elliprg = _symmetric("elliprg", f"special::elliprg({_XYZ})", "Carlson's integral RG(x, y, z).")
elliprc = table("carlson", COMPLEX_2, 100)(
    "elliprc", f"special::elliprc({_XY})", "Carlson's integral RC(x, y)."
)

_elliprj = table("carlson", "Fff->f Ddd->d", 150)(
    "elliprj", "special::elliprj(a.re, a.im, b, c)", "RJ(x, y, z, p), with x and y as x + yi."
)
_ellipj = row("ellipj", "ff->FF dd->DD", "jacobi_elliptic", "sn + i cn, and dn + i ph.")


def elliprj(x: Any, y: Any, z: Any, p: Any, /, out: Any = None, **options: Any) -> ndarray:
    """Carlson's integral RJ of real arguments; for a negative `p`, its principal value.

    It takes a ufunc's keywords.
    """
    result: ndarray = call_paired(_elliprj, (x, y, z, p), 0, out=out, **options)
    return result


def ellipj(u: Any, m: Any, /, out: tuple[ndarray | None, ...] | None = None) -> tuple[ndarray, ...]:
    """Jacobi's elliptic functions sn, cn and dn, and the amplitude, for `m` from 0 to 1."""
    targets = (None,) * 4 if out is None else out
    if not isinstance(targets, tuple):
        raise TypeError(f"out must be a tuple of four arrays, not {type(out).__name__}")
    if len(targets) != 4:
        raise ValueError(f"out must be a tuple of four arrays, but has {len(targets)}")
    parts = [part for pair in _ellipj(u, m) for part in (pair.real, pair.imag)]
    return tuple(UFUNCS["positive"](p, out=t) for p, t in zip(parts, targets, strict=True))
