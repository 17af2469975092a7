"""Each method of each ufunc against NumPy's, for every dtype."""

import numpy
import pytest

import gpuarray
from gpuarray._kernels.operations import OPERATIONS
from support.arrays import DTYPES, NUMPY, assert_like_numpy, sample
from support.folds import both

pytestmark = pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")

NAMES = sorted(name for name in OPERATIONS if isinstance(getattr(numpy, name, None), numpy.ufunc))
BINARY = [name for name in NAMES if OPERATIONS[name].nin == 2]
# With AVX-512, NumPy's power, arctan2 and ldexp reduce the fast axis wrongly beyond two elements.
METHODS = {
    "reduce": lambda f, a: f.reduce(a),
    "reduce_all": lambda f, a: f.reduce(a, None),
    "reduce_from": lambda f, a: f.reduce(a, initial=1, where=a != a[0]),
    "reduce_nothing": lambda f, a: f.reduce(a[:0]),
    "accumulate": lambda f, a: f.accumulate(a, 1),
    "reduceat": lambda f, a: f.reduceat(a, [0, 2, 1], 1),
    "outer": lambda f, a: f.outer(a[0], a[1]),
}


def values(name, dtype, seed=0):
    """Values that keep each step of a fold well conditioned."""
    host = sample((4, 3), dtype, seed)
    if "power" in name and host.dtype.kind != "b":
        host = (abs(host) % 2 + 1 if host.dtype.kind in "iu" else abs(host) / 8 + 0.5).astype(dtype)
    return both(host)


def tolerance(name, dtype):
    """Exact where the answer is, and otherwise enough for a few roundings of the loop's type."""
    operation = OPERATIONS[name]
    is_plain = operation.header.split("/")[1] in ("comparison.cuh", "bitwise.cuh", "rounding.cuh")
    if is_plain or name in ("add", "subtract", "gcd", "lcm", "nextafter", "copysign"):
        return {}
    size = numpy.dtype(dtype).itemsize
    error = {1: 4e-3, 2: 4e-3, 4: 1e-5, 8: 1e-5 if dtype == "complex64" else 1e-13}.get(size, 1e-13)
    return {"rtol": error, "atol": error}


@pytest.mark.parametrize("name", BINARY)
def test_the_folds_and_outer_give_numpys_result_or_error(name):
    for dtype in DTYPES:
        a = values(name, dtype)
        for label, method in METHODS.items():
            if name == "divmod" and label != "outer" and NUMPY >= (2, 6):
                with pytest.raises(ValueError, match="one output"):  # NumPy's is a TypeError
                    method(gpuarray.divmod, a.device)
                continue
            assert_like_numpy(
                lambda xp, a, method=method: method(getattr(xp, name), a),
                a,
                **tolerance(name, dtype),
            )


@pytest.mark.parametrize("name", NAMES)
def test_at_applies_a_repeated_index_again(name):
    def update(xp, a, b):
        function = getattr(xp, name)
        function.at(a, ([1, 0, 1, 1], [2, 1, 0, -1]), *[b[:, 0]] * (function.nin - 1))
        return a

    # A float out of an integer's range, or next to a whole number, has no one answer.
    gives_floats = not any(loop.inputs[0] == "l" for loop in OPERATIONS[name].loops)
    for dtype in DTYPES:
        if (name, dtype) == ("positive", "bool") and NUMPY >= (2, 6):
            continue  # see test_kept_rules.py
        if not (gives_floats and numpy.dtype(dtype).kind in "iu"):
            a, b = values(name, dtype), values(name, dtype, 1)
            assert_like_numpy(update, a, b, **tolerance(name, dtype))


@pytest.mark.parametrize("name", sorted(set(NAMES) - set(BINARY)))
def test_a_unary_ufunc_has_no_folds_and_no_outer(name):
    for method in METHODS.values():
        with pytest.raises(ValueError, match="binary"):
            method(getattr(gpuarray, name), numpy.ones((2, 4)))
