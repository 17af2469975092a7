"""Imports one of SciPy's test files, which gets a bridge for each function that we have too.

SciPy itself is not patched: the file sees copies of its modules.
"""

import builtins
import contextlib
import functools
import importlib
import sys
import types
import warnings

import pytest

from gpuarray._backends.interface import CompileError, LibraryUnavailable
from gpuarray._core.array_likes import ImplicitDownloadError
from gpuarray._runtime.errors import CUDARuntimeError
from upstream import waivers
from upstream.transfers import download
from upstream_scipy.bridges import Bridge

PACKAGES = ("ndimage", "sparse.linalg", "spatial", "special")
# These test classes, which no bridge can stand for. They get ours, and assertions that download.
_DIRECT = ("test_interface.py",)
# These derive from the RuntimeError and TypeError that SciPy raises for a bad argument.
_OUR_OWN_FAILURES = (
    *(CompileError, CUDARuntimeError, LibraryUnavailable),
    *(ImplicitDownloadError, NotImplementedError),
)

_bridge = functools.cache(Bridge)  # one for each function, since tests tell solvers apart with `is`


@functools.cache
def _counterparts(package):
    """Our object for each of SciPy's in the package under test, by its id."""
    found = {}
    for name in (package, "spatial.distance") if package == "spatial" else (package,):
        theirs, ours = (importlib.import_module(f"{top}scipy.{name}") for top in ("", "gpuarray."))
        for member in filter(functools.partial(hasattr, theirs), ours.__all__):
            if callable(getattr(ours, member)):
                found[id(getattr(theirs, member))] = getattr(ours, member)
    return found


def _downloading(assertion):
    return lambda *args, **options: assertion(*download(args), **download(options))


@contextlib.contextmanager
def _raises(expected, match=None):
    named, failure = expected if isinstance(expected, tuple) else (expected,), None
    with waivers.raises(expected, match) as caught:
        try:
            yield caught
        except _OUR_OWN_FAILURES as error:
            failure = error
            raise
    if failure and type(failure) not in named:
        raise failure


def _replacement(value, package, is_direct):
    if isinstance(value, types.ModuleType):
        return _copy_of(value, package, is_direct)
    if value is pytest.raises or value is pytest.warns:
        return waivers.expecting(_raises if value is pytest.raises else waivers.warns)
    if ours := _counterparts(package).get(id(value)):
        if is_direct or (isinstance(ours, type) and issubclass(ours, Exception)):
            return ours
        is_about_operators = isinstance(ours, type) or value.__name__ == "aslinearoperator"
        return value if is_about_operators else _bridge(value, ours)
    if is_direct and getattr(value, "__name__", None) == "make_xp_pytest_marks":
        # It knows only SciPy's own classes.
        return lambda *functions, **options: [pytest.mark.uses_xp_capabilities(False, reason="")]
    if is_direct and isinstance(value, types.FunctionType) and "assert_" in value.__name__:
        return _downloading(value)
    return value


@functools.cache
def _copy_of(module, package, is_direct):
    name = module.__name__
    if not (name.partition(".")[0] in ("scipy", "pytest") or name == "numpy.testing"):
        return module
    copy = types.ModuleType(name)
    for key, value in vars(module).copy().items():  # a first use imports more into it
        if not isinstance(value, types.ModuleType):  # which may lead back here
            setattr(copy, key, _replacement(value, package, is_direct))
    copy.__getattr__ = lambda key: _replacement(getattr(module, key), package, is_direct)
    return copy


def load(path, name):
    def import_copy(*args, **options):
        return _copy_of(builtins.__import__(*args, **options), package, path.name in _DIRECT)

    name = name.replace(".", "_")  # or pickle would look for a package
    module = sys.modules[name] = types.ModuleType(name)
    root = next(each for each in path.parents if each.name == "scipy").parent
    module.__file__, module.__lost__ = str(path), {}
    module.__package__ = ".".join(path.parent.relative_to(root).parts)
    package = next(each for each in PACKAGES if f"scipy.{each}." in module.__package__)
    module.__builtins__ = vars(builtins) | {"__import__": import_copy}
    with warnings.catch_warnings(action="ignore"):
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module
