"""`norm`, `vector_norm` and `matrix_norm` against NumPy's."""

import math

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray
from gpuarray._routines.algebra.derived import magnitudes
from support.arrays import (
    DTYPES,
    assert_expression,
    assert_like_numpy,
    expressions,
    pair,
    pairs,
    shapes,
)

VECTOR_ORDERS = (None, 0, 1, 2, 3, 0.5, -1, -2, math.inf, -math.inf)
SUM_ORDERS = (None, "fro", 1, -1, math.inf, -math.inf)
SINGULAR_ORDERS = (2, -2, "nuc")
PRECISE = st.sampled_from([dtype for dtype in DTYPES if dtype != "float16"])

pytestmark = pytest.mark.filterwarnings("ignore:divide by zero")


@pytest.fixture(autouse=True, scope="module")
def kernel_for_small_arrays_too():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(magnitudes, "_SMALLEST_FUSED", 7)
        yield


def assert_values(function, x, rtol=1e-5):
    with numpy.errstate(all="ignore"):
        expected = numpy.asarray(function(numpy, x.host))
    found = function(gpuarray, x.device).get()
    numpy.testing.assert_allclose(found, expected, rtol=rtol, strict=True)


@settings(max_examples=80)
@given(st.data(), pairs(shapes(1, min_extent=1), PRECISE), st.sampled_from(VECTOR_ORDERS))
def test_vector_norms_in_any_layout(data, x, order):
    axes = st.integers(0, x.host.ndim - 1)
    axis = data.draw(st.none() | axes | st.lists(axes, min_size=1, unique=True).map(tuple))
    keep = data.draw(st.booleans())
    assert_values(lambda xp, a: xp.linalg.vector_norm(a, axis=axis, keepdims=keep, ord=order), x)


@settings(max_examples=50)
@given(st.data(), pairs(shapes(2, min_extent=1), PRECISE), st.sampled_from(SUM_ORDERS))
def test_matrix_norms_over_any_two_axes(data, x, order):
    axis = tuple(data.draw(st.permutations(range(-x.host.ndim, 0)))[:2])
    keep = data.draw(st.booleans())
    assert_values(lambda xp, a: xp.linalg.norm(a, order, axis, keep), x)


@pytest.mark.parametrize("order", SINGULAR_ORDERS)
@pytest.mark.parametrize("dtype", ["int32", "float32", "complex128"])
@pytest.mark.parametrize("axis", [(0, 2), (2, 1)])
def test_norms_from_singular_values(order, dtype, axis):
    assert_values(lambda xp, a: xp.linalg.norm(a, order, axis, True), pair((3, 4, 7), dtype), 1e-4)


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
@pytest.mark.parametrize("shape", [(3, 17_001), (17_001, 3), (600, 70)])
def test_long_lines_are_split_and_merged(dtype, shape):
    x = pair(shape, dtype)
    for order in (2, 1, math.inf, -math.inf):
        for axis in (None, 0, 1):
            options = {"ord": order, "axis": axis}
            assert_values(lambda xp, a, o=options: xp.linalg.vector_norm(a, **o), x, 1e-4)


def test_half_precision_squares_do_not_overflow():
    found = gpuarray.linalg.norm(gpuarray.array([300, 400], "float16"))
    assert (found.dtype, float(found)) == ("float16", 500)


@pytest.mark.parametrize("order", VECTOR_ORDERS)
@pytest.mark.parametrize("special", [math.nan, math.inf, complex(math.inf, 1)])
def test_special_values_spread_as_in_numpy(order, special):
    x = numpy.array([[1, special, -2], [3, 0, 4], [special, 1, 2]])
    assert_like_numpy(lambda xp: xp.linalg.norm(xp.array(x), order, 1), rtol=1e-12)


@expressions("""
    xp.linalg.norm(f)
    xp.linalg.norm(f, keepdims=True)
    xp.linalg.norm(f[0, 0])
    xp.linalg.norm(z.reshape(1, 2, 3))
    xp.linalg.norm([[1, 2], [3, 4]], 1)
    xp.linalg.norm(f, "f")
    xp.linalg.norm(f, axis=1.0)
    xp.linalg.norm(f.astype("float16"), 1)
    xp.linalg.norm(f.astype("float16"), 3, 0).dtype
    xp.linalg.norm(xp.array([-128, 1], "int8"), 1)
    xp.linalg.norm(d[:0])
    xp.linalg.norm(f[:0], axis=0)
    xp.linalg.norm(f[:0], axis=1)
    xp.linalg.norm(d[:0], np.inf)  # 2.3
    xp.linalg.norm(f[:0], 1)  # 2.3
    xp.linalg.norm(f[:0], 2)  # 2.3
    xp.linalg.norm(d[:0], -np.inf)
    xp.linalg.norm(f[:0], -2)
    xp.linalg.norm(d, "fro")
    xp.linalg.norm(f, 3)
    xp.linalg.norm(f, 0)
    xp.linalg.norm(f, "spectral")
    xp.linalg.norm(f, axis=(0, 0))
    xp.linalg.norm(f, axis=2)
    xp.linalg.norm(f, axis=[0, 1])
    xp.linalg.norm(f[None], 1)
    xp.linalg.norm(f[0, 0], 1)
    xp.linalg.norm(f.astype("float16"), 2)
    xp.linalg.vector_norm(f[0, 0], ord=1)
    xp.linalg.vector_norm(f, axis=())
    xp.linalg.norm(xp.arange(24.0).reshape(2, 3, 4).T, 1, 1, True)
    xp.linalg.norm(xp.arange(24.0).reshape(2, 3, 4).T, 2, 1)
    xp.linalg.matrix_norm(f[None], ord=np.inf, keepdims=True)
    xp.linalg.matrix_norm(d)
    np.linalg.norm(f, axis=0)
""")
def test_arguments_are_read_as_in_numpy(source):
    assert_expression(source, rtol=1e-6)
