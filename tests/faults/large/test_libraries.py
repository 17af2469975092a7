"""The layers above NumPy's functions, on more than 2**32 elements. Some kernels compile first."""

import numpy
import pytest

import gpuarray as xp
from gpuarray import blas, nn
from gpuarray.scipy import ndimage, sparse, special
from gpuarray.scipy.ndimage._line_plans import Pass, _plan
from gpuarray.scipy.spatial import distance
from support.large import PERIOD, SIDE, WRAP, Sawtooth, assert_follows, no_memory
from support.tiers import needs_compiler

pytestmark = pytest.mark.large


@pytest.fixture(autouse=True)
def _compiler():
    needs_compiler()


@pytest.fixture
def size():
    return WRAP + WRAP // 256


FILTERS = {
    "planes": lambda m, a: m.maximum_filter(a, 3),
    "rows": lambda m, a: m.correlate1d(a, [0.5, 0, 0.25], 1),
    "lines": lambda m, a: m.minimum_filter1d(a, 5, 0),
    "patches": lambda m, a: m.median_filter(a, 3),
    "windows": lambda m, a: m.minimum_filter(a, footprint=numpy.eye(27, dtype=bool)),
    "erosion": lambda m, a: m.binary_erosion(a),
    "resampling": lambda m, a: m.shift(a, (1.5, -2), order=1),
    "spline": lambda m, a: m.spline_filter1d(a.astype("f4"), axis=0, output="f4"),
}


@pytest.mark.parametrize("name", FILTERS)
def test_an_image_is_filtered(room, saw, name):
    reference = pytest.importorskip("scipy.ndimage")
    room(9.5 if name == "spline" else 4)
    image = saw.array.reshape(-1, SIDE)
    found, height = FILTERS[name](ndimage, image), len(image)
    for row in (0, SIDE // 2, SIDE - 1, SIDE, height - 1):
        for columns, kept in (
            (numpy.arange(99), slice(64)),
            (numpy.arange(-99, 0), slice(-64, None)),
        ):
            rows = numpy.arange(max(row - 30, 0), min(row + 31, height))
            expected = FILTERS[name](reference, saw.at(rows[:, None] * SIDE + columns % SIDE))
            line = found[row, kept].get()
            numpy.testing.assert_allclose(line, expected[row - rows[0], kept], atol=1e-3)


def test_regions_are_labelled_and_measured(room, saw):
    room(9)
    a, n = saw.array, saw.size
    image = a.reshape(-1, SIDE)
    labels, count = ndimage.label(image == 0, output="i4")  # no two of them touch
    assert count == saw.counts()[0]
    assert_follows(labels.ravel(), lambda i: (saw.at(i) == 0) * ((i - saw.first(0)) // PERIOD + 1))
    assert ndimage.find_objects(labels[None], 2)[1][2].start == (saw.first(0) + PERIOD) % SIDE
    del labels
    index = numpy.array([1, 250])
    assert (ndimage.sum_labels(a, a, index).get() == saw.counts()[index] * index).all()
    a[n - 2] = 255
    assert ndimage.maximum_position(a, a, [255]) == [(n - 2,)]


def test_a_forest_may_have_more_than_32_bits_of_nodes(room, size):
    room(11)
    image = xp.zeros((size // SIDE, SIDE), bool)
    image[:, 5] = image[-3:, -1] = image[-1, 7] = True
    labels, count = ndimage.label(image, [[0, 1, 0]] * 3, output="u1")
    assert (count, labels[-1, [5, -1, 7]].tolist(), labels[0, 5].item()) == (3, [1, 2, 3], 1)


def test_distances_are_found_in_more_than_31_bits_of_pixels(room):
    room(8)
    image = xp.ones((SIDE // 2 + 9, SIDE), bool)
    image[-1, -3] = False
    found = ndimage.distance_transform_cdt(image, "taxicab")
    assert_follows(found, lambda i, j: len(image) - 1 - i + abs(j - (SIDE - 3)))


@pytest.mark.parametrize(
    ("name", "shape", "indices"),
    [("edt", (2**31,), False), ("cdt", (2**31,), True), ("cdt", (2**31 - 1, 3), False)],
)
def test_distances_and_indices_that_would_not_fit_are_refused(name, shape, indices):
    image = xp.broadcast_to(xp.ones((), bool), shape)
    with no_memory(), pytest.raises(ValueError, match=r"2\*\*31"):
        getattr(ndimage, f"distance_transform_{name}")(image, return_indices=indices)


def test_a_window_of_more_than_31_bits_is_planned_with_wide_indices():
    """To run it would take 2**31 steps for each element."""
    one = Pass("mean", 0, 2**31 + 1, 2**30, 0, 0.0)
    (step,), _ = _plan((one,), (4,), numpy.dtype("f8"), numpy.dtype("f8"))
    assert "_i64_" in step.kernel.name


def test_a_sparse_matrix_converts_from_and_to_a_large_array(room, saw):
    room(3.5)
    dense = saw.array.reshape(-1, SIDE) == 7
    matrix = sparse.csr_array(dense)
    del dense
    assert matrix.nnz == saw.counts()[7]
    assert_follows(matrix.tocsc().toarray(order="C").ravel(), lambda i: saw.at(i) == 7)


def test_a_sparse_matrix_may_have_more_than_31_bits_of_entries(room):
    room(10)
    rows = SIDE // 2 + 3
    saw = Sawtooth(rows * SIDE, 5)
    parts = saw.array, xp.tile(xp.arange(SIDE), rows), xp.arange(rows + 1) * SIDE
    matrix = sparse.csr_array(parts, (rows, SIDE))
    assert_follows(matrix @ xp.ones(SIDE, "i4"), lambda i: saw.total(i * SIDE, SIDE))
    assert_follows(matrix.diagonal(), lambda i: saw.at(i * SIDE + i))
    assert_follows(matrix[[-1]].toarray()[0], lambda j: saw.at((rows - 1) * SIDE + j))
    assert_follows(matrix.toarray().ravel(), saw.at)


def test_all_pairs_of_many_points_are_measured(room):
    room(8.5)
    points = xp.arange(SIDE + 64.0)[:, None]
    assert_follows(distance.cdist(points, 3 * points, "cityblock"), lambda i, j: abs(i - 3 * j))


def test_a_condensed_matrix_is_expanded(room):
    room(2.5)
    side = SIDE + 64
    saw = Sawtooth(side * (side - 1) // 2, 6)

    def element(i, j):
        low, high = numpy.minimum(i, j), numpy.maximum(i, j)
        return saw.at(side * low - low * (low + 1) // 2 + high - low - 1) * (i != j)

    assert_follows(distance.squareform(saw.array), element)


def test_a_special_function_reaches_every_element(room, saw):
    room(7.5)
    x = saw.array.astype("f2") / 64
    assert_follows(special.expit(x), lambda i: 1 / (1 + numpy.exp(saw.at(i) / -64)), 1e-3)


@pytest.mark.parametrize("width", [8, SIDE, -1])
def test_rows_are_normalised(room, saw, width):
    room(5.5)
    x = saw.array.astype("f2").reshape(-1, saw.size if width < 0 else width)
    x /= 64
    width = x.shape[1]
    values = saw.at(numpy.arange(PERIOD)[:, None] + numpy.arange(PERIOD)) / 64

    def mean_of(terms):
        whole, rest = divmod(width, PERIOD)
        return (whole * terms.sum(1) + terms[:, :rest].sum(1)) / width

    sums = numpy.log(mean_of(numpy.exp(values)) * width)
    assert_follows(
        nn.log_softmax(x), lambda i, j: saw.at(i * width + j) / 64 - sums[i * width % PERIOD], 3e-3
    )
    norms = numpy.sqrt(mean_of(values**2) + 1e-6)
    assert_follows(
        nn.rms_norm(x), lambda i, j: saw.at(i * width + j) / 64 / norms[i * width % PERIOD], 3e-3
    )


def test_products_have_long_sums_and_many_results(room, saw):
    room(7.5)
    a, at, n = saw.array, saw.at, saw.size
    assert (a @ a).item() == (saw.counts() * numpy.arange(PERIOD) ** 2).sum() % 256
    ones = xp.ones(4, "u1")
    assert_follows(a.reshape(-1, 4) @ ones, lambda i: saw.total(4 * i, 4) % 256)
    # The integers take our tiles, and the floats take the library.
    for dtype in ("u1", "f4"):
        left, right = (a[: 32 * count].reshape(-1, 32).astype(dtype) for count in (n // SIDE, SIDE))

        def element(i, j, dtype=dtype):
            return sum(at(32 * i + k).astype("i8") * at(32 * j + k) for k in range(32)).astype(
                dtype
            )

        assert_follows(left @ right.T, element)


def test_norms_and_blas_reach_every_element(room, saw):
    room(6)
    n, x = saw.size, saw.array.astype("f4")
    x[-2] = -999
    assert xp.linalg.norm(x, numpy.inf).item() == 999
    assert xp.linalg.norm(x, 1).item() == pytest.approx(saw.total(0, n) + 999, 1e-5)
    assert blas.iamax(x).item() == n - 1
    blas.scal(2, x)
    assert_follows(x, lambda i: numpy.where(i == n - 2, -1998, 2.0 * saw.at(i)))


def test_a_long_stack_of_small_matrices_is_factored(room, saw):
    room(10)
    found = xp.linalg.det(saw.array.astype("f4").reshape(-1, 2, 2) + 300 * xp.eye(2, dtype="f4"))

    def determinant(k):
        a, b, c, d = (saw.at(4 * k + place).astype(float) for place in range(4))
        return (a + 300) * (d + 300) - b * c

    assert_follows(found, determinant, 1e-4)


def test_convolution_and_interpolation_reach_every_element(room, saw):
    room(10.5)
    a, at = saw.array, saw.at
    found = xp.convolve(a, xp.array([1, 2], "u1"), "valid")
    assert_follows(found, lambda i: 2 * at(i) + at(i + 1))
    del found
    assert_follows(xp.interp(a, [0, 256], [0, 512]), lambda i: 2.0 * at(i))


def test_random_streams_do_not_repeat_after_32_bits(room, size):
    room(8.5)
    for draw in (lambda rng: rng.random(size, "f4"), lambda rng: rng.geometric(1e-9, size)):
        drawn = draw(xp.random.default_rng(0))
        starts = (0, WRAP // 2, WRAP, size - 500)
        windows = numpy.array([drawn[start : start + 500].get() for start in starts])
        assert numpy.unique(windows).size > 1980
        del drawn


def test_a_permutation_has_more_than_32_bits_of_elements(room, size):
    room(9.5)
    order = xp.random.default_rng(0).permutation(size)
    seen = xp.zeros(size, bool)
    seen[order] = True
    assert seen.all()
    assert order.min().item() == 0
