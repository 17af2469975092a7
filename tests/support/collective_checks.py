"""Runs what each rank of a group checks, whatever the transport and the number of ranks.

A check yields its comparisons and does not assert them, so that a rank with a wrong answer stays in
step with the others. Every rank can work out what every other one sends.
"""

import contextlib
import functools
import importlib
import traceback

import numpy

import gpuarray as xp

CHECKS = {}
UFUNCS = {"sum": numpy.add, "prod": numpy.multiply, "min": numpy.minimum, "max": numpy.maximum}
DTYPES = [numpy.dtype(code) for code in "?bhilBHILefdFD"]
with contextlib.suppress(ImportError):
    import ml_dtypes

    DTYPES.append(numpy.dtype(ml_dtypes.bfloat16))


def check(function):
    CHECKS[function.__name__] = function
    return function


def run_all(group, leave_out=()):
    """For each check's name, None or what went wrong."""
    for part in ("dense", "misused", "sparse"):
        importlib.import_module(f"support.{part}_collective_checks")
    return {name: run(group, each) for name, each in CHECKS.items() if name not in leave_out}


def run(group, function):
    wrong = []
    try:
        for label, found, expected in function(group):
            if isinstance(found, xp.ndarray):
                found = found.get()
            if not same(found, expected):
                wrong.append(f"{label}: {found!r}, but expected {expected!r}")
    except Exception:
        wrong.append(traceback.format_exc())
    return "\n".join(wrong[:5] + wrong[5:][-1:]) or None


def same(found, expected):
    if not isinstance(found, numpy.ndarray):
        return found == expected
    if (found.shape, found.dtype) != (expected.shape, expected.dtype):
        return False
    return bool(((found == expected) | ((found != found) & (expected != expected))).all())


def refusal(error, words, call, *arguments, **options):
    """A comparison that holds if the call raises `error` with `words` in its message."""
    try:
        call(*arguments, **options)
    except Exception as raised:
        found = words if words in str(raised) else str(raised)
        return call.__name__, (type(raised), found), (error, words)
    return call.__name__, "no error", (error, words)


def combined(terms, op="sum"):
    with numpy.errstate(all="ignore"):
        return numpy.asarray(functools.reduce(UFUNCS[op], terms))


def partner(group):
    """The last of an odd number of ranks is its own."""
    return min(group.rank ^ 1, group.n_devices - 1)
