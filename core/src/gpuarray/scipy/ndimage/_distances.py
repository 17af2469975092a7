"""Distance transforms: how far each element is from the nearest zero, and where that is.

Each returns the distances, the indices or both, leaving out any that went to the caller's array.
"""

from __future__ import annotations

import math
import operator
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import evaluate
from gpuarray._core.subclassing import plain_view
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.indexing.coordinates import unravel_index
from gpuarray._routines.ranges import arange
from gpuarray._routines.selection import where
from gpuarray._routines.shaping import flip
from gpuarray.scipy.ndimage._arguments import as_input, for_each_axis
from gpuarray.scipy.ndimage._chamfer import chamfer, last_within
from gpuarray.scipy.ndimage._nearest import nearest_background
from gpuarray.scipy.ndimage._structures import as_structure, neighbourhood

if TYPE_CHECKING:
    from collections.abc import Sequence

__all__ = ["distance_transform_bf", "distance_transform_cdt", "distance_transform_edt"]

_METRICS = dict.fromkeys(("taxicab", "cityblock", "manhattan"), "taxicab") | {
    "chessboard": "chessboard"
}


class _Outputs(NamedTuple):
    return_distances: bool
    return_indices: bool
    distances: Any
    indices: Any
    shape: tuple[int, ...]
    dtype: str

    def check(self, error: type[Exception]) -> None:
        if not (self.return_distances or self.return_indices):
            raise RuntimeError("nothing to compute: set return_distances, return_indices or both")
        for name, wanted, given, shape, dtype in (
            ("distances", self.return_distances, self.distances, self.shape, self.dtype),
            ("indices", self.return_indices, self.indices, (len(self.shape), *self.shape), "int32"),
        ):
            if given is None:
                continue
            if not wanted:
                raise RuntimeError(
                    f"{name} would not be filled: set return_{name}, or leave it out"
                )
            if not isinstance(given, ndarray):
                raise TypeError(f"{name} must be a device array, not {type(given).__name__}")
            if given.shape != shape or given.dtype != dtype:
                raise error(
                    f"{name} must be {dtype} of shape {shape}, "
                    f"not {given.dtype} of shape {given.shape}"
                )
            if not given.flags.writeable:
                raise ValueError(f"{name} is read-only: pass a writeable array, or leave it out")

    def deliver(self, distances: ndarray | None, coordinates: Sequence[ndarray]) -> Any:
        """With nothing to compute, `distances` is None and there are no coordinates."""
        results, indices = [], self.indices
        # Whatever allocates comes first, so that running out of memory leaves both outputs alone.
        if self.return_indices and indices is None:
            indices = ndarray((len(self.shape), *self.shape), "i4")
        if self.distances is not None or self.indices is not None:
            evaluate(*coordinates)
        if self.return_distances and self.distances is None:
            made = ndarray(self.shape, self.dtype) if distances is None else distances
            results.append(made.astype(self.dtype, order="C", copy=False).reshape(self.shape))
        elif self.return_distances and distances is not None:
            plain_view(self.distances)[...] = distances.reshape(self.shape)
        if self.return_indices:
            if self.indices is None:
                results.append(indices)
            for axis, along in enumerate(coordinates[: len(self.shape)]):
                plain_view(indices)[axis] = along
        return tuple(results) if len(results) == 2 else results[0] if results else None


def _foreground(image: ndarray) -> ndarray:
    if image.size and max(image.shape, default=0) >= 2**31:  # indices are int32, as SciPy's are
        raise ValueError(f"every axis must be shorter than 2**31, but the shape is {image.shape}")
    found: ndarray = image if image.dtype.kind == "b" else image != 0
    return found if found.ndim else found[None]


def _spacings(sampling: Any, shape: tuple[int, ...]) -> list[float]:
    if sampling is None:
        return [1.0] * len(shape)
    spacings = [float(spacing) for spacing in for_each_axis(sampling, len(shape), "sampling")]
    # The kernels would take a square that overflows to mean that there is no zero.
    diagonal = math.hypot(*map(operator.mul, shape, spacings))
    if not math.isfinite(diagonal * diagonal):
        raise ValueError(f"sampling of {spacings} does not keep squared distances finite")
    return spacings


def distance_transform_edt(
    input: Any,
    sampling: Any = None,
    return_distances: bool = True,
    return_indices: bool = False,
    distances: ndarray | None = None,
    indices: ndarray | None = None,
    *,
    block_params: Any = None,
    float64_distances: bool = True,
) -> Any:
    """The exact Euclidean distance to the nearest zero, with `sampling` between elements.

    As in CuPy, `float64_distances=False` gives float32. CuPy's `block_params` must be None.
    """
    if block_params is not None:
        raise NotImplementedError("block_params tunes CuPy's kernels: leave it out")
    foreground = _foreground(as_input(input))
    shape, dtype = foreground.shape, "float64" if float64_distances else "float32"
    outputs = _Outputs(return_distances, return_indices, distances, indices, shape, dtype)
    outputs.check(RuntimeError)
    spacings = _spacings(sampling, shape)
    if foreground.size == 0:
        return outputs.deliver(None, [])
    found = nearest_background(foreground, "euclidean", spacings, located=return_indices)
    # With no zero at all, SciPy measures from the place just before the first along axis 0.
    reached, roots = found.reached(), None
    if return_distances:
        squares: Any = 0
        for axis, (extent, spacing) in enumerate(zip(shape, spacings, strict=True)):
            gaps = arange(axis == 0, extent + (axis == 0), dtype="f8") * spacing
            squares = squares + (gaps * gaps).reshape((-1,) + (1,) * (len(shape) - 1 - axis))
        roots = UFUNCS["sqrt"](where(reached, found.costs, squares))
    return outputs.deliver(
        roots, [where(reached, c, -(axis == 0)) for axis, c in enumerate(found.coordinates)]
    )


def distance_transform_cdt(
    input: Any,
    metric: Any = "chessboard",
    return_distances: bool = True,
    return_indices: bool = False,
    distances: ndarray | None = None,
    indices: ndarray | None = None,
) -> Any:
    """The number of steps to the nearest zero, or -1 if there is none.

    `metric` is "chessboard", "taxicab", or a structure of 3 elements along each axis. For a
    structure, or for the indices, it waits, and its time grows with the greatest distance.
    """
    image = as_input(input)
    foreground = _foreground(image)
    rank = foreground.ndim
    if foreground.size and sum(foreground.shape) - rank >= 2**31:
        raise ValueError(
            f"the distances are int32, but the corners of the shape {foreground.shape} are 2**31 "
            "steps apart or more: use distance_transform_edt"
        )
    if isinstance(metric, str):
        if metric not in _METRICS:
            raise ValueError(f"metric {metric!r} is not a structure or one of {[*_METRICS]}")
        structure = neighbourhood(rank, rank if metric == "chessboard" else 1)
    else:
        structure = as_structure(numpy.zeros(()) if metric is None else metric, rank)
        if structure.shape != (3,) * rank:
            raise ValueError(f"metric must have shape {(3,) * rank}, not {structure.shape}")
    outputs = _Outputs(return_distances, return_indices, distances, indices, image.shape, "int32")
    outputs.check(ValueError)
    if foreground.size == 0:
        return outputs.deliver(None, [])
    if isinstance(metric, str) and not return_indices:
        found = nearest_background(foreground, _METRICS[metric], [1] * rank, located=False)
        return outputs.deliver(where(found.reached(), found.costs.astype("i4"), -1), [])
    steps, origins = chamfer(foreground, structure, located=return_indices)
    return outputs.deliver(steps, [] if origins is None else unravel_index(origins, steps.shape))


def _last_nearest(foreground: ndarray, metric: str, spacings: list[float]) -> Sequence[ndarray]:
    """The coordinates of the nearest zero that is last in C order, or 0 if there is none."""
    if metric == "chessboard":
        found = nearest_background(foreground, metric, spacings, located=False)
        flat = last_within(foreground, where(found.reached(), found.costs, 0))
        return unravel_index(UFUNCS["maximum"](flat, 0), foreground.shape)
    # Mirrored and transposed, that zero is the first in Fortran order.
    found = nearest_background(flip(foreground).T, metric, spacings[::-1], located=True)
    return [
        flip(where(found.reached(), extent - 1 - along, 0)).T
        for extent, along in zip(foreground.shape, found.coordinates[::-1], strict=True)
    ]


def distance_transform_bf(
    input: Any,
    metric: str = "euclidean",
    sampling: Any = None,
    return_distances: bool = True,
    return_indices: bool = False,
    distances: ndarray | None = None,
    indices: ndarray | None = None,
) -> Any:
    """The "euclidean", "taxicab" or "chessboard" distance to the nearest zero.

    It gives the answers of SciPy's search through all pairs, by the faster method of the other
    transforms. As there, only the Euclidean metric has a `sampling`. Chessboard indices wait.
    """
    image = as_input(input)
    foreground = _foreground(image)
    name = (_METRICS | {"euclidean": "euclidean"}).get(metric.lower())
    if name is None:
        raise RuntimeError(f"metric {metric!r} is not 'euclidean' or one of {[*_METRICS]}")
    dtype = "float64" if name == "euclidean" else "uint32"
    outputs = _Outputs(return_distances, return_indices, distances, indices, image.shape, dtype)
    outputs.check(RuntimeError)
    spacings = _spacings(sampling, foreground.shape)
    if name != "euclidean":
        spacings = [1.0] * foreground.ndim
    if foreground.size == 0:
        return outputs.deliver(None, [])
    lengths = None
    if return_distances:
        found = nearest_background(foreground, name, spacings, located=False)
        if name == "euclidean":
            squares = where(found.reached(), found.costs.astype("f8"), sys.float_info.max)
            lengths = UFUNCS["sqrt"](squares)
        else:
            lengths = where(found.reached(), found.costs, 2**32 - 1)
    coordinates = _last_nearest(foreground, name, spacings) if return_indices else []
    return outputs.deliver(lengths, coordinates)
