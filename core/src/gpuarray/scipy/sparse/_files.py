"""Reads and writes SciPy's `.npz` files of sparse arrays."""

from __future__ import annotations

from typing import Any

import numpy

from gpuarray._routines.creation import ones
from gpuarray._routines.ranges import arange
from gpuarray.scipy.sparse._arguments import read_shape, read_values
from gpuarray.scipy.sparse._base import Sparse, class_for
from gpuarray.scipy.sparse._building import kron
from gpuarray.scipy.sparse._operands import operand

__all__ = ["load_npz", "save_npz"]

_STRUCTURES = {"csr": ("indices", "indptr"), "csc": ("indices", "indptr"), "dia": ("offsets",)}


def save_npz(file: Any, matrix: Any, compressed: bool = True) -> None:
    """Write a sparse array to a file that SciPy's `load_npz` reads too. It waits."""
    matrix = operand(matrix)
    if not isinstance(matrix, Sparse):
        raise TypeError(f"save_npz takes a sparse array, but got a {type(matrix).__name__}")
    data, *structure = matrix._parts()
    if matrix.format != "coo":
        named = dict(zip(_STRUCTURES[matrix.format], structure, strict=True))
    elif matrix.ndim == 2:
        named = dict(zip(("row", "col"), structure[0], strict=True))
    else:
        named = {"coords": structure[0][0][None]}
    contents = {name: a.get() for name, a in named.items()}
    contents |= {"format": matrix.format.encode(), "shape": matrix.shape, "data": data.get()}
    if matrix._is_array:
        contents["_is_array"] = True
    (numpy.savez_compressed if compressed else numpy.savez)(file, **contents)


def _from_blocks(contents: Any, is_array: bool) -> Any:
    """SciPy's BSR, which is CSR whose entries are dense blocks of one shape, as COO."""
    data, shape = read_values(contents["data"]), read_shape(contents["shape"])
    block = data.shape[1:]
    if len(block) != 2 or 0 in block or any(n % m for n, m in zip(shape, block, strict=True)):
        raise ValueError(f"blocks of the shape {block} cannot tile a matrix of {shape}")
    parts = arange(len(data)), contents["indices"], contents["indptr"]
    grid = class_for("csr", True)(parts, (shape[0] // block[0], shape[1] // block[1]))
    entries = kron(grid, ones(block, bool))
    values = data[: grid.nnz].ravel()
    return class_for("coo", is_array)((values, entries.coords), shape)


def _from_archive(contents: Any) -> Any:
    name, is_array = contents["format"].item(), bool(contents.get("_is_array"))
    name = name.decode() if isinstance(name, bytes) else name
    if name == "bsr":
        return _from_blocks(contents, is_array)
    cls = class_for(name, is_array)
    if name != "coo":
        structure = [contents[each] for each in _STRUCTURES[name]]
    elif "coords" in contents:
        structure = [contents["coords"]]
    else:
        structure = [(contents["row"], contents["col"])]
    return cls((contents["data"], *structure), shape=contents["shape"])


def load_npz(file: Any) -> Any:
    """The sparse array in a file of `save_npz`, as COO if it is BSR. Checking it waits."""
    contents = numpy.load(file, allow_pickle=False)
    if isinstance(contents, numpy.ndarray):
        raise ValueError(f"{file} holds no sparse array, but one dense one: use gpuarray.load")
    with contents:
        if "format" not in contents:
            raise ValueError(f"{file} holds no sparse array: it has no entry 'format'")
        return _from_archive(contents)
