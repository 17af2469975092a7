"""Stand-ins for NumPy's modules, which hold our object wherever we have one for NumPy's."""

import builtins
import functools
import importlib
import types

import numpy

import gpuarray
from upstream.evidence import SEEN

_SUBMODULES = (
    *("emath", "fft", "linalg", "lib", "lib.array_utils", "lib.format", "lib.mixins"),
    *("lib.npyio", "lib.scimath", "lib.stride_tricks"),
)
DTYPE_CODES = gpuarray.typecodes["All"]

# As on a platform whose long double is a double, and without the dtypes that are not numbers.
_REPLACED = {
    id(numpy.longdouble): numpy.float64,
    id(numpy.clongdouble): numpy.complex128,
    id(numpy._core.sctypes): {
        group: [each for each in members if numpy.dtype(each).char in DTYPE_CODES]
        for group, members in numpy._core.sctypes.items()
    },
}


def _submodule(package, path):
    try:
        return functools.reduce(getattr, path.split("."), package)
    except AttributeError:
        try:
            return importlib.import_module(f"{package.__name__}.{path}")
        except ModuleNotFoundError:
            return None


def _public_pairs():
    modules = [(_submodule(numpy, path), _submodule(gpuarray, path)) for path in _SUBMODULES]
    for theirs, ours in [(numpy, gpuarray), *modules]:
        listed = getattr(theirs, "__all__", None) or dir(theirs)  # lib.format lists nothing
        for name in set(listed) & set(dir(ours) if ours else ()):
            is_exported = name in getattr(ours, "__all__", ()) or ours is gpuarray
            if is_exported and not isinstance(getattr(ours, name), (types.ModuleType, str)):
                yield getattr(theirs, name), getattr(ours, name)


# By identity, so that it does not matter from which private module a test takes a public function.
_PAIRS = list(_public_pairs())
_OURS = {id(theirs): ours for theirs, ours in _PAIRS} | _REPLACED
_THEIRS = {id(ours): theirs for theirs, ours in _PAIRS}


def numpy_original(ours):
    """NumPy's object of the same name, or None. It is `ours` itself if we export NumPy's."""
    return _THEIRS.get(id(ours))


def is_host_array_class(value):
    return isinstance(value, type) and issubclass(value, numpy.ndarray)


def mention(value):
    if is_host_array_class(value):
        base = next(each for each in value.__mro__ if each.__module__.startswith("numpy"))
        SEEN.mentioned.append(f"{base.__module__}.{base.__name__}")


def _translate(value):
    if isinstance(value, types.ModuleType) and value.__name__.partition(".")[0] == "numpy":
        return _stand_in(value)
    return _OURS.get(id(value), value)


@functools.cache
def _stand_in(real):
    def look_up(name):
        value = _translate(getattr(real, name))
        mention(value)
        return value

    module = types.ModuleType(real.__name__)
    # Some tests search a module's dictionary for ufuncs.
    vars(module).update(
        (name, _translate(value))
        for name, value in vars(real).items()
        if isinstance(value, numpy.ufunc)
    )
    vars(module).update(__getattr__=look_up, __dir__=lambda: dir(real))
    return module


def import_for_tests(name, globals=None, locals=None, fromlist=(), level=0):
    """The `__import__` of the test modules. Every other module keeps the real NumPy."""
    return _translate(builtins.__import__(name, globals, locals, fromlist, level))
