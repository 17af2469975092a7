"""Where NumPy 2.6 changed a rule, ours stays that of 2.5 whichever is installed."""

import numpy
import pytest

import gpuarray
from support.arrays import assert_same
from support.statements import evaluate


def run(source):
    u, b = gpuarray.array([1, 2], "uint8"), gpuarray.array([True, False])
    return evaluate(source, {"xp": gpuarray, "nan": numpy.nan, "u": u, "b": b})


@pytest.mark.parametrize(
    ("source", "values", "dtype"),
    [
        ("xp.concatenate([u, 300], axis=None)", [1, 2, 44], "uint8"),
        ("xp.choose(b, [xp.int8(1), 300])", [44, 1], "int8"),
        ("xp.add.at(u, [0, 0], 300); xp.add.at(u, [1], -1); u", [89, 1], "uint8"),
        ("xp.maximum.at(u, [0], -1); xp.maximum.at(u, [1], 257); u", [1, 1], "uint8"),
        ("xp.add.outer(u.astype('float32'), 2.0)", [3, 4], "float64"),
        ("xp.digitize([0, 2, nan], [nan, 1])", [2, 1, 0], "int64"),
        ("xp.digitize([0, 2], [0, 1, nan])", [1, 2], "int64"),
    ],
)
def test_a_call_keeps_its_result(source, values, dtype):
    assert_same(run(source), numpy.array(values, dtype))


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("+b", TypeError),
        ("xp.positive(b)", TypeError),
        ("xp.positive.at(b, [0])", TypeError),
        ("xp.divmod.reduce(u)", ValueError),
        ("xp.unwrap(u, period=4)", OverflowError),
        ("xp.fft.rfftn(u, axes=())", IndexError),
        ("xp.common_type([1.0])", AttributeError),
    ],
)
def test_a_call_keeps_its_error(source, error):
    with pytest.raises(error):
        run(source)


def test_the_full_mode_of_qr_warns_and_is_the_reduced_one():
    a = gpuarray.array([[1.0, 2], [3, 4], [5, 7]])
    with pytest.warns(DeprecationWarning, match="full"):
        q, r = gpuarray.linalg.qr(a, "full")
    assert (q.shape, r.shape) == ((3, 2), (2, 2))
    assert gpuarray.allclose(q @ r, a)
