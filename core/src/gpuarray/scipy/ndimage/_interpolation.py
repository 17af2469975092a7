"""SciPy's geometric transforms. Each works out its coordinates in SciPy's order of operations."""

from __future__ import annotations

import itertools
import math
import operator
import warnings
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._core.subclassing import plain_view
from gpuarray._routines.operands import on_host
from gpuarray.scipy.ndimage._arguments import as_input, as_output, deliver, for_each_axis, packed
from gpuarray.scipy.ndimage._prefilter import spline_filter, spline_filter1d
from gpuarray.scipy.ndimage._resampling import Affine, Spline, resample

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from numpy.typing import NDArray

__all__ = [
    "affine_transform",
    "geometric_transform",
    "map_coordinates",
    "rotate",
    "shift",
    "spline_filter",
    "spline_filter1d",
    "zoom",
]


def _result(output: Any, input: ndarray, shape: Sequence[int]) -> ndarray:
    shape = tuple(map(operator.index, shape))
    if not input.ndim or not shape:
        raise RuntimeError(
            f"input and output each need an axis, but have shapes {input.shape} and {shape}"
        )
    return as_output(output, input, shape, complex_output=input.dtype.kind == "c")


def _floats(value: Any, count: int, name: str) -> list[float]:
    return [float(each) for each in for_each_axis(value, count, name)]


def map_coordinates(
    input: Any,
    coordinates: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> ndarray:
    """The image's spline at the points `coordinates[:, ...]`."""
    spline = Spline.read(order, mode, cval, prefilter)
    input, table = as_input(input), as_input(coordinates, real=True)
    result = _result(output, input, table.shape[1:])
    if table.shape[0] != input.ndim:
        raise RuntimeError(
            f"coordinates has shape {table.shape}, but needs a row for each of {input.ndim} axes"
        )
    table = packed(table, numpy.dtype("f" if table.dtype == "f" else "d"))
    return resample(input, table, result, spline)


def geometric_transform(
    input: Any,
    mapping: Callable[..., Sequence[float]],
    output_shape: Sequence[int] | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    extra_arguments: tuple[Any, ...] = (),
    extra_keywords: dict[str, Any] | None = None,
) -> ndarray:
    """The image's spline at `mapping(position)`, for each position of the output.

    `mapping` runs in Python, once for each position, and only the interpolation runs on the device.
    Where speed matters, compute the coordinates with arrays and call `map_coordinates`.
    """
    spline, input = Spline.read(order, mode, cval, prefilter), as_input(input)
    result = _result(output, input, input.shape if output_shape is None else output_shape)
    if not callable(mapping):
        raise ValueError(f"mapping must be a Python callable, not {type(mapping).__name__}")
    table = numpy.empty((input.ndim, result.size))
    for index, position in enumerate(itertools.product(*map(range, result.shape))):
        point = mapping(position, *extra_arguments, **(extra_keywords or {}))
        if len(point) < input.ndim:
            raise ValueError(f"mapping must give {input.ndim} coordinates, but gave {point}")
        table[:, index] = [float(point[d]) for d in range(input.ndim)]
    return resample(input, to_array(table), result, spline)


def _read_affine(matrix: NDArray[Any], offset: Any, rank: int, output_rank: int) -> Affine:
    if matrix.shape in ((rank, rank + 1), (rank + 1, rank + 1)):
        if len(matrix) > rank and matrix[rank].tolist() != [0] * rank + [1]:
            raise ValueError(
                f"a homogeneous matrix must end with the row {[0] * rank + [1]}, "
                f"not {matrix[rank].tolist()}"
            )
        matrix, offset = matrix[:rank, :rank], matrix[:rank, rank]
    if matrix.shape != (rank, output_rank) and not matrix.shape == (rank,) == (output_rank,):
        raise RuntimeError(
            f"a matrix of shape {matrix.shape} cannot take the output's {output_rank} axes "
            f"to the input's {rank}: give one of shape {(rank, output_rank)}"
        )
    offsets = for_each_axis(offset, rank, "offset")
    if any(not isinstance(each, float) and numpy.ndim(each) for each in offsets):
        raise RuntimeError(f"offset must be a number or {rank} numbers, not {offsets}")
    offsets = [float(each) for each in offsets]
    if matrix.ndim == 2:
        absent = (0.0,) * (rank - output_rank)
        return Affine(tuple((*absent, *row) for row in matrix.tolist()), (*offsets,), (0.0,) * rank)
    pairs = list(zip(matrix.tolist(), offsets, strict=True))
    after = [0.0 if scale else each for scale, each in pairs]
    before = [each / scale if scale else 0.0 for scale, each in pairs]
    return Affine.diagonal(matrix.tolist(), after, before)


def affine_transform(
    input: Any,
    matrix: Any,
    offset: Any = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    texture_memory: bool = False,
) -> ndarray:
    """The image's spline at `matrix @ position + offset`, for each position of the output.

    `matrix` may be a diagonal, or homogeneous. It waits for a `matrix` or `offset` on the device.

    `texture_memory` reads a float32 image of 2 or 3 axes through the texture unit, at order 0 or 1,
    with weights of 8 bits. That waits for the device.
    """
    spline, input = Spline.read(order, mode, cval, prefilter), as_input(input)
    if output_shape is None:
        output_shape = output.shape if isinstance(output, ndarray) else input.shape
    result = _result(output, input, output_shape)
    affine = _read_affine(on_host(matrix).astype("d"), offset, input.ndim, result.ndim)
    if texture_memory:
        from gpuarray.scipy.ndimage._textures import resample_texture

        return resample_texture(input, affine, result, spline)
    return resample(input, affine, result, spline)


def shift(
    input: Any,
    shift: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> ndarray:
    """The image moved toward higher indices by `shift`, which need not be whole."""
    spline, input = Spline.read(order, mode, cval, prefilter), as_input(input)
    result, rank = _result(output, input, input.shape), input.ndim
    offset = [-each for each in _floats(shift, rank, "shift")]
    return resample(input, Affine.diagonal([1.0] * rank, offset, [0.0] * rank), result, spline)


def zoom(
    input: Any,
    zoom: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> ndarray:
    """The image with each extent multiplied by `zoom` and rounded.

    The centres of the first and last pixels stay in place, or with `grid_mode` their outer edges.
    """
    spline, input = Spline.read(order, mode, cval, prefilter), as_input(input)
    if isinstance(zoom, ndarray | numpy.ndarray) and zoom.dtype.kind == "f":
        # The extents are rounded in the factors' own precision: 25 * float32(0.1) is a tie.
        host = on_host(zoom)
        zoom = list(host) if host.ndim else host[()]
    factors, rank = for_each_axis(zoom, input.ndim, "zoom"), input.ndim
    shape = [round(float(n * factor)) for n, factor in zip(input.shape, factors, strict=True)]
    result = _result(output, input, shape)
    if prefilter and all(factor == 1 for factor in factors):
        return deliver(input, result)
    if grid_mode and mode in ("constant", "wrap"):
        message = f"mode {mode!r} ends at the pixels' centres: with grid_mode, use 'grid-{mode}'"
        warnings.warn(message, UserWarning, stacklevel=2)
    ends, half = (0, 0.5) if grid_mode else (1, 0.0)
    scales = [
        (old - ends) / (new - ends) if new > ends else 1.0
        for old, new in zip(input.shape, shape, strict=True)
    ]
    return resample(input, Affine.diagonal(scales, [-half] * rank, [half] * rank), result, spline)


def _rotation(degrees: float) -> NDArray[numpy.float64]:
    """The matrix of a turn. Quarter turns are taken out first, so that they are exact."""
    if not math.isfinite(degrees):
        raise ValueError(f"angle must be finite, not {degrees}")
    angle = abs(degrees) % 360
    quarters = int(angle // 45 + 1) // 2
    rest = math.radians(angle - 90 * quarters)
    cosine, sine = math.cos(rest), math.sin(rest)
    for _ in range(quarters):
        cosine, sine = -sine, cosine
    sine *= math.copysign(1, degrees)
    return numpy.array([[cosine, sine], [-sine, cosine]])


def _plane(axes: Sequence[int], rank: int) -> list[int]:
    given = list(axes)
    plane = sorted({int(axis) % rank for axis in given if axis in range(-rank, rank)})
    if len(given) != 2 or len(plane) != 2:
        raise ValueError(f"axes must be two different ones of the input's {rank}, not {axes}")
    return plane


def rotate(
    input: Any,
    angle: float,
    axes: Sequence[int] = (1, 0),
    reshape: bool = True,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> ndarray:
    """Each plane of two `axes`, turned by `angle` degrees about its centre.

    With `reshape`, the output's planes are large enough for all of the input's.
    """
    input = as_input(input)
    plane, matrix = _plane(axes, input.ndim), _rotation(float(angle))
    spline, shape = Spline.read(order, mode, cval, prefilter), list(input.shape)
    old = new = numpy.array([shape[axis] for axis in plane])
    if reshape:
        corners = matrix @ ([[0, 0, 1, 1], [0, 1, 0, 1]] * old[:, None])
        new = (numpy.ptp(corners, axis=1) + 0.5).astype(int)
        shape[plane[0]], shape[plane[1]] = new.tolist()
    result = _result(output, input, shape)
    offset = (old - 1) / 2 - matrix @ ((new - 1) / 2)
    last = [axis for axis in range(input.ndim) if axis not in plane] + plane
    affine = _read_affine(matrix, offset, 2, 2)
    planes = plain_view(result).transpose(last)
    resample(input.transpose(last), affine, planes, spline, stacked=input.ndim - 2)
    return result
