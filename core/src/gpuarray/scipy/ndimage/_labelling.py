"""Numbers the connected regions of an image."""

from __future__ import annotations

from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray.scipy.ndimage._arguments import as_input, as_output, deliver, target_for
from gpuarray.scipy.ndimage._bits import layout_of, pack
from gpuarray.scipy.ndimage._forest import Forest
from gpuarray.scipy.ndimage._structures import as_structure

__all__ = ["label"]


def _connections(structure: Any, rank: int) -> bytes:
    cube = as_structure(structure, rank)
    if cube.ndim != rank:
        raise RuntimeError(f"structure has {cube.ndim} axes, but must have the input's {rank}")
    if cube.shape != (3,) * rank:
        raise ValueError(f"structure must have 3 elements along every axis, not {cube.shape}")
    flat = cube.tobytes()
    if flat != flat[::-1]:
        raise AssertionError("structure must equal its mirror image, so that links go both ways")
    return flat


def _largest_label(dtype: numpy.dtype[Any]) -> int:
    if dtype.kind in "iu":
        return int(numpy.iinfo(dtype).max)
    # Floats count up to their first gap. SciPy fills booleans as it would bytes.
    return {"?": 255, "e": 2**11, "f": 2**24, "d": 2**53}.get(dtype.char, 2**8)


def _result(output: Any, image: ndarray) -> ndarray:
    if output is None:
        return ndarray(image.shape, "i4" if image.size < 2**31 - 2 else "i8")
    is_array = isinstance(output, ndarray | numpy.ndarray)
    if is_array and output.shape != image.shape:
        raise ValueError(f"output has shape {output.shape}, but the input has {image.shape}")
    dtype = numpy.dtype(output.dtype if is_array else output)
    if dtype.kind == "c":
        raise TypeError(f"labels cannot be {dtype}: give an integer output")
    return as_output(output if is_array else dtype, image)


def label(input: Any, structure: Any = None, output: Any = None) -> tuple[ndarray, int] | int:
    """Number the connected regions of nonzero elements from 1, in the order of their first.

    Returns the labels and their count, or only the count if `output` is an array. `structure` has
    3 elements along each axis, and is symmetric about its centre. It waits for the count.
    """
    image = as_input(input, real=True)
    connections = _connections(structure, image.ndim)
    result, count = _result(output, image), 0
    if image.size:
        forest = Forest(pack(image, layout_of(image.shape)), image.shape, connections)
        target, largest = target_for(result), _largest_label(result.dtype)
        count = int(forest.count)
        if count > largest:
            raise RuntimeError(f"{result.dtype} cannot hold {count} labels: give a wider output")
        forest.paint(target)
        deliver(target, result)
    return count if result is output else (result, count)
