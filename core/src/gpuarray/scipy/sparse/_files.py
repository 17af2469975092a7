"""Reads and writes SciPy's `.npz` files of sparse arrays."""

from __future__ import annotations

from typing import Any

import numpy

from gpuarray.scipy.sparse._base import Sparse, class_for, operand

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


def load_npz(file: Any) -> Any:
    """The sparse array in a file of `save_npz`. Its structure is checked, which waits."""
    with numpy.load(file, allow_pickle=False) as contents:
        if "format" not in contents:
            raise ValueError(f"{file} holds no sparse array: it has no entry 'format'")
        name = contents["format"].item()
        cls = class_for(
            name.decode() if isinstance(name, bytes) else name, bool(contents.get("_is_array"))
        )
        structure: list[Any]
        if cls.format != "coo":
            structure = [contents[each] for each in _STRUCTURES[cls.format]]
        else:
            structure = [
                contents["coords"] if "coords" in contents else (contents["row"], contents["col"])
            ]
        return cls((contents["data"], *structure), shape=contents["shape"])
