"""`at`: updates in place, at positions that may repeat."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import stands_for_scalar
from gpuarray._core.dedicated import FAULT, Typed, Walk, dedicated, may_overlap
from gpuarray._core.element import supported_dtype
from gpuarray._core.fold_types import DType
from gpuarray._core.indexing import element_positions
from gpuarray._core.subclassing import plain_view
from gpuarray._kernels.generic import RUN_PADDING
from gpuarray._routines.operands import plain
from gpuarray._routines.ordering import sort
from gpuarray._routines.shaping import broadcast_to
from gpuarray._routines.ufunc_methods.atomics import update_atomically
from gpuarray._routines.ufunc_methods.loops import Case, case_for

if TYPE_CHECKING:
    from gpuarray._core.ufunc import ufunc

__all__ = ["at"]

_RUNS = 16  # as `flag_runs` in core/cuda/ufunc_methods/in_order.cuh


def at(function: ufunc, a: ndarray, indices: Any, b: Any = None, /) -> None:
    """`a[indices] = function(a[indices], b)`, once for each time that an index occurs.

    Floats are added and subtracted atomically, so in no fixed order. It waits only for a mask.
    """
    name = function.__name__
    _check_call(function, a, b)
    a, values = plain_view(a), _second_input(b)
    inputs = (a.dtype,) if values is None else (a.dtype, values.dtype)
    case = _case(name, inputs)
    positions = element_positions(a, indices, f"{name}.at")
    if isinstance(values, ndarray):
        values = broadcast_to(values.copy() if may_overlap(values, a) else values, positions.shape)
    if case.types[-1].kind == "c" and a.dtype.kind != "c":
        numpy.empty(0, case.types[-1]).astype(a.dtype)  # warns that imaginary parts are lost
    if positions.size == 0 or a.size == 0:
        return
    if values is None or not update_atomically(name, case.types, a, positions, values):
        _update_in_order(case, a, positions.reshape(-1), values)


def _check_call(function: ufunc, a: object, b: object) -> None:
    name = function.__name__
    if function.nin > 2 or function.nout != 1:
        raise ValueError(f"at needs a ufunc of one or two inputs and one output, unlike {name}")
    if (b is None) != (function.nin == 1):
        raise ValueError(f"{name}.at {'needs a' if b is None else 'takes no'} second operand")
    if not isinstance(a, ndarray) or stands_for_scalar(a):
        got = "scalar" if isinstance(a, ndarray) else type(a).__name__
        raise TypeError(f"the first operand of {name}.at must be a gpuarray array, not a {got}")
    if not a.flags.writeable:
        raise ValueError(f"the first operand of {name}.at is read-only")


def _second_input(b: Any) -> Any:
    """A device array or a NumPy scalar. Unlike in a call, a Python number has a type of its own."""
    if isinstance(b, (int, float, complex, numpy.generic)):
        host = numpy.asarray(b)
        return host.astype(supported_dtype(host.dtype))[()]
    return None if b is None else plain(b)


@cache
def _case(name: str, inputs: tuple[DType, ...]) -> Case:
    types = getattr(numpy, name).resolve_dtypes((*inputs, inputs[0]), casting="unsafe")
    return case_for(name, tuple(map(supported_dtype, types)))


def _update_in_order(case: Case, a: ndarray, positions: ndarray, values: Any) -> None:
    """Sorts the updates by position, so that one thread can apply those of each element."""
    if isinstance(values, ndarray):
        order = positions.argsort(stable=True)
        positions, values = positions[order], values.reshape(-1)[order]
    else:
        positions = sort(positions)
    launch = dedicated(case.kernel)
    launch(
        -(-positions.size // launch.threads),
        FAULT if case.faults else None,
        case.operation | _RUNS << 32,
        Typed(a, case.types[0], write=True),
        Typed(0 if values is None else values, case.types[-2]),
        Typed(a, case.types[-1], write=True),
        positions,
        positions.size,
        Walk(a.shape, a.strides),
        bytes(RUN_PADDING),
    )
