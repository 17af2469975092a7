"""The distance between two vectors, as an elementwise expression that fuses into a reduction.

Each function waits to check weights `w` that are on the device.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.operands import plain, with_rank
from gpuarray._routines.selection import where
from gpuarray.scipy.spatial.distance._operands import as_weights

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = [
    "braycurtis",
    "canberra",
    "chebyshev",
    "cityblock",
    "correlation",
    "cosine",
    "dice",
    "euclidean",
    "hamming",
    "jaccard",
    "jensenshannon",
    "mahalanobis",
    "minkowski",
    "rogerstanimoto",
    "russellrao",
    "seuclidean",
    "sokalsneath",
    "sqeuclidean",
    "yule",
]


class _Vectors:
    """Two vectors and their weights. Those whose dtype is not of the `kinds` become float64."""

    def __init__(self, u: Any, v: Any, w: Any, kinds: str = "fc", stacks: bool = False) -> None:
        given = plain(u), plain(v)
        ranks = {x.ndim for x in given}
        if ranks == {0} or not (stacks or ranks == {1}):
            raise ValueError(f"u and v must be 1-D, not of shapes {[x.shape for x in given]}")
        if "c" not in kinds and any(x.dtype.kind == "c" for x in given):
            raise TypeError("this distance takes real vectors, not complex ones")
        self.u, self.v = (x if x.dtype.kind in kinds else x.astype("d") for x in given)
        self.given = given
        self.width = max(x.shape[-1] for x in given if x.ndim)
        self.w = None if w is None else as_weights(w, self.width)

    def difference(self) -> ndarray:
        u, v = self.given
        if u.dtype.kind == v.dtype.kind == "i" and self.u.dtype.kind == "f":
            # Integers above 2^53, such as times, lose their difference if converted first.
            return (u.astype("q") - v).astype("d")
        return self.u - self.v

    def gaps(self) -> ndarray:
        return abs(self.difference())

    def require_equal_lengths(self) -> None:
        if self.u.shape != self.v.shape:
            raise ValueError(
                f"u and v must have equal lengths, not {len(self.u)} and {len(self.v)}"
            )

    def weigh(self, terms: Any) -> Any:
        return terms if self.w is None else self.w * terms

    def sum(self, terms: Any) -> Any:
        return self.weigh(terms).sum(-1)

    def mean(self, terms: Any) -> Any:
        return self.sum(terms) / (self.width if self.w is None else self.w.sum())

    def largest(self, terms: ndarray) -> ndarray:
        return (terms if self.w is None else where(self.w > 0, terms, 0)).max(-1)


def _counts(u: Any, v: Any, w: Any) -> list[Any]:
    """How much weight is where both are true, only `u`, only `v`, and neither."""
    x = _Vectors(u, v, w, "f")
    u, v = x.u.astype("d"), x.v.astype("d")
    return [x.sum(a * b) for a in (u, 1 - u) for b in (v, 1 - v)]


def _ratio(part: Any, whole: Any) -> ndarray:
    """`part / whole`, with 0 for 0 / 0."""
    return where(part == 0, 0.0, part / whole)


def _root(x: Any) -> ndarray:
    root: ndarray = UFUNCS["sqrt"](x)
    return root


def minkowski(u: Any, v: Any, p: float = 2, w: Any = None) -> ndarray:
    """The p-norm of `u - v` along the last axis."""
    if not p > 0:
        raise ValueError(f"p must be greater than 0, not {p}")
    x, p = _Vectors(u, v, w, stacks=True), float(p)
    return x.largest(x.gaps()) if p == math.inf else plain(x.sum(x.gaps() ** p) ** (1 / p))


def euclidean(u: Any, v: Any, w: Any = None) -> ndarray:
    """The length of `u - v` along the last axis."""
    return minkowski(u, v, 2, w)


def sqeuclidean(u: Any, v: Any, w: Any = None) -> ndarray:
    """The sum of `abs(u - v)**2` along the last axis, in their dtype even if that is complex."""
    x = _Vectors(u, v, w, stacks=True)
    difference = x.difference()
    # Weighing first keeps a square that overflows out of the sum where its weight is zero.
    return plain((x.weigh(difference) * difference.conj()).sum(-1))


def seuclidean(u: Any, v: Any, V: Any) -> ndarray:
    """The length of `u - v` along the last axis, with each square divided by a variance of `V`."""
    x, variances = _Vectors(u, v, None, stacks=True), plain(V)
    if variances.shape != (x.width,):
        raise TypeError(f"V must have shape {(x.width,)}, not {variances.shape}")
    return _root(x.sum(x.gaps() ** 2 / variances.astype("d")))


def mahalanobis(u: Any, v: Any, VI: Any) -> ndarray:
    """The length of `u - v` under the inverse covariance `VI`."""
    difference = _Vectors(u, v, None).difference()
    return _root(difference @ with_rank(plain(VI), 2) @ difference)


def cityblock(u: Any, v: Any, w: Any = None) -> ndarray:
    """The sum of `abs(u - v)`."""
    x = _Vectors(u, v, w, "ifc")
    return plain(x.sum(x.gaps()))


def chebyshev(u: Any, v: Any, w: Any = None) -> ndarray:
    """The largest of `abs(u - v)` whose weight is not zero."""
    x = _Vectors(u, v, w, "ifc")
    return x.largest(x.gaps())


def braycurtis(u: Any, v: Any, w: Any = None) -> ndarray:
    """The sum of `abs(u - v)` over that of `abs(u + v)`."""
    x = _Vectors(u, v, w, "c")
    return plain(x.sum(x.gaps()) / x.sum(abs(x.u + x.v)))


def canberra(u: Any, v: Any, w: Any = None) -> ndarray:
    """The sum of `abs(u - v) / (abs(u) + abs(v))`, less the terms that are NaN."""
    x = _Vectors(u, v, w, "c")
    terms = x.gaps() / (abs(x.u) + abs(x.v))
    return plain(x.sum(where(UFUNCS["isnan"](terms), 0.0, terms)))


def correlation(u: Any, v: Any, w: Any = None, centered: bool = True) -> ndarray:
    """1 less the correlation of `u` and `v`. Unless `centered`, their means stay in."""
    x = _Vectors(u, v, w, "f")
    x.require_equal_lengths()
    u, v = (x.u - x.mean(x.u), x.v - x.mean(x.v)) if centered else (x.u, x.v)
    return plain(1 - x.sum(u * v) / _root(x.sum(u * u) * x.sum(v * v))).clip(0, 2)


def cosine(u: Any, v: Any, w: Any = None) -> ndarray:
    """1 less the cosine of the angle between `u` and `v`."""
    return correlation(u, v, w, centered=False)


def jensenshannon(
    p: Any, q: Any, base: float | None = None, *, axis: int = 0, keepdims: bool = False
) -> ndarray:
    """The root of the Jensen-Shannon divergence of `p` and `q`, each scaled to a sum of 1."""
    x = _Vectors(p, q, None, "f", stacks=True)
    p, q = (each / each.sum(axis, keepdims=True) for each in (x.u, x.v))
    left, right = (where(a == 0, 0, a * UFUNCS["log"](2 * a / (p + q))) for a in (p, q))
    total = where((p < 0) | (q < 0), math.inf, left + right).sum(axis, keepdims=keepdims)
    return _root(UFUNCS["maximum"](total, 0) / (2 if base is None else 2 * math.log(base)))


def hamming(u: Any, v: Any, w: Any = None) -> ndarray:
    """The share of places at which `u` and `v` differ."""
    x = _Vectors(u, v, w, "biufc")
    x.require_equal_lengths()
    return plain(x.mean(x.u != x.v))


def jaccard(u: Any, v: Any, w: Any = None) -> ndarray:
    """Among the places at which either vector is not zero, the share at which only one is."""
    both, first, second, _ = _counts(plain(u) != 0, plain(v) != 0, w)
    return _ratio(first + second, both + first + second)


def dice(u: Any, v: Any, w: Any = None) -> ndarray:
    """The places at which Boolean vectors differ, over the true values of both together."""
    both, first, second, _ = _counts(u, v, w)
    return plain((first + second) / (2 * both + first + second))


def rogerstanimoto(u: Any, v: Any, w: Any = None) -> ndarray:
    """The share of places at which Boolean vectors differ, with those counted twice."""
    both, first, second, neither = _counts(u, v, w)
    return plain(2 * (first + second) / (both + neither + 2 * (first + second)))


def russellrao(u: Any, v: Any, w: Any = None) -> ndarray:
    """The share of places at which Boolean vectors are not both true."""
    both, first, second, neither = _counts(u, v, w)
    return plain((first + second + neither) / (both + first + second + neither))


def sokalsneath(u: Any, v: Any, w: Any = None) -> ndarray:
    """`jaccard` of Boolean vectors, with differences counted twice. It waits for the device."""
    both, first, second, _ = _counts(u, v, w)
    whole = both + 2 * (first + second)
    if whole == 0:
        raise ValueError("sokalsneath has no value for two vectors that are false everywhere")
    return plain(2 * (first + second) / whole)


def yule(u: Any, v: Any, w: Any = None) -> ndarray:
    """1 less Yule's coefficient of association of two Boolean vectors."""
    both, first, second, neither = _counts(u, v, w)
    return _ratio(2 * first * second, both * neither + first * second)
