"""The special matrices, `khatri_rao`, `bandwidth` and `norm` against SciPy's."""

import math

import numpy
import pytest
import scipy.linalg

import gpuarray
from gpuarray.scipy import linalg
from support.arrays import sample

KINDS = ("symmetric", "lower", "upper")


def check(name, *args, rtol=1e-13):
    expected = getattr(scipy.linalg, name)(*args)
    uploaded = [gpuarray.array(a) if isinstance(a, numpy.ndarray) else a for a in args]
    found = getattr(linalg, name)(*uploaded).get()
    if expected.dtype.kind in "iu":
        numpy.testing.assert_array_equal(found, expected, strict=True)
    else:
        numpy.testing.assert_allclose(found, expected, rtol, strict=True)


@pytest.mark.parametrize("dtype", ["int16", "float32", "complex128"])
@pytest.mark.parametrize(
    "name", ["toeplitz", "circulant", "hankel", "fiedler", "companion", "fiedler_companion"]
)
def test_matrices_from_one_vector(name, dtype):
    for n in range(2 if "companion" in name else name == "fiedler", 9):
        check(name, sample(n, dtype, n) + 20, rtol=1e-6)


def test_too_few_values_give_an_empty_matrix():
    assert linalg.fiedler([]).shape == linalg.fiedler_companion([1]).shape == (0, 0)


@pytest.mark.parametrize("name", ["toeplitz", "hankel"])
@pytest.mark.parametrize("lengths", [(3, 5), (5, 2), (1, 4), (4, 1), (0, 2), (2, 0)])
def test_matrices_from_a_column_and_a_row(name, lengths):
    check(name, sample(lengths[0], "int8"), sample(lengths[1], "float32", 1))


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_convolution_matrices(mode):
    for taps in range(1, 6):
        for n in range(1, 6):
            check("convolution_matrix", sample(taps, "int32") + 20, n, mode)


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("leslie", ([1, 2, 3], [0.5, 0.25])),
        ("block_diag", ()),
        ("block_diag", (1, [2, 3], [], sample((2, 3), "complex64"), numpy.ones((0, 2)))),
        ("khatri_rao", (sample((3, 2), "int8"), sample((4, 2), "float32").copy("F"))),
        ("khatri_rao", (numpy.ones((3, 0)), numpy.ones((4, 0)))),
        ("toeplitz", (3,)),
        ("hadamard", (1,)),
        ("hadamard", (512,)),
        ("hadamard", (4, "complex64")),
        ("helmert", (1,)),
        ("helmert", (6,)),
        ("helmert", (6, True)),
        ("hilbert", (0,)),
        ("hilbert", (7,)),
        ("invhilbert", (0,)),
        ("invhilbert", (5,)),
        ("invhilbert", (40,)),
        *(("invhilbert", (n, True)) for n in (1, 6, 13, 14)),
        ("dft", (0,)),
        *(("dft", (7, scale)) for scale in (None, "n", "sqrtn")),
    ],
)
def test_other_matrices(name, args):
    check(name, *args)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["pascal", "invpascal"])
def test_binomial_matrices(name, kind):
    for n, exact in ((0, True), (1, False), (9, False), (34, True), (40, False)):
        check(name, n, kind, exact, rtol=1e-12)


def test_binomials_too_large_for_a_float_are_infinite_and_spare_the_others():
    last = linalg.pascal(1100, "lower", False)[-1].get()
    assert list(last[[0, 2, 550, -3, -1]]) == [
        1,
        math.comb(1099, 2),
        math.inf,
        math.comb(1099, 2),
        1,
    ]


@pytest.mark.parametrize(
    ("name", "shapes", "rest"),
    [
        *(
            (name, [(5,)], ())
            for name in ("circulant", "companion", "fiedler", "fiedler_companion")
        ),
        *((name, [(4,), (3,)], ()) for name in ("toeplitz", "hankel", "leslie")),
        *((name, [(3, 2), (4, 2)], ()) for name in ("block_diag", "khatri_rao")),
        ("convolution_matrix", [(3,)], (4, "same")),
    ],
)
def test_leading_axes_are_a_batch_that_broadcasts(name, shapes, rest):
    first = sample((2, 3, *shapes[0]), "float64") + 20
    others = [sample((3, *shape), "float64", 1) for shape in shapes[1:]]
    found = getattr(linalg, name)(first, *others, *rest).get()
    for i, j in numpy.ndindex(2, 3):
        expected = getattr(scipy.linalg, name)(first[i, j], *(a[j] for a in others), *rest)
        numpy.testing.assert_allclose(found[i, j], expected, 1e-15, strict=True)


@pytest.mark.parametrize("shape", [(5, 5), (3, 7), (7, 3), (1, 1), (0, 2), (2, 0)])
def test_bandwidths(shape):
    bands = [(0, 0), (1, 0), (0, 2), (3, 9), (-1, 2)]
    batch = numpy.array([numpy.triu(numpy.tril(numpy.ones(shape), u), -k) for k, u in bands])
    expected = [tuple(scipy.linalg.bandwidth(a)) for a in batch]
    assert [linalg.bandwidth(a) for a in batch] == expected
    assert list(zip(*(each.tolist() for each in linalg.bandwidth(batch)), strict=True)) == expected


@pytest.mark.parametrize(
    ("name", "args", "message"),
    [
        ("hadamard", (6,), "power of 2"),
        ("hadamard", (0,), "power of 2"),
        ("helmert", (0,), "positive"),
        ("hilbert", (-1,), "negative"),
        ("invhilbert", (15, True), "exact=False"),
        ("pascal", (35,), "exact=False"),
        ("invpascal", (3, "both"), "kind"),
        ("dft", (3, "ortho"), "scale"),
        ("leslie", ([1, 2], [1, 2]), "one more"),
        ("companion", ([1],), "two coefficients"),
        ("companion", ([0, 1],), "must not be zero"),
        ("fiedler_companion", ([[1, 2, 3], [0, 1, 2]],), "must not be zero"),
        ("convolution_matrix", ([], 2), "positive"),
        ("convolution_matrix", ([1], 2, "circular"), "mode"),
        ("khatri_rao", ([[1, 2]], [[1]]), "columns"),
        ("bandwidth", ([1, 2],), "matrix"),
    ],
)
def test_bad_arguments_raise(name, args, message):
    with pytest.raises(ValueError, match=message):
        getattr(linalg, name)(*args)


@pytest.mark.parametrize(
    ("dtype", "scale"),
    [("f4", 1e30), ("f4", 1e-30), ("c8", 1e30), ("f8", 3e307), ("c16", 1e-300), ("f8", 0)],
)
def test_the_length_of_a_vector_survives_extreme_squares(dtype, scale):
    found = linalg.norm(numpy.array([3 * scale, -4 * scale], dtype))
    assert found.dtype == numpy.finfo(dtype).dtype
    assert float(found) == pytest.approx(5 * scale, rel=1e-6, abs=0)


def test_norm_checks_for_finite_values_unless_told_not_to():
    assert float(linalg.norm([1, math.inf], check_finite=False)) == math.inf
    with pytest.raises(ValueError, match="infs or NaNs"):
        linalg.norm([1, math.nan]).get()
    check("norm", sample((3, 4), "float64"), 1, 0, True)


def test_dft_takes_an_unsigned_order():
    numpy.testing.assert_allclose(linalg.dft(numpy.uint64(4)).get(), scipy.linalg.dft(4), 0, 1e-14)
