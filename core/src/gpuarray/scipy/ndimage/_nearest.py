"""The nearest background of every element, by the kernels of `core/cuda/regions/distance.cuh`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Divisor, Written, on_demand
from gpuarray._core.kernel_types import ctype
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.indexing.taking import take_along_axis
from gpuarray.scipy.ndimage._arguments import packed

if TYPE_CHECKING:
    from collections.abc import Sequence

__all__ = ["Nearest", "nearest_background"]

_HEADER = "regions/distance.cuh"
_FAN_BITS = 3
_PIECE, _SHORT_LINE = 32, 256


class Nearest(NamedTuple):
    """What `nearest_background` finds."""

    costs: ndarray
    """Distances, squared if they are Euclidean, as uint32 or float64."""
    coordinates: list[ndarray]

    def reached(self) -> ndarray:
        """False, throughout, only if there is no background. Then the rest means nothing."""
        found: ndarray = self.costs < (math.inf if self.costs.dtype.kind == "f" else 2**31)
        return found


def _written(array: ndarray | None) -> Written | None:
    return None if array is None else Written(array)


def _first_axis(
    foreground: ndarray, kind: str, spacing: float, costs: ndarray, nearest: ndarray | None
) -> None:
    length = len(foreground)
    pieces, inner = -(-length // 32), foreground.size // length
    blocks, sizes = -(-pieces * inner // 256), (length, pieces, Divisor(inner))
    bits, reach = ndarray((pieces, inner), "u4"), ndarray((2, pieces, inner), "i4")
    survey = on_demand(_HEADER, "regions::SurveyPieces")
    survey(blocks, packed(foreground), Written(bits), Written(reach), *sizes)
    reach = packed(UFUNCS["maximum"].accumulate(reach, axis=1))
    spread = on_demand(_HEADER, f"regions::NearestInPieces<{kind}>")
    spread(blocks, bits, reach, Written(costs), _written(nearest), spacing, *sizes)


def _later_axis(
    source: ndarray, axis: int, kind: str, spacing: float, costs: ndarray, nearest: ndarray | None
) -> None:
    length, inner = source.shape[axis], math.prod(source.shape[axis + 1 :])
    kernel = on_demand(_HEADER, f"regions::NearestAlong<{kind}>")
    pieces, floors = length // _PIECE if length > _SHORT_LINE else 0, None
    if pieces:
        whole = source.reshape(-1, length, inner)[:, : pieces * _PIECE]
        floors = packed(whole.reshape(-1, pieces, _PIECE, inner).min(axis=2))
    coarse, coarse_points = None, 0
    coarsest = max((length - 1).bit_length() - 2, 0) // _FAN_BITS * _FAN_BITS
    for bits in range(coarsest, -1, -_FAN_BITS):
        points = -(1 - length >> bits) + 1
        count = source.size // length * points
        solved = ndarray(count, "i4") if bits else nearest
        kernel(
            -(-count // 256),
            *(source, floors, coarse, _written(solved), None if bits else Written(costs), spacing),
            *(count, length, pieces, bits, coarse_points, Divisor(inner), Divisor(points)),
        )
        coarse, coarse_points = solved, points


def nearest_background(
    foreground: ndarray, metric: str, spacings: Sequence[float], *, located: bool
) -> Nearest:
    """For booleans with at least one axis and one element. With `located`, it gives coordinates.

    Of several nearest elements it takes the first in Fortran order, but any for the chessboard.
    """
    shape = foreground.shape
    farthest = sum((extent - 1) ** (2 if metric == "euclidean" else 1) for extent in shape)
    whole = farthest < 2**31 and all(spacing == 1 for spacing in spacings)
    dtype = numpy.dtype("u4" if whole else "f8")
    kind = f"{ctype(dtype)}, regions::Metric::{metric}"
    source, coordinates = foreground, list[ndarray]()
    for axis, spacing in enumerate(spacings):
        costs, nearest = ndarray(shape, dtype), ndarray(shape, "i4") if located else None
        if axis:
            _later_axis(source, axis, kind, float(spacing), costs, nearest)
        else:
            _first_axis(source, kind, float(spacing), costs, nearest)
        if nearest is not None:
            coordinates = [*(take_along_axis(c, nearest, axis) for c in coordinates), nearest]
        source = costs
    return Nearest(source, coordinates)
