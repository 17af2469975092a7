"""A result is of an input's subclass exactly where NumPy's is."""

import numpy
import pytest

import gpuarray
from support.arrays import NUMPY

CALLS = """
    round(a); round(a, 1); round(i); round(i, -1); round(z, 1); round(a, 1, a.copy())
    isclose(a, a); isclose(1, a); isclose(a, 1, equal_nan=True); isclose(1, 1, atol=a)
    nan_to_num(a); nan_to_num(i); nan_to_num(z, False); nan_to_num(a, nan=a)
    isposinf(a); isneginf(i); isreal(a); isreal(z); iscomplex(a); iscomplex(z)
    real_if_close(z); real_if_close(z + 1j); angle(a); angle(z, True)
    diff(a); diff(a, prepend=0); ediff1d(a); ediff1d(a, 1); unwrap(a)
    gradient(a); gradient(i, a); gradient([1, 2, 4], a); trapezoid(a[None]); trapezoid(a)
    sinc(a); sinc(a[0, ...]); i0(a); i0(i); piecewise(a, [a > 1], [abs, 0])
    outer(a, a); cross(a, a); interp(a, a, a); interp(a, a, a, period=9)
    convolve(a, a); correlate(z, z); poly(a); polyval(a, 2); polyval([1, 2], a); polyval([1], i)
    polyval([], a); polyadd(a, a); polysub(a, [1]); polymul(a, a); polyder(a); polyint(a, 1, a)
    polydiv(a, [1, 1])[0]; polydiv(a, [1, 1])[1]; poly1d(a).coeffs; emath.sqrt(a)
    round(a[0, ...]); round(i[0, ...]); isclose(a[0, ...], 1); isreal(a[0, ...])
"""


def result_of(xp, call):
    class Labelled(xp.ndarray):
        def __array_finalize__(self, source):
            self.label = getattr(source, "label", None)

    names = {"a": [1.0, 2, 4], "i": [1, 2, 3], "z": [1 + 0j, 2, 3]}
    names = {name: xp.array(values).view(Labelled) for name, values in names.items()}
    for array in names.values():
        array.label = "kept"
    result = eval(f"xp.{call}", {"xp": xp, **names})
    return isinstance(result, Labelled), getattr(result, "label", None)


@pytest.mark.parametrize("call", CALLS.strip().replace("\n    ", "; ").split("; "))
def test_the_class_and_its_attributes_are_numpys(call):
    is_new = call == "unwrap(a)" and NUMPY >= (2, 6)  # NumPy's keeps the class from then on
    assert result_of(gpuarray, call) == ((False, None) if is_new else result_of(numpy, call))


def test_an_override_is_offered_only_numpys_ufuncs():
    offered = set()

    class Watching(gpuarray.ndarray):
        def __array_ufunc__(self, ufunc, method, *inputs, **options):
            offered.add(ufunc.__name__)
            plain = [gpuarray.asarray(x) if isinstance(x, Watching) else x for x in inputs]
            return getattr(ufunc, method)(*plain, **options)

    a = gpuarray.array([0.25, 2]).view(Watching)
    assert gpuarray.isclose(a, 2).tolist() == [False, True]
    assert gpuarray.nan_to_num(a).round(1).tolist() == [0.2, 2]
    assert gpuarray.sinc(a).shape == gpuarray.i0(a).shape == (2,)
    assert offered
    assert all(isinstance(getattr(numpy, name, None), numpy.ufunc) for name in offered)
