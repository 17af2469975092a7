"""For code that takes arrays and axes as arguments."""

from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from gpuarray._core.array import ndarray
from gpuarray._core.restriding import first_byte, reach

__all__ = ["byte_bounds", "normalize_axis_index", "normalize_axis_tuple"]


def byte_bounds(a: ndarray) -> tuple[int, int]:
    """The device addresses of the lowest byte of `a` and of the one after its highest."""
    low, high = reach(a)
    origin = a.data.ptr - first_byte(a)
    return origin + low, origin + high
