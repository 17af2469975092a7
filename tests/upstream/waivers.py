"""Lets a test go on past a check that a documented difference breaks, so that the rest is checked.

Such a test is counted under that difference, never as a pass.
"""

import contextlib
import re
import warnings

import numpy
import pytest

import gpuarray
from upstream.evidence import SEEN

WORDING = "Expects LIBRARY's wording of a message. The type is right, and the other checks hold."
FLOATING_POINT = (
    "Expects a floating-point warning or error, or another `RuntimeWarning` about values. "
    "The other checks hold."
)
SCALAR_TYPE = "Expects a scalar to be an instance of NumPy's scalar type. The other checks hold."

_ABOUT_VALUES = re.compile("overflow|underflow|invalid|divide|encountered|All-NaN|empty slice")


def _check_wording(pattern, messages):
    if pattern is not None and not any(re.search(pattern, each) for each in messages):
        SEEN.waive(WORDING)


@contextlib.contextmanager
def raises(expected, match=None):
    try:
        with pytest.raises(expected) as caught:
            yield caught
            caught = None
    except pytest.fail.Exception:
        if caught is not None or expected not in (FloatingPointError, RuntimeWarning):
            raise
        SEEN.waive(FLOATING_POINT)
    else:
        caught.exception = caught.value  # unittest's name for it
        notes = getattr(caught.value, "__notes__", ())
        _check_wording(match, ["\n".join([str(caught.value), *notes])])


@contextlib.contextmanager
def warns(expected=Warning, match=None):
    with pytest.WarningsRecorder(_ispytest=True) as caught:
        yield caught
    messages = [str(each.message) for each in caught if issubclass(each.category, expected)]
    if messages:
        _check_wording(match, messages)
    elif expected is RuntimeWarning and (match is None or _ABOUT_VALUES.search(str(match))):
        SEEN.waive(FLOATING_POINT)
    else:
        pytest.fail(f"DID NOT WARN: expected {expected}, matching {match!r}")
    for each in caught:
        if not issubclass(each.category, expected):
            warnings.warn(each.message, stacklevel=1)


def expecting(manager, route=lambda function: function):
    """`manager` under both conventions: as a context, or given a function and its arguments."""

    def expect(expected=None, /, *call, **options):
        named = options.get("expected_warning") or options.get("expected_exception")
        expected = expected or named or Warning  # `pytest.warns` needs no category
        if not call:
            return manager(expected, options.get("match"))
        with manager(expected) as caught:
            result = route(call[0])(*call[1:], **options)
        return caught if isinstance(caught, pytest.ExceptionInfo) else result

    return expect


def is_instance(value, classes):
    if isinstance(value, classes):
        return True
    # Only a question about NumPy's classes: tests branch on `isinstance(x, float)`.
    asked = classes if isinstance(classes, tuple) else (classes,)
    if isinstance(value, gpuarray.ndarray) and gpuarray.isscalar(value):
        for each in asked:
            is_numpys = isinstance(each, type) and issubclass(each, numpy.generic)
            if is_numpys and issubclass(value.dtype.type, each):
                SEEN.waive(SCALAR_TYPE)
                return True
    return False
