"""Running totals. None waits. Long ones are added in blocks, so floats round unlike NumPy's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.array import ndarray
from gpuarray._core.construction import as_operand
from gpuarray._core.reductions import scan

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = ["cumprod", "cumsum", "nancumprod", "nancumsum"]


def cumsum(
    a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: ndarray | None = None
) -> ndarray:
    """Running sums along `axis`, or over all elements in C order."""
    return scan("sum", as_operand(a), axis, dtype, out)


def cumprod(
    a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: ndarray | None = None
) -> ndarray:
    """Running products along `axis`, or over all elements in C order."""
    return scan("prod", as_operand(a), axis, dtype, out)


def nancumsum(
    a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: ndarray | None = None
) -> ndarray:
    """`cumsum` with each NaN taken as zero."""
    return scan("nansum", as_operand(a), axis, dtype, out)


def nancumprod(
    a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: ndarray | None = None
) -> ndarray:
    """`cumprod` with each NaN taken as one."""
    return scan("nanprod", as_operand(a), axis, dtype, out)
