"""Measurements of labelled regions against SciPy's."""

import math

import numpy
import pytest
import scipy.ndimage

import gpuarray
from gpuarray.scipy import ndimage
from support.regions import assert_same, check, noise

SUMS = ["sum", "sum_labels", "mean", "variance", "standard_deviation", "center_of_mass"]
ORDERS = ["minimum", "maximum", "median"]
POSITIONS = ["minimum_position", "maximum_position", "extrema"]

VALUES = numpy.random.default_rng(0).random((130, 261))
LABELS, COUNT = scipy.ndimage.label(noise(VALUES.shape, 0.6, 1))
INDICES = {
    "none": None,
    "scalar": 2,
    "all": numpy.arange(COUNT + 3),
    "few": [3, 0, 3, 1],
    "scattered": [5, -1, 10**12, 1],
    "floats": [1.0, 3.0, 1e6],
    "empty": [],
}


@pytest.mark.parametrize("index", INDICES)
@pytest.mark.parametrize("name", SUMS + ORDERS + POSITIONS)
def test_every_form_of_index_gives_scipys_answer(name, index):
    index = INDICES[index]
    if name == "median" and numpy.ndim(index):  # SciPy's for an empty region is another region's
        absent = ~numpy.isin(index, LABELS)
        expected = numpy.where(absent, 0, scipy.ndimage.median(VALUES, LABELS, index))
        assert_same(ndimage.median(VALUES, LABELS, index), expected)
    else:
        check(name, VALUES, LABELS, index, rtol=1e-12)


@pytest.mark.parametrize("name", SUMS + ORDERS + POSITIONS)
def test_labels_may_be_absent_or_broadcast(name):
    check(name, VALUES, rtol=1e-12)
    check(name, VALUES, LABELS[0], [1, 2], rtol=1e-12)


@pytest.mark.kernels
def test_an_index_may_be_a_matrix_on_the_device():
    index = numpy.array([[4, 1], [2, COUNT + 1]])
    result = ndimage.sum_labels(VALUES > 0.5, gpuarray.array(LABELS), gpuarray.array(index))
    assert_same(result, scipy.ndimage.sum_labels(VALUES > 0.5, LABELS, index))


@pytest.mark.parametrize("scale", [5e-324, 1e-300, 1, 1e300])
def test_each_region_is_summed_at_its_own_scale(scale):
    values = numpy.where(LABELS % 2, VALUES * 1000 * scale, -VALUES)
    expected = numpy.array([math.fsum(values[number == LABELS]) for number in range(40)])
    assert_same(ndimage.sum_labels(values, LABELS, numpy.arange(40)), expected, 1e-15)


def test_small_terms_are_kept_beside_a_huge_one():
    values = VALUES.copy()
    values[0, 0] = 1e16
    result = ndimage.sum_labels(values, LABELS * 0, [0])
    assert_same(result, numpy.array([math.fsum(values.flat)]), 1e-14)


@pytest.mark.parametrize("name", ["sum_labels", "mean", "variance", "standard_deviation"])
def test_one_region_may_be_complex(name):
    check(name, VALUES + 1j * VALUES[::-1], LABELS, 2, rtol=1e-12)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("dtype", "first", "step"), [("i4", -2, 1), ("i8", -(2**63), 2**61), ("u8", 2**64 - 4, 1)]
)
def test_labels_may_be_negative_or_huge(dtype, first, step):
    names = numpy.array([first + step * n for n in range(4)], dtype)
    for name in ("mean", "median", "extrema"):
        check(name, VALUES, names[LABELS % 4], names[[3, 0, 1]], rtol=1e-12)


@pytest.mark.parametrize("name", ["sum_labels", "mean", "variance", *ORDERS])
def test_infinities_and_nans_stay_in_their_regions(name):
    inf, nan = numpy.inf, numpy.nan
    values = numpy.array([[1, inf, 2], [inf, 1, -inf], [nan, 1, 3], [nan] * 3, [-0.0, -2, -1]])
    labels = numpy.arange(5, dtype="i4").repeat(3).reshape(5, 3)
    check(name, values.T.copy(), labels.T.copy(), range(5), rtol=1e-15)


def test_of_equal_values_the_first_is_least_and_the_last_greatest():
    labels = numpy.array([[0, 1, 1], [1, 1, 0]], "i4")
    assert ndimage.extrema(numpy.ones((2, 3)), labels, [1])[2:] == ([(0, 1)], [(1, 1)])
    check("extrema", numpy.ones((2, 3)), labels, 1)


def test_one_empty_region_has_no_extreme():
    with pytest.raises(ValueError, match="empty"):
        ndimage.minimum(VALUES, LABELS, -5)


def test_an_empty_input_has_empty_regions():
    empty = numpy.zeros((0, 3)), numpy.zeros((0, 3), "i4"), [1]
    for name in ("sum_labels", "maximum", "median"):
        assert_same(getattr(ndimage, name)(*empty), numpy.zeros(1))


@pytest.mark.parametrize("max_label", [0, 3, COUNT + 2])
def test_objects_are_boxed(max_label):
    check("find_objects", LABELS, max_label)
    check("find_objects", LABELS.reshape(13, 10, -1) - 2, max_label)
    check("find_objects", numpy.array(2, "i4"), max_label)


@pytest.mark.parametrize("ignore_value", [None, 0])
def test_values_are_located(ignore_value):
    for labels in (LABELS % 7 - 2, LABELS[:0], LABELS[:2] * 0, numpy.array(3)):
        check("value_indices", labels, ignore_value=ignore_value)


def test_only_one_value_can_be_ignored():
    with pytest.raises(ValueError, match="one number"):
        ndimage.value_indices([1, 2], ignore_value=[1, 2])


@pytest.mark.parametrize("index", [None, 2, COUNT + 1, [2, COUNT + 1, 0, 2]])
def test_histograms_count_each_region(index):
    check("histogram", VALUES.round(1), 0.2, 0.8, 3, LABELS, index)


@pytest.mark.parametrize("index", [None, [0, 2]])
def test_a_float32_limit_beside_a_python_number_gives_float32_edges(index):
    values = VALUES.round(1).astype("f4")
    expected = scipy.ndimage.histogram(values, 0, values.max(), 10, LABELS, index)
    for limit in (values.max(), gpuarray.array(values).max()):
        assert_same(ndimage.histogram(values, 0, limit, 10, LABELS, index), expected)


@pytest.mark.parametrize("index", [None, 2, -1, [2, -1, 0, 2]])
def test_a_function_is_called_for_each_region(index):
    arguments = ("labeled_comprehension", VALUES, LABELS, index)
    check(*arguments, lambda v: v.max(), "f4", -1)
    check(*arguments, lambda v, p: (v * p).sum(), float, None, True, rtol=1e-12)


@pytest.mark.parametrize(
    ("error", "name", "args"),
    [
        (TypeError, "find_objects", (VALUES,)),
        (TypeError, "mean", (VALUES * 1j, LABELS, [1])),
        (ValueError, "mean", (VALUES, LABELS[:2], [1])),
        (ValueError, "value_indices", (VALUES,)),
        (ValueError, "histogram", (VALUES, 1, 0, 2, LABELS, [1])),
        (ValueError, "histogram", (VALUES, 0, 1, 2, None, [1])),
        (ValueError, "labeled_comprehension", (VALUES, LABELS, [1.5], len, int, 0)),
        (ValueError, "labeled_comprehension", (VALUES, LABELS, [-1], len, int, numpy.nan)),
        (OverflowError, "labeled_comprehension", (VALUES, LABELS, [-1], len, "u1", -1)),
    ],
)
def test_bad_arguments_raise_as_in_scipy(error, name, args):
    for library in (scipy.ndimage, ndimage):
        with pytest.raises(error):
            getattr(library, name)(*args)


@pytest.mark.thorough
@pytest.mark.parametrize(("dtype", "label_dtype"), [*zip("?bBiLlf", "B?hlIbd", strict=True)])
@pytest.mark.parametrize("name", ["mean", "variance", *ORDERS])
def test_any_dtypes_are_measured(name, dtype, label_dtype):
    values = (VALUES * 200 - (60 if dtype in "bilf" else 0)).astype("i8").astype(dtype)
    labels = (LABELS % 100).astype(label_dtype)
    for index in (None, [1, 0], numpy.arange(2 if label_dtype == "?" else 100)):
        check(name, values, labels, index, rtol=1e-6 if dtype == "f" else 1e-12)


@pytest.mark.thorough
@pytest.mark.parametrize("regions", [3, 500_000])
def test_large_sums_are_the_same_on_every_run(regions):
    random = numpy.random.default_rng(0)
    values = random.lognormal(0, 8, 1 << 20)
    labels, index = random.integers(0, regions, values.size, "i4"), numpy.arange(regions)
    labels[::3] = 1
    check("sum_labels", values, labels, index, rtol=1e-11)
    check("maximum", values, labels, index)
    first = ndimage.sum_labels(values, labels, index).get()
    for _ in range(3):
        assert_same(ndimage.sum_labels(values, labels, index), first)
