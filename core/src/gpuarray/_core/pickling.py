"""The pickle format of arrays.

Every later release must open what this one writes. So `gpuarray._rebuild_array` keeps its name, and
a change to its arguments takes a new version number while the old ones stay readable.
"""

from __future__ import annotations

import importlib
import os
import pickle
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core import pool_workers
from gpuarray._core.construction import stands_for_scalar, to_array
from gpuarray._core.subclassing import as_new_instance, is_subclass_instance, plain_view

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["_rebuild_array", "dtype_named", "dump", "dumps", "reduce", "restore_attributes"]

_VERSION = 1


def reduce(a: ndarray, as_buffer: bool) -> tuple[Any, ...]:
    """What `__reduce__` returns. With `as_buffer` the data can travel out of band."""
    order = "F" if a.flags.fnc else "C"
    with a.device:
        raw = plain_view(a).get(order=order).reshape(-1, order="A").view("u1")
    data = pickle.PickleBuffer(raw.data) if as_buffer else raw.tobytes()
    cls = type(a) if is_subclass_instance(a) else None
    arguments = (_VERSION, cls, a.dtype.name, a.shape, order, stands_for_scalar(a), data)
    if cls is None:
        return _rebuild_array, arguments
    # The state is a tuple, since subclasses written for NumPy append to it.
    return _rebuild_array, arguments, (object.__getstate__(a),)


def dtype_named(name: str) -> numpy.dtype[Any]:
    """The dtype of a stored name. NumPy knows bfloat16 only once ml_dtypes has been imported."""
    return numpy.dtype(
        importlib.import_module("ml_dtypes").bfloat16 if name == "bfloat16" else name
    )


def _rebuild_array(version: int, *fields: Any) -> ndarray:
    """The array of a pickle, on the current device."""
    if version != _VERSION:
        raise pickle.UnpicklingError(
            f"the array was pickled in format {version}, but this release reads only format "
            f"{_VERSION}: upgrade gpuarray"
        )
    cls, name, shape, order, is_scalar, data = fields
    dtype = dtype_named(name)
    if pool_workers.is_receiving_task():
        a = pool_workers.without_values(shape, dtype, order)
    else:
        a = to_array(numpy.frombuffer(data, "u1").view(dtype).reshape(shape, order=order))
        if is_scalar:
            return a[()]
    return a if cls is None else as_new_instance(a, cls)


_rebuild_array.__module__ = "gpuarray"


def restore_attributes(a: ndarray, state: tuple[Any, ...]) -> None:
    """Set the `__dict__` and the slots of a subclass's instance, from the state of `reduce`."""
    (attributes,) = state
    entries, slots = attributes if isinstance(attributes, tuple) else (attributes, {})
    if entries:
        vars(a).update(entries)
    for name, value in slots.items():
        setattr(a, name, value)


def dumps(a: ndarray) -> bytes:
    """`ndarray.dumps`."""
    return pickle.dumps(a, protocol=4)


def dump(a: ndarray, file: Any) -> None:
    """`ndarray.dump`."""
    data = dumps(a)
    if hasattr(file, "write"):
        file.write(data)
        return
    with open(os.fspath(file), "wb") as opened:
        opened.write(data)
