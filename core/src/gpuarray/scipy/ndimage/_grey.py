"""Grey morphology: erosions and dilations, and the operators that are made of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

from gpuarray._core.subclassing import plain_view
from gpuarray._core.ufunc import UFUNCS
from gpuarray._routines.operands import on_host
from gpuarray.scipy.ndimage._arguments import apart, as_input, as_output
from gpuarray.scipy.ndimage._extremes import extreme
from gpuarray.scipy.ndimage._steps import numeric_dtype
from gpuarray.scipy.ndimage._windows import warn_of_size

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = [
    "black_tophat",
    "grey_closing",
    "grey_dilation",
    "grey_erosion",
    "grey_opening",
    "morphological_gradient",
    "morphological_laplace",
    "white_tophat",
]


class _Element:
    """A structuring element with its boundary, which erodes and dilates."""

    def __init__(self, shape: tuple[Any, Any, Any], placing: tuple[Any, Any, Any, Any]) -> None:
        self.shape, self.placing = shape, placing

    def _apply(self, dilates: bool, input: ndarray, result: ndarray | None) -> ndarray:
        # Between two steps, SciPy's bools hold any byte that the structure makes of them.
        output = numeric_dtype(input.dtype) if result is None else result
        return extreme(dilates, input, *self.shape, output, *self.placing, mirrored=dilates)

    def erode(self, input: ndarray, result: ndarray | None = None) -> ndarray:
        return self._apply(False, input, result)

    def dilate(self, input: ndarray, result: ndarray | None = None) -> ndarray:
        return self._apply(True, input, result)


class _Operator(Protocol):
    def __call__(
        self,
        input: Any,
        size: Any = None,
        footprint: Any = None,
        structure: Any = None,
        output: Any = None,
        mode: Any = "reflect",
        cval: float = 0.0,
        origin: Any = 0,
        *,
        axes: Any = None,
    ) -> ndarray: ...


def _operator(body: Callable[[_Element, ndarray, ndarray], None]) -> _Operator:
    """Gives SciPy's parameters to `body(element, input, result)`, whose arrays do not overlap."""

    def operator(
        input: Any,
        size: Any = None,
        footprint: Any = None,
        structure: Any = None,
        output: Any = None,
        mode: Any = "reflect",
        cval: float = 0.0,
        origin: Any = 0,
        *,
        axes: Any = None,
    ) -> ndarray:
        if size is None and footprint is None and structure is None:
            raise ValueError("no window is given: pass a size, a footprint or a structure")
        warn_of_size(size, footprint)
        input = as_input(input, real=True)
        result = as_output(output, input)
        footprint, structure = (x if x is None else on_host(x) for x in (footprint, structure))
        element = _Element((size, footprint, structure), (mode, cval, origin, axes))
        body(element, apart(input, result), plain_view(result))
        return result

    operator.__name__ = operator.__qualname__ = body.__name__
    operator.__doc__ = f"{body.__doc__}\n\nIt waits for a footprint or a structure on the device."
    return operator


def _subtract(a: ndarray, b: ndarray, result: ndarray) -> None:
    """Of two sets, `a` holds `b`, so what differs is their difference."""
    both_sets = a.dtype.kind == b.dtype.kind == "b"
    UFUNCS["bitwise_xor" if both_sets else "subtract"](a, b, out=result)


@_operator
def grey_erosion(element: _Element, input: ndarray, result: ndarray) -> None:
    """The least of each window's elements, less their heights in `structure`."""
    element.erode(input, result)


@_operator
def grey_dilation(element: _Element, input: ndarray, result: ndarray) -> None:
    """The greatest of each mirrored window's elements, plus their heights in `structure`."""
    element.dilate(input, result)


@_operator
def grey_opening(element: _Element, input: ndarray, result: ndarray) -> None:
    """The dilation of the erosion, which removes small bright details."""
    element.dilate(element.erode(input), result)


@_operator
def grey_closing(element: _Element, input: ndarray, result: ndarray) -> None:
    """The erosion of the dilation, which removes small dark details."""
    element.erode(element.dilate(input), result)


@_operator
def morphological_gradient(element: _Element, input: ndarray, result: ndarray) -> None:
    """The dilation less the erosion."""
    UFUNCS["subtract"](element.dilate(input), element.erode(input, result), out=result)


@_operator
def morphological_laplace(element: _Element, input: ndarray, result: ndarray) -> None:
    """The dilation plus the erosion, less twice the input."""
    dilated = element.dilate(input)  # first, so that running out of memory leaves `result` alone
    element.erode(input, result)
    result += dilated
    result -= input
    result -= input


@_operator
def white_tophat(element: _Element, input: ndarray, result: ndarray) -> None:
    """The input less its opening: the small bright details."""
    _subtract(input, element.dilate(element.erode(input), result), result)


@_operator
def black_tophat(element: _Element, input: ndarray, result: ndarray) -> None:
    """The closing less the input: the small dark details."""
    _subtract(element.erode(element.dilate(input), result), input, result)
