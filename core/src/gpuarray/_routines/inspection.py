"""Questions about shapes and dtypes. They neither upload nor wait."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.array_likes import host_array, unwrapped
from gpuarray._core.construction import stands_for_scalar

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = [
    "can_cast",
    "iscomplexobj",
    "isrealobj",
    "isscalar",
    "ndim",
    "result_type",
    "shape",
    "size",
]


def _outline(value: Any, attribute: str = "") -> Any:
    """A host array with the shape and dtype of `value`; or `value`, if `attribute` tells enough."""
    if not isinstance(value, ndarray):
        if hasattr(value, attribute):
            return value
        value = unwrapped(value)
    if isinstance(value, ndarray):
        return numpy.broadcast_to(numpy.zeros((), value.dtype), value.shape)
    host = host_array(value)
    return [_outline(item) for item in value] if host is None else host


def shape(a: Any) -> tuple[int, ...]:
    """The shape that `a` has as an array."""
    return a.shape if isinstance(a, ndarray) else numpy.shape(_outline(a, "shape"))


def ndim(a: Any) -> int:
    """The number of axes that `a` has as an array."""
    return len(shape(a))


def size(a: Any, axis: Any = None) -> int:
    """The number of elements of `a`, in all or along the given axes."""
    return numpy.size(_outline(a, "size" if axis is None else "shape"), axis)


def isscalar(element: object) -> bool:
    """Whether this is a Python or NumPy scalar, or a 0-d array that stands for one."""
    return stands_for_scalar(element) or numpy.isscalar(element)


def iscomplexobj(x: Any) -> bool:
    """Whether `x` has a complex dtype, whatever its values."""
    return numpy.iscomplexobj(_outline(x, "dtype"))


def isrealobj(x: Any) -> bool:
    """Whether `x` has a dtype that is not complex."""
    return not iscomplexobj(x)


def result_type(*arrays_and_dtypes: Any) -> numpy.dtype[Any]:
    """The dtype that NumPy's promotion gives for these arrays, scalars and dtypes."""
    return numpy.result_type(*(x.dtype if isinstance(x, ndarray) else x for x in arrays_and_dtypes))


def can_cast(from_: Any, to: DTypeLike, casting: str = "safe") -> bool:
    """Whether the rule `casting` allows a cast from this dtype, or this array's, to another."""
    rule: Any = casting
    return numpy.can_cast(from_.dtype if isinstance(from_, ndarray) else from_, to, rule)
