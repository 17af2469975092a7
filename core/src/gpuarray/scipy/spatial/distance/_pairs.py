"""The distances between all pairs of points, by the kernels of `core/cuda/distance/pairs.cuh`."""

from __future__ import annotations

import itertools
import math
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Divisor, Written, may_overlap, on_demand
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.kernel_operands import contiguous
from gpuarray._routines.manipulation.joining import concatenate
from gpuarray._routines.operands import plain
from gpuarray._routines.selection import where
from gpuarray.scipy.spatial.distance import _vectors
from gpuarray.scipy.spatial.distance._metrics import Measure, measure_of, options_of
from gpuarray.scipy.spatial.distance._operands import as_points

if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = ["cdist", "directed_hausdorff", "distance_matrix", "pdist"]

_HEADER = "distance/pairs.cuh"
_THREADS = 256
# These have many sums or long terms, so a thread takes 2 by 2 pairs and not 4 by 4.
_HEAVY = ("Canberra", "Counts", "JensenShannon", "Minkowski")
_PAIRS_AT_ONCE = 1 << 25


def _launch(measure: Measure, target: ndarray) -> None:
    points = [contiguous(x, "d") for x in measure.points]
    a, b, struct = points[0], points[-1], f"distance::{measure.struct}"
    (rows, width), columns = a.shape, len(b)
    across, lane_bits = columns, 0
    if measure.struct == "Mahalanobis":
        blocks = -(-rows * columns // _THREADS)
    elif min(rows, columns) < 8 or (rows * columns < 1 << 16 and width >= 256):
        struct, lane_bits = f"distance::Direct<{struct}>", min(8, (width // 16).bit_length())
        blocks = -(-(rows * columns << lane_bits) // _THREADS)
    else:
        side = 2 if measure.struct in _HEAVY else 4
        struct = f"distance::Tiled<{struct}, {str(measure.weights is not None).lower()}, {side}>"
        across = -(-columns // (16 * side))
        blocks = -(-rows // (16 * side)) * across
    on_demand(_HEADER, struct, _THREADS)(
        *(blocks, a, b, measure.weights, Written(target), rows, columns, width, len(points) == 1),
        *(measure.p, measure.variant, Divisor(across), lane_bits),
    )


def _result(out: Any, shape: tuple[int, ...]) -> ndarray:
    if out is None:
        return ndarray(shape, "d")
    if not isinstance(out, ndarray):
        raise TypeError(f"out must be a device array, not {type(out).__name__}")
    if out.shape != shape or out.dtype != "d":
        raise ValueError(f"out must be float64 of shape {shape}, not {out.dtype} of {out.shape}")
    if not (out.flags.c_contiguous and out.flags.writeable and out.flags.aligned):
        raise ValueError("out must be C-contiguous, aligned and writeable: pass a new array")
    return out


def _has_kernel(metric: Any, points: list[ndarray], options: dict[str, Any]) -> bool:
    """Whether `metric` is one of our functions, and the kernel of its name can do this call."""
    return (
        getattr(metric, "__module__", None) == _vectors.__name__
        and options.keys() <= options_of(metric.__name__)
        and all(x.dtype.kind != "c" for x in points)
    )


def _distances(
    points: list[ndarray], shape: tuple[int, ...], metric: Any, out: Any, options: dict[str, Any]
) -> ndarray:
    if _has_kernel(metric, points, options):
        metric = metric.__name__
    if not isinstance(metric, str) and not callable(metric):
        raise TypeError(f"metric must be a name or a callable, not {metric!r}")
    result = _result(out, shape)
    measure = measure_of(metric, points, options) if isinstance(metric, str) else None
    if not result.size:
        return result
    read = points if measure is None or measure.weights is None else [*points, measure.weights]
    target = ndarray(shape, "d") if any(may_overlap(x, result) for x in read) else plain(result)
    if measure is None:
        pairs = itertools.product(*points) if points[1:] else itertools.combinations(points[0], 2)
        flat = target.reshape(-1)
        for index, pair in enumerate(pairs):
            flat[index] = metric(*pair, **options)
    else:
        _launch(measure, target)
    if not may_overlap(target, result):
        result[...] = target
    return result


def cdist(
    XA: Any, XB: Any, metric: str | Callable[..., Any] = "euclidean", out: Any = None, **kwargs: Any
) -> ndarray:
    """The float64 distance from each row of `XA` to each row of `XB`.

    `kwargs` are the metric's: `w`, `p`, `V` or `VI`. It waits to check a `w` that is on the device,
    and to invert the covariance if there is no `VI`. A callable is called for every pair of rows.
    """
    points = as_points(XA=XA, XB=XB)
    return _distances(points, (len(points[0]), len(points[1])), metric, out, kwargs)


def pdist(
    X: Any, metric: str | Callable[..., Any] = "euclidean", out: Any = None, **kwargs: Any
) -> ndarray:
    """The part of `cdist(X, X)` above the diagonal, row by row. See also `squareform`."""
    points = as_points(X=X)
    return _distances(points, (len(points[0]) * (len(points[0]) - 1) // 2,), metric, out, kwargs)


def distance_matrix(x: Any, y: Any, p: float = 2.0, threshold: int = 1000000) -> ndarray:
    """The Minkowski distance from each row of `x` to each row of `y`.

    Complex points are taken in parts of about `threshold` differences. Real ones need no parts.
    """
    a, b = as_points(x=x, y=y)
    if "c" not in (a.dtype.kind, b.dtype.kind):
        found = cdist(a, b, "minkowski", p=p)
        if p != math.inf:
            return found
        # The metric passes over NaN, and this function does not.
        rows, columns = (UFUNCS["isnan"](points).any(1) for points in (a, b))
        return where(rows[:, None] | columns, math.nan, found)
    result, step = ndarray((len(a), len(b)), "d"), max(1, threshold // max(1, b.size))
    for top in range(0, len(a), step):
        result[top : top + step] = _vectors.minkowski(a[top : top + step, None].astype("D"), b, p)
    return result


def directed_hausdorff(
    u: Any, v: Any, rng: Any = 0, *, seed: Any = None
) -> tuple[ndarray, ndarray, ndarray]:
    """The furthest that a row of `u` is from its nearest in `v`, and the indices of the two.

    `rng`, or `seed`, chooses among pairs that tie.
    """
    if seed is not None and not (type(rng) is int and rng == 0):
        raise TypeError("seed is the older name of rng: give only one of the two")
    a, b = as_points(u=u, v=v)
    if not (len(a) and len(b)):
        raise ValueError(f"u and v must each hold a point, but hold {len(a)} and {len(b)}")
    if "c" in (a.dtype.kind, b.dtype.kind):
        raise ValueError(f"u and v must be real, not {a.dtype} and {b.dtype}")
    random = rng if seed is None else seed
    if isinstance(seed, int | numpy.integer):
        random = numpy.random.RandomState(seed)
    elif not isinstance(random, numpy.random.RandomState):
        random = numpy.random.default_rng(random)
    first, second = (plain(random.permutation(len(x))) for x in (a, b))
    a, b, step = a[first], contiguous(b[second], "d"), max(1, _PAIRS_AT_ONCE // len(b))
    parts = (cdist(a[top : top + step], b, "sqeuclidean") for top in range(0, len(a), step))
    nearest = concatenate([part.min(1) for part in parts])
    row = len(a) - 1 - nearest[::-1].argmax()
    column = cdist(a[row][None], b, "sqeuclidean").argmin()
    return UFUNCS["sqrt"](nearest[row]), first[row], second[column]
