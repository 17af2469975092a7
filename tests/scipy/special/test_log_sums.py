"""logsumexp, softmax and log_softmax."""

import itertools

import numpy as np
import pytest

import gpuarray as xp
from gpuarray.scipy import special

theirs = pytest.importorskip("scipy.special")

INF, NAN = np.inf, np.nan
AXES = [None, 0, -1, (0, 2), ()]
TOLERANCES = {2: 2e-3, 4: 1e-5, 8: 1e-13}
PAIRS = np.array(list(itertools.product([-INF, -800, 0, 1, 800, INF, NAN], repeat=2)))
EVERY_DTYPE = [
    "float64",
    *(
        pytest.param(name, marks=pytest.mark.thorough)
        for name in ("float16", "float32", "complex64", "complex128", "int16", "int64")
    ),
]


def scores(dtype, shape=(3, 4, 5), seed=0):
    real, imaginary = 2 * np.random.default_rng(seed).standard_normal((2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def assert_like_scipy(name, x, **options):
    found = getattr(special, name)(xp.asarray(x), **options)
    with np.errstate(all="ignore"):
        expected = getattr(theirs, name)(x, **options)
    pairs = zip(found, expected, strict=True) if options.get("return_sign") else [(found, expected)]
    for ours, other in pairs:
        tolerance = TOLERANCES[other.real.itemsize]
        np.testing.assert_allclose(ours.get(), other, tolerance, tolerance, strict=True)


@pytest.mark.parametrize("dtype", EVERY_DTYPE)
@pytest.mark.parametrize("name", ["logsumexp", "softmax", "log_softmax"])
def test_any_axes_give_scipys_values(name, dtype):
    for axis in AXES:
        assert_like_scipy(name, scores(dtype), axis=axis)


@pytest.mark.parametrize("name", ["logsumexp", "softmax", "log_softmax"])
def test_infinities_and_nan_give_scipys_values(name):
    assert_like_scipy(name, PAIRS, axis=1)
    assert_like_scipy(name, PAIRS.T.copy(), axis=0)


@pytest.mark.parametrize(
    "dtype", ["float64", pytest.param("complex128", marks=pytest.mark.thorough)]
)
@pytest.mark.parametrize("return_sign", [False, True])
def test_weights_broadcast_and_may_be_negative(dtype, return_sign):
    b = scores(dtype, (2, 1, 1, 5), seed=1)
    assert_like_scipy(
        "logsumexp", scores(dtype), axis=-1, b=b, keepdims=True, return_sign=return_sign
    )


@pytest.mark.parametrize(
    ("a", "b", "logarithm", "sign"),
    [
        ([INF, 1], [0, 1], 1, 1),
        ([NAN, 1], [0, -1], 1, -1),
        ([1, 1], [1, -1], -INF, 0),
        ([1, 2], [0, 0], -INF, 0),
        ([INF, 2], [-1, 1], INF, -1),
        ([INF, INF], [1, -1], NAN, NAN),
        ([1, 2], [INF, 1], INF, 1),
        ([0, -40], [1, 1], np.exp(-40), 1),
        ([], [], -INF, -1),
    ],
)
def test_weights_that_vanish_cancel_or_dominate(a, b, logarithm, sign):
    found = special.logsumexp(np.array(a, float), b=np.array(b, float), return_sign=True)
    np.testing.assert_allclose([part.item() for part in found], [logarithm, sign], rtol=1e-15)


def test_a_scalar_counts_as_one_term():
    assert special.logsumexp(3.0, axis=0).get() == 3
    assert special.softmax(3.0).shape == ()


def test_softmax_of_nothing_is_refused():
    with pytest.raises(ValueError, match="empty"):
        special.softmax(xp.empty((2, 0)), axis=1)


@pytest.mark.thorough
def test_unsigned_integers_do_not_wrap_around():
    found = special.softmax(np.array([1, 2], "uint16")).get()
    np.testing.assert_allclose(found, theirs.softmax([1.0, 2.0]), rtol=1e-6)


def test_a_nan_weight_is_not_hidden_by_exponents_of_minus_infinity():
    a, b = np.full((1, 2), -np.inf), np.array([[1, np.nan]])
    assert np.isnan(special.logsumexp(a, axis=1, b=b).item())
