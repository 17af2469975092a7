"""Runs one call on one case in both libraries, and compares all that can be seen of it."""

import functools
import inspect
import io
import pickle

import numpy

import gpuarray
from gpuarray._core.construction import stands_for_scalar
from gpuarray.testing import assert_same
from gpuarray.testing._against_numpy import public_type
from sweep import inputs
from sweep.differences import OTHER_KIND, OTHER_STRIDES, TWO_FAULTS
from sweep.entry import Traffic

FEW_BYTES, FEW_WAITS = 160, 8
# By the bytes of a real number. How exact each result is, is for other tests to say.
TOLERANCES = {2: 1e-2, 4: 1e-4, 8: 1e-10}


def subject(xp, name):
    """A method or an attribute becomes a function of the array."""
    owner, _, member = name.partition(".")
    if owner != "ndarray":
        return functools.reduce(getattr, name.split("."), xp)
    if inspect.isdatadescriptor(getattr(xp.ndarray, member)):
        return lambda a: getattr(a, member)
    return lambda a, *args, **kwargs: getattr(a, member)(*args, **kwargs)


def _leaves(result):
    if isinstance(result, (tuple, list)):
        return [leaf for item in result for leaf in _leaves(item)]
    return [result]


def _tolerance(case, result):
    dtypes = [numpy.dtype(case.dtype), *(getattr(leaf, "dtype", None) for leaf in _leaves(result))]
    inexact = [each for each in dtypes if isinstance(each, numpy.dtype) and each.kind in "fc"]
    return max((TOLERANCES[numpy.finfo(each).dtype.itemsize] for each in inexact), default=0)


def _check_values(actual, desired, case, strides=False):
    tolerance = _tolerance(case, desired)
    assert_same(actual, desired, rtol=tolerance, atol=tolerance, strides=strides)


def _check_kinds(actual, desired):
    for ours, theirs in zip(_leaves(actual), _leaves(desired), strict=True):
        if isinstance(theirs, (numpy.ndarray, numpy.generic)):
            is_scalar = isinstance(theirs, numpy.generic)
            if stands_for_scalar(ours) != is_scalar:
                raise AssertionError(f"NumPy gives a {'scalar' if is_scalar else '0-d array'}")


def _check_traffic(allowed, waits, downloaded):
    limits = {Traffic.QUEUES: (0, 0), Traffic.WAITS: (FEW_WAITS, FEW_BYTES)}
    if allowed in limits and (waits > limits[allowed][0] or downloaded > limits[allowed][1]):
        raise AssertionError(
            f"it {allowed.value}, says the table, but it waited {waits} times and "
            f"downloaded {downloaded} bytes"
        )


class Trial:
    def __init__(self, call, traffic, path):
        self.call, self.traffic = call, traffic
        self.code = compile(call.source, "<sweep>", "eval")
        self.uses = set(self.code.co_names)
        shared = {"io": io, "pickle": pickle, "path": path}
        self.names = {
            xp: {"xp": xp, "f": subject(xp, call.name), **shared} for xp in (numpy, gpuarray)
        }

    def cases(self):
        """Without those that cannot apply, or differ only in what the call does not use."""
        if "o" in self.uses or "ndarray." in self.call.name:  # these need a device array
            return [case for case in inputs.CASES if not case.form.startswith("host")]
        if self.uses & inputs.FORMED:
            return inputs.CASES
        used = sorted(self.uses & {"n", "t"})
        by_values = {tuple(map(inputs.plain_values(c).get, used)): c for c in inputs.CASES}
        return list(by_values.values())

    def _prepare(self, xp, case):
        made = {name: inputs.make(xp, name, case) for name in self.uses & inputs.ARRAYS}
        if xp is gpuarray and "o" in made:
            made["a"] = made["o"]
        arrays = {name: array for name, (array, _) in made.items()}
        memory = {name: whole for name, (_, whole) in made.items()}
        return self.names[xp] | inputs.plain_values(case) | arrays, memory

    def _run_on_the_device(self, names):
        """The result or the error, which a kernel may have found, and the waits and bytes."""
        waits, downloaded = self.traffic.waits, self.traffic.downloaded
        try:
            try:
                result = eval(self.code, names)
                used = self.traffic.waits - waits, self.traffic.downloaded - downloaded
            finally:
                gpuarray.cuda.get_current_stream().synchronize()
        except Exception as error:
            return error, None
        return result, used

    def check(self, case, difference):
        """Raise AssertionError at the first difference. It returns whether NumPy succeeded."""
        host_names, host_memory = self._prepare(numpy, case)
        names, memory = self._prepare(gpuarray, case)
        try:
            desired = eval(self.code, host_names)
        except NameError:
            raise
        except Exception as error:
            desired = error
        actual, used = self._run_on_the_device(names)
        for name in memory.keys() - ({"a", "o"} if "o" in memory else set()):
            if memory[name].tobytes() != inputs.stored_values(name, case).tobytes():
                raise AssertionError(f"it changed its input {name}")
        if isinstance(desired, Exception):
            kind = Exception if difference == TWO_FAULTS else public_type(desired)
            if not isinstance(actual, kind):
                ours = repr(actual) if isinstance(actual, Exception) else "nothing"
                raise AssertionError(f"NumPy raises {desired!r}, but we raise {ours}")
            return False
        if isinstance(actual, Exception):
            raise AssertionError(f"NumPy succeeds, but we raise {actual!r}")
        # A repeated axis has no order, so NumPy's choice for a result is an accident of its code.
        has_order = difference != OTHER_STRIDES and not case.form.startswith("broadcast")
        _check_values(actual, desired, case, has_order)
        if difference != OTHER_KIND:
            _check_kinds(actual, desired)
        if "o" in memory:
            _check_values(memory["o"], host_memory["o"], case)
        _check_traffic(self.call.traffic, *used)
        return True
