"""NumPy's assertions. Each downloads the device arrays among its arguments, and so waits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy.testing

from gpuarray._routines.downloads import downloaded

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import DTypeLike, NDArray

__all__ = [
    "assert_allclose",
    "assert_almost_equal",
    "assert_approx_equal",
    "assert_array_almost_equal",
    "assert_array_almost_equal_nulp",
    "assert_array_equal",
    "assert_array_less",
    "assert_array_list_equal",
    "assert_array_max_ulp",
    "assert_equal",
]

__tracebackhide__ = True  # pytest then shows the caller's line


def assert_allclose(
    actual: Any,
    desired: Any,
    rtol: Any = 1e-7,
    atol: Any = 0,
    equal_nan: bool = True,
    err_msg: str = "",
    verbose: bool = True,
    *,
    strict: bool = False,
) -> None:
    """Fail unless `abs(actual - desired) <= atol + rtol * abs(desired)` everywhere."""
    arguments = downloaded((actual, desired, rtol, atol, equal_nan, err_msg, verbose))
    numpy.testing.assert_allclose(*arguments, strict=strict)


def assert_array_equal(
    actual: Any, desired: Any, err_msg: str = "", verbose: bool = True, *, strict: bool = False
) -> None:
    """Fail unless shapes and values agree. With `strict`, dtypes count and scalars don't spread."""
    arguments = downloaded((actual, desired, err_msg, verbose))
    numpy.testing.assert_array_equal(*arguments, strict=strict)


def assert_array_list_equal(
    xlist: Sequence[Any], ylist: Sequence[Any], err_msg: str = "", verbose: bool = True
) -> None:
    """`assert_array_equal` for each pair from two lists, or two tuples, of one length."""
    if not isinstance(xlist, (list, tuple)) or type(xlist) is not type(ylist):
        kinds = f"{type(xlist).__name__} and {type(ylist).__name__}"
        raise AssertionError(f"expected two lists or two tuples, but got {kinds}")
    if len(xlist) != len(ylist):
        raise AssertionError(f"the lengths differ: {len(xlist)} and {len(ylist)}")
    for place, (x, y) in enumerate(zip(xlist, ylist, strict=True)):
        assert_array_equal(x, y, f"item {place} {err_msg}".rstrip(), verbose)


def assert_equal(
    actual: Any, desired: Any, err_msg: str = "", verbose: bool = True, *, strict: bool = False
) -> None:
    """Fail unless two values are equal. It looks inside lists, tuples and dicts."""
    numpy.testing.assert_equal(*downloaded((actual, desired, err_msg, verbose)), strict=strict)


def assert_array_less(
    x: Any, y: Any, err_msg: str = "", verbose: bool = True, *, strict: bool = False
) -> None:
    """Fail unless each element of `x` is below that of `y`, or both are NaN."""
    numpy.testing.assert_array_less(*downloaded((x, y, err_msg, verbose)), strict=strict)


def assert_array_almost_equal(
    actual: Any, desired: Any, decimal: int = 6, err_msg: str = "", verbose: bool = True
) -> None:
    """Fail unless the arrays differ by less than `1.5 * 10**-decimal` everywhere."""
    arguments = downloaded((actual, desired, decimal, err_msg, verbose))
    numpy.testing.assert_array_almost_equal(*arguments)


def assert_almost_equal(
    actual: Any, desired: Any, decimal: int = 7, err_msg: str = "", verbose: bool = True
) -> None:
    """Like `assert_array_almost_equal`, for numbers or arrays, with one more decimal by default."""
    numpy.testing.assert_almost_equal(*downloaded((actual, desired, decimal, err_msg, verbose)))


def assert_approx_equal(
    actual: Any, desired: Any, significant: int = 7, err_msg: str = "", verbose: bool = True
) -> None:
    """Fail unless two numbers share this many leading digits."""
    numpy.testing.assert_approx_equal(*downloaded((actual, desired, significant, err_msg, verbose)))


def assert_array_almost_equal_nulp(x: Any, y: Any, nulp: float = 1) -> None:
    """Fail unless each difference is within `nulp` spacings of the larger magnitude."""
    numpy.testing.assert_array_almost_equal_nulp(*downloaded((x, y, nulp)))


def assert_array_max_ulp(
    a: Any, b: Any, maxulp: float = 1, dtype: DTypeLike | None = None
) -> NDArray[Any]:
    """Fail if a pair is more than `maxulp` floats apart. It returns the distances, on the host."""
    return numpy.testing.assert_array_max_ulp(*downloaded((a, b, maxulp, dtype)))
