"""Sees each function just before a test calls it, and notes whose it is."""

import atexit
import fnmatch
import functools
import inspect
import re
import sys

import numpy
import pytest

import gpuarray
from upstream import waivers
from upstream.evidence import SEEN
from upstream.namespace import is_host_array_class, numpy_original
from upstream.transfers import download, on_the_host

# NumPy's functions that make inputs, compare results or set the scene. None is ever under test.
_LENT = (
    *("numpy.random.*", "numpy.testing.*", "numpy.ma.testutils.*", "numpy._utils.*"),
    *("numpy.polynomial.*", "numpy._core.tests.*"),
    # Ours warn that "raise" cannot work, which would end a test that expects nothing to be raised.
    *("numpy.errstate", "numpy.seterr"),
)
# By the start of a file's id. These are NumPy's there even if we have them.
_LENT_TO = {
    # The slow twin of `isin` searches a list on the host.
    "lib/test_arraysetops.py": ("numpy.vectorize",),
    # They read the table of exact results, which is a record array of strings.
    "_core/test_umath_accuracy.py": (
        *("numpy.genfromtxt", "numpy.unique", "numpy.vectorize", "numpy.ndarray.*"),
    ),
}
_REFUSAL = re.compile(r"(?:gpuarray does not support|a device array cannot hold) the dtype (.*)")


class BorrowedError(Exception):
    """Stops a test that is about to test NumPy instead of us."""

    def __str__(self):
        return f"the test calls {self.args[0]}, which gpuarray does not have"


def route(function):
    """What to call in place of `function`. For one of ours, in a test, that is itself."""
    if substitute := _SUBSTITUTES.get(id(function)):
        return substitute
    name = _full_name(function)
    if name.startswith("gpuarray"):
        original = numpy_original(function)
        if original and _is_lent(_full_name(original), SEEN.file):
            return on_the_host(original)
        SEEN.used_gpuarray = True
        return function if SEEN.test else _with_fallback(function)
    if not name.startswith("numpy.") or _is_shared(function):
        return function
    if name.endswith(".shuffle"):
        return functools.partial(_shuffle, function)
    if not SEEN.test or _is_lent(name, SEEN.file):
        return on_the_host(function)
    owner = getattr(function, "__self__", None)
    if type(owner) is numpy.ndarray and owner.dtype.kind not in "biufc":
        SEEN.refused_dtype = SEEN.refused_dtype or str(owner.dtype)
    SEEN.borrowed = SEEN.borrowed or name
    raise BorrowedError(name)


def watch_refusals():
    """Note each unsupported dtype, also where a test expects a TypeError for another cause."""

    def raised(code, offset, error):
        if type(error) is TypeError and "/gpuarray/_" not in code.co_filename:
            SEEN.refused_dtype = SEEN.refused_dtype or refused_dtype(error)

    monitoring = sys.monitoring
    tool = next(each for each in (3, 4, 2) if monitoring.get_tool(each) is None)
    monitoring.use_tool_id(tool, "gpuarray's dtypes")
    monitoring.register_callback(tool, monitoring.events.RAISE, raised)
    monitoring.set_events(tool, monitoring.events.RAISE)
    atexit.register(monitoring.set_events, tool, 0)


def refused_dtype(error):
    found = _REFUSAL.match(str(error))
    return found[1] if found else ""


def _full_name(function):
    while isinstance(function, functools.partial):
        function = function.func
    if isinstance(function, type):
        return _class_name(function)
    if isinstance(function, numpy.ufunc):
        return f"{getattr(function, '__module__', 'numpy._ufuncs')}.{function.__name__}"
    if not inspect.isroutine(function):
        return _class_name(type(function))
    owner = getattr(function, "__self__", None)
    if isinstance(owner, numpy.ufunc):
        return _full_name(owner)
    name = getattr(function, "__name__", "")
    if isinstance(owner, gpuarray.lib.npyio.NpzFile):  # which inherits most methods from NumPy's
        return f"{_class_name(type(owner))}.{name}"
    if module := getattr(function, "__module__", None):
        return f"{module}.{name}"
    owner = getattr(function, "__objclass__", owner)
    return f"{_class_name(owner if isinstance(owner, type) else type(owner))}.{name}"


def _class_name(kind):
    """A test's own subclass of an array goes by the name of its base."""
    if is_host_array_class(kind) or issubclass(kind, gpuarray.ndarray):
        packages = ("numpy", "gpuarray")
        kind = next(each for each in kind.__mro__ if each.__module__.split(".")[0] in packages)
    return f"{kind.__module__}.{kind.__name__}"


def _is_shared(function):
    """Whether a program that imports only gpuarray gets this very object: dtypes and scalars."""
    shared = (numpy.generic, numpy.dtype, Exception)
    owner = getattr(function, "__self__", None) if not isinstance(function, type) else function
    return (
        numpy_original(function) is function
        or isinstance(owner, shared)
        or (isinstance(owner, type) and issubclass(owner, shared))
        or numpy_original(type(owner)) is type(owner)
    )


@functools.cache
def _is_lent(name, file):
    here = (each for start, names in _LENT_TO.items() if file.startswith(start) for each in names)
    return any(fnmatch.fnmatchcase(name, each) for each in (*_LENT, *here))


def _with_fallback(function):
    """During collection NumPy makes the arrays that we refuse, so only their own tests are lost."""

    def call(*args, **kwargs):
        try:
            return function(*args, **kwargs)
        except TypeError as error:
            original = numpy_original(function)
            if isinstance(owner := getattr(function, "__self__", None), gpuarray.ndarray):
                original = getattr(download(owner), function.__name__)
            if original is None or not refused_dtype(error):
                raise
        return on_the_host(original)(*args, **kwargs)

    return call


def _shuffle(function, values, **options):
    host = download(values) if isinstance(values, gpuarray.ndarray) else values
    function(host, **options)
    if host is not values:
        values[...] = host


def _raises_regex(expected, pattern, /, *call, **options):
    if not call:
        return waivers.raises(expected, pattern)
    with waivers.raises(expected, pattern):
        route(call[0])(*call[1:], **options)


def _no_warnings(*call, **options):
    if not call:
        return numpy.testing.assert_no_warnings()
    return numpy.testing.assert_no_warnings(route(call[0]), *call[1:], **options)


_SUBSTITUTES = {
    id(isinstance): waivers.is_instance,
    id(pytest.raises): waivers.expecting(waivers.raises, route),
    id(pytest.warns): waivers.expecting(waivers.warns, route),
    id(numpy.testing.assert_raises): waivers.expecting(waivers.raises, route),
    id(numpy.testing.assert_raises_regex): _raises_regex,
    id(numpy.testing.assert_no_warnings): _no_warnings,
    id(numpy.testing.runstring): numpy.testing.runstring,
    # A count must not depend on luck.
    id(numpy.random.default_rng): lambda seed=0: numpy.random.default_rng(seed),
}
