"""`ufunc.at`."""

import numpy
import pytest

import gpuarray
from support.arrays import assert_expression, assert_like_numpy, assert_same, expressions, pair
from support.folds import both, misaligned


@expressions("""
    xp.add.at(d, 0)
    xp.negative.at(d, 0, 1)
    xp.divmod.at(d, 0, 1)
    xp.add.at([1], 0, 1)
    xp.add.at(d[0], (), 1)
    xp.add.at(xp.broadcast_to(d, (2, 6)), 0, 1)  # 2.5
    xp.bitwise_and.at(d, [0], 1)
    xp.add.at(d, [0, 6], 1)
    xp.add.at(d, [0.5], 1)
    xp.add.at(d, [0, 1], [1, 2, 3])
    xp.add.at(f, [0, 1], [[[1, 2, 3]]])
    xp.add.at(d, [], 1), xp.multiply.at(f[:0], ..., 2), d
    a = xp.array(3); xp.add.at(a, (), 1); xp.multiply.at(a, ..., 3); xp.square.at(a, None); a
    xp.add.at(f, [1, 1, 0], [1, 2, 3]); xp.multiply.at(f, [1, 1], [[2], [3]]); f
    xp.add.at(f, (slice(None), [2, 2]), 1); xp.divide.at(f.T[::-1], (0, slice(1)), 2); f
    xp.subtract.at(f, f > 0, 1); xp.negative.at(d, b); f, d
    xp.add.at(d, xp.array([[0, 1], [1, -1]]), f[:, :2]); d
    xp.add.at(d, [1, 2, 3], d[:3]); xp.multiply.at(i, [1, 2, 3], i[:3]); d, i
    a = xp.array([1, 2, 0, 0]); xp.add.at(a, a, 1); a
    xp.add.at(i, [0, 0], 1.5); i
    xp.add.at(u, [0, 0], 300); xp.add.at(u, [1], -1); u  # before 2.6
    xp.add.at(i, [0, 0], 2**40 + 1); i  # before 2.6
    xp.subtract.at(i, [1, 1], u[:2]); i
    xp.maximum.at(u, [0, 1], -1); xp.minimum.at(u, [2], 300); u  # before 2.6
    xp.maximum.at(u, [3], 257); u  # before 2.6
    xp.add.at(f, [0, 0], 0.1); xp.add.at(f, [1, 1], d[:3] / 3); f
    xp.add.at(z, [0, 0], 1); xp.subtract.at(z, [1, 1], 2j); xp.add.at(z, [2], f[0, :1]); z
    xp.add.at(b, [0, 1], -1); xp.logical_or.at(b, [2, 3], 0.5); xp.less.at(d, [0, 0], 1); b, d
    xp.bitwise_or.at(u, [0, 0], [256, 64]); xp.sqrt.at(u, [1, 1]); u
    a = xp.array([-0.0, -0.0, 1e-40], "f4"); xp.add.at(a, [0, 2, 2], a[[2, 2, 2]] * [0, 1, 1]); a
    a = xp.zeros(2, "f4"); xp.add.at(a, [0, 0], xp.float32(1e-40)); a
    xp.maximum.at(d, [0, 0], [np.nan, 9]); xp.fmax.at(d, [0, 1], [1, np.nan]); d
""")
def test_arguments(source):
    assert_expression(source)


@pytest.mark.kernels
@pytest.mark.parametrize("size", [3, 1000])
@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("add", "float32"),
        ("add", "int32"),
        ("add", "uint8"),
        ("subtract", "int64"),
        ("subtract", "complex128"),
        ("maximum", "float16"),
        ("minimum", "int8"),
        ("maximum", "uint64"),
        ("fmin", "float64"),
        ("bitwise_and", "int16"),
        ("logical_or", "bool"),
        ("bitwise_xor", "int32"),
        ("copysign", "float32"),
    ],
)
def test_many_updates_of_a_strided_array(name, dtype, size):
    def update(xp, a, indices, values):
        getattr(xp, name).at(a[::-2], indices, values)
        return a + 0  # either zero may win a tie

    indices = both(numpy.random.default_rng(0).integers(-size, size, 9001))
    assert_like_numpy(update, pair(2 * size, dtype), indices, pair(9001, dtype, 1))


@pytest.mark.parametrize(("name", "sign"), [("maximum", False), ("minimum", True)])
@pytest.mark.parametrize("zeros", [[0.0, -0.0], [-0.0, 0.0]])
def test_a_tie_of_zeros_does_not_depend_on_the_order(name, sign, zeros):
    a = gpuarray.array(zeros)
    getattr(gpuarray, name).at(a, [0, 0, 1, 1], zeros * 2)
    assert numpy.signbit(a.get()).tolist() == [sign, sign]


def test_a_misaligned_target():
    host = pair(9, "float64").host
    a = misaligned(host)
    gpuarray.add.at(a, [1, 1], 2)
    numpy.add.at(host, [1, 1], 2)
    assert_same(a, host)


@pytest.mark.parametrize("name", ["add", "multiply"])
def test_a_device_index_out_of_range_is_skipped_and_raises_later(name):
    a = gpuarray.full(3, 2)
    getattr(gpuarray, name).at(a, gpuarray.array([1, 3]), 2)
    with pytest.raises(IndexError, match=rf"index 3 .* in {name}\.at"):
        a.get()
    assert a.tolist() == [2, 4, 2]


def test_a_complex_update_of_a_real_array_warns():
    with pytest.warns(numpy.exceptions.ComplexWarning):
        gpuarray.add.at(gpuarray.zeros(2), [0], 1j)


def test_a_vector_of_values_is_broadcast_against_a_matrix_of_indices():
    a = gpuarray.zeros(1)
    gpuarray.add.at(a, gpuarray.zeros((2, 3), int), gpuarray.array([1.0, 10.0, 100.0]))
    assert a.tolist() == [222]


@pytest.mark.kernels
def test_no_update_is_lost_when_neighbours_take_different_kinds_of_atomic():
    # Ones are added by the device's instruction, and subnormals by compare-and-swap.
    terms, count = numpy.array([1, 2.0**-149], "f4"), 4000
    a = gpuarray.zeros(10_000, "f4")
    gpuarray.add.at(a, numpy.tile([0, 1], count), numpy.tile(terms, count))
    assert_same(a[:2], terms * numpy.float32(count))
