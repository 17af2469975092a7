"""The named metrics: each prepares two sets of points for a struct of `distance/metrics.cuh`."""

from __future__ import annotations

import functools
import inspect
import math
from typing import TYPE_CHECKING, Any, NamedTuple

from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.manipulation.joining import concatenate
from gpuarray._routines.operands import on_host, plain
from gpuarray._routines.selection import where
from gpuarray.linalg import inv
from gpuarray.scipy.spatial.distance._operands import as_weights

if TYPE_CHECKING:
    from collections.abc import Callable

    from gpuarray._core.array import ndarray

__all__ = ["Measure", "measure_of", "options_of"]

# In the order of `Counts::Variant`.
_BOOLEAN = ("dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule")

_Sets = list["ndarray"]  # one matrix of float64 points for pdist, and two for cdist


class Measure(NamedTuple):
    """What a kernel needs."""

    struct: str
    points: _Sets
    weights: ndarray | None = None
    p: float = 0.0
    variant: int = 0


def _weighted(struct: str, variant: int, points: _Sets, w: Any = None) -> Measure:
    weights = None if w is None else as_weights(w, points[0].shape[1])
    return Measure(struct, points, weights, variant=variant)


def _minkowski(points: _Sets, p: float = 2.0, w: Any = None) -> Measure:
    struct = {1: "Cityblock", 2: "Squares", math.inf: "Chebyshev"}.get(float(p), "Minkowski")
    return _weighted(struct, 1, points, w)._replace(p=float(p))


def _hamming(points: _Sets, w: Any = None) -> Measure:
    w = None if w is None else on_host(w)
    measure = _weighted("Hamming", 0, points, w)
    return measure._replace(p=float(points[0].shape[1] if w is None else w.sum(dtype="d")))


def _counts(name: str, points: _Sets, w: Any = None) -> Measure:
    if name != "dice" or w is not None:  # SciPy's plain Dice takes numbers as they are
        points = [x != 0 for x in points]
    return _weighted("Counts", _BOOLEAN.index(name), points, w)


def _correlation(points: _Sets, w: Any = None, centered: bool = True) -> Measure:
    measure = _weighted("Cosine", 0, points, w)
    if not points[0].shape[1]:
        return Measure("BrayCurtis", points)  # 0 / 0
    weights = measure.weights

    def unit(x: ndarray) -> ndarray:
        if centered:
            x = x - (x.mean(1) if weights is None else x @ weights / weights.sum())[:, None]
        squares = x * x if weights is None else weights * x * x
        scaled: ndarray = x / UFUNCS["sqrt"](squares.sum(1, keepdims=True))
        return scaled

    return measure._replace(points=[unit(x) for x in points])


def _cosine(points: _Sets, w: Any = None) -> Measure:
    return _correlation(points, w, centered=False)


def _jensenshannon(points: _Sets) -> Measure:
    def shares(x: ndarray) -> ndarray:
        total = x.sum(1, keepdims=True)
        # The kernel puts a point with a negative coordinate infinitely far from all others.
        return where(total <= 0, -1.0, x / total)

    return Measure("JensenShannon", [shares(x) for x in points])


def _seuclidean(points: _Sets, V: Any = None) -> Measure:
    variances = concatenate(points).var(0, ddof=1) if V is None else contiguous(plain(V), "d")
    if variances.shape != points[0].shape[1:]:
        raise ValueError(f"V must have shape {points[0].shape[1:]}, not {variances.shape}")
    return Measure("Squares", points, 1 / variances, variant=1)


def _mahalanobis(points: _Sets, VI: Any = None) -> Measure:
    width = points[0].shape[1]
    if VI is None:
        x = concatenate(points)
        if len(x) <= width:
            raise ValueError(
                f"the covariance of {len(x)} points in {width} dimensions is singular: "
                f"give VI, or at least {width + 1} points"
            )
        x = x - x.mean(0)
        VI = inv(x.T @ x / (len(x) - 1))
    matrix = plain(VI)
    if matrix.shape != (width, width) and not matrix.size == width == 1:
        raise ValueError(f"VI must have shape {(width, width)}, not {matrix.shape}")
    return Measure("Mahalanobis", points, contiguous(matrix, "d"))


# By SciPy's names for each.
_TABLE: dict[str, Callable[..., Measure]] = {
    "braycurtis": functools.partial(_weighted, "BrayCurtis", 0),
    "canberra": functools.partial(_weighted, "Canberra", 0),
    "chebyshev chebychev cheby cheb ch": functools.partial(_weighted, "Chebyshev", 0),
    "cityblock cblock cb c": functools.partial(_weighted, "Cityblock", 0),
    "correlation co": _correlation,
    "cosine cos": _cosine,
    "euclidean euclid eu e": functools.partial(_weighted, "Squares", 1),
    "hamming matching hamm ha h": _hamming,
    "jensenshannon js": _jensenshannon,
    "mahalanobis mahal mah": _mahalanobis,
    "minkowski pnorm mi m": _minkowski,
    "seuclidean se s": _seuclidean,
    "sqeuclidean sqeuclid sqe": functools.partial(_weighted, "Squares", 0),
    "jacc ja j": functools.partial(_counts, "jaccard"),
    **{name: functools.partial(_counts, name) for name in _BOOLEAN},
}
_METRICS = {name: metric for names, metric in _TABLE.items() for name in names.split()}


@functools.cache
def options_of(name: str) -> frozenset[str]:
    """The options that the metric of this name takes."""
    return frozenset(list(inspect.signature(_METRICS[name]).parameters)[1:])


def measure_of(name: str, points: _Sets, options: dict[str, Any]) -> Measure:
    """The metric of this name, on these points."""
    key = name.lower().removeprefix("test_")  # which SciPy also accepts
    if key not in _METRICS:
        known = ", ".join(sorted(names.split()[0] for names in _TABLE if names != "jacc ja j"))
        raise ValueError(f"unknown distance metric {name!r}: give a callable, or one of {known}")
    if not options.keys() <= options_of(key):
        accepted = sorted(options_of(key))
        raise TypeError(f"metric {name!r} takes the options {accepted}, not {list(options)}")
    if any(x.dtype.kind == "c" for x in points):
        raise ValueError(f"metric {name!r} takes real points, not complex ones")
    return _METRICS[key]([contiguous(x, "d") for x in points], **options)
