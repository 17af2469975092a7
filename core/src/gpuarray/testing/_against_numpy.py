"""Comparing what gpuarray does with what NumPy does."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import numpy.testing

from gpuarray._core.array import ndarray
from gpuarray.cuda import get_current_stream
from gpuarray.testing._twins import twins

if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = ["assert_like_numpy", "assert_same", "public_type"]

__tracebackhide__ = True  # pytest then shows the caller's line


def _expect(where: str, what: str, actual: object, desired: object) -> None:
    if actual != desired:
        raise AssertionError(f"{where} has {what} {actual}, but NumPy's has {desired}")


def _moving_strides(a: Any) -> list[int | None]:
    return [step if extent > 1 else None for step, extent in zip(a.strides, a.shape, strict=True)]


def _compare_values(where: str, actual: Any, desired: Any, rtol: float, atol: float) -> None:
    if desired.dtype.name == "bfloat16":
        actual, desired = actual.astype("float32"), desired.astype("float32")
    if actual.tobytes() == desired.tobytes():
        return
    if rtol or atol:
        with numpy.errstate(all="ignore"):
            numpy.testing.assert_allclose(actual, desired, rtol, atol, err_msg=where)
        return
    numpy.testing.assert_array_equal(actual, desired, where)
    if desired.dtype.kind == "f":
        ours, theirs = (numpy.signbit(each[desired == 0]) for each in (actual, desired))
        numpy.testing.assert_array_equal(ours, theirs, f"the signs of the zeros of {where}")


def _kind(value: object) -> str:
    """Named tuples with the same fields count as one type, since each library has its own."""
    fields = getattr(value, "_fields", None)
    return type(value).__name__ if fields is None else f"tuple of {fields}"


def _compare(
    where: str, actual: Any, desired: Any, rtol: float, atol: float, strides: bool
) -> None:
    if isinstance(desired, ndarray):
        raise TypeError("the desired value is a device array: pass NumPy's result second")
    if isinstance(desired, (tuple, list, dict)):
        _expect(where, "type", _kind(actual), _kind(desired))
        _expect(where, "length", len(actual), len(desired))
        if isinstance(desired, dict):
            _expect(where, "keys", actual.keys(), desired.keys())
        for key in desired if isinstance(desired, dict) else range(len(desired)):
            _compare(f"{where}[{key!r}]", actual[key], desired[key], rtol, atol, strides)
    elif isinstance(actual, ndarray):
        desired = numpy.asarray(desired)
        _expect(where, "dtype", actual.dtype, desired.dtype)
        _expect(where, "shape", actual.shape, desired.shape)
        if strides and desired.size:
            _expect(where, "strides", _moving_strides(actual), _moving_strides(desired))
        _compare_values(where, actual.get(), desired, rtol, atol)
    elif isinstance(desired, (numpy.ndarray, numpy.generic)):
        kind = type(actual)
        raise AssertionError(f"{where} is a {kind.__module__}.{kind.__name__}, not a device array")
    else:
        _expect(where, "type", type(actual), type(desired))
        if isinstance(desired, (float, complex)):
            _compare_values(where, numpy.asarray(actual), numpy.asarray(desired), rtol, atol)
        else:
            _expect(where, "value", actual, desired)


def assert_same(
    actual: Any, desired: Any, *, rtol: float = 0, atol: float = 0, strides: bool = True
) -> None:
    """Fail unless a result of gpuarray's is NumPy's in dtype, shape, strides and values. Waits.

    Without a tolerance the values must be equal, with NaNs in the same places and the same signs on
    real zeros. Strides count only along axes that have a second element. Tuples, lists and dicts
    are compared item by item, and other values by type and equality.
    """
    _compare("the result", actual, desired, rtol, atol, strides)


def public_type(error: BaseException) -> type[BaseException]:
    """The class by which a program would catch `error`."""
    return next(kind for kind in type(error).__mro__ if "._" not in kind.__module__)


def _is_the_tests_own(error: Exception) -> bool:
    """Such an error would come from both runs, and so pass for agreement."""
    if isinstance(error, AttributeError):
        return error.obj is numpy
    return isinstance(error, (AssertionError, ImportError, NameError))


def assert_like_numpy(
    function: Callable[..., Any],
    /,
    *args: Any,
    rtol: float = 0,
    atol: float = 0,
    strides: bool = True,
) -> Any:
    """Fail unless `function(xp, *args)` does the same with `gpuarray` for `xp` as with `numpy`.

    Each run gets its own copy, with the same strides, of each NumPy array in `args`. The results
    must pass `assert_same`, and so must those copies afterwards. If NumPy raises, gpuarray must
    raise the same type. It returns gpuarray's result, or None if both raised. Waits.
    """
    made = {id(each): twins(each) for each in args if isinstance(each, (numpy.ndarray, ndarray))}
    pairs = [made.get(id(each), (each, each)) for each in args]

    def on_the_device() -> Any:
        result = function(sys.modules["gpuarray"], *(device for _, device in pairs))
        get_current_stream().synchronize()  # raises what a kernel found
        return result

    try:
        with numpy.errstate(all="ignore"):
            desired = function(numpy, *(host for host, _ in pairs))
    except Exception as error:
        if _is_the_tests_own(error):
            raise
        expected = error
    else:
        actual = on_the_device()
        assert_same(actual, desired, rtol=rtol, atol=atol, strides=strides)
        for place, (host, device) in enumerate(pairs):
            if host is not device:
                _compare(f"argument {place} after the call", device, host, rtol, atol, False)
        return actual
    try:
        on_the_device()
    except public_type(expected):
        return None
    except Exception as error:
        raise AssertionError(f"gpuarray raised {error!r}, but NumPy {expected!r}") from error
    raise AssertionError(f"gpuarray raised nothing, but NumPy raised {expected!r}")
