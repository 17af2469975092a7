"""Spline interpolation against SciPy's."""

import numpy
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray
from gpuarray.scipy import ndimage
from gpuarray.scipy.ndimage import _resampling

MODES = (
    *("constant", "grid-constant", "nearest", "mirror"),
    *("reflect", "grid-mirror", "wrap", "grid-wrap"),
)
thorough = pytest.mark.thorough


def orders(*usual):
    return [pytest.param(n, marks=() if n in usual else thorough) for n in range(6)]


def image(*shape, dtype="d"):
    random = numpy.random.default_rng(shape)
    values = random.random(shape) * (255 if numpy.dtype(dtype).kind in "iu" else 1)
    if numpy.dtype(dtype).kind == "c":
        values = values + 1j * random.random(shape)
    return values.astype(dtype)


def turn(rank):
    return numpy.eye(rank) * 0.9 + (image(rank, rank) - 0.5) * 0.6


def check(name, x, *args, exact=False, **options):
    expected = getattr(scipy.ndimage, name)(x, *args, **options)
    device = gpuarray.asarray(x)
    result = getattr(ndimage, name)(device, *args, **options).get()
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    if exact or expected.dtype.kind in "biu":
        assert_array_equal(result, expected, err_msg=str(options))
    else:
        size = max(1, abs(expected).max(initial=0))
        tolerance = 30 * numpy.finfo(expected.dtype).eps * size * x.ndim
        assert_allclose(result, expected, rtol=0, atol=tolerance, err_msg=str(options))
    assert_array_equal(device.get(), x)


def scipy_is_exact(mode, length):
    """Older releases start the reflected recursion of a short line wrongly."""
    if mode not in ("reflect", "grid-mirror", "nearest") or length > 24:
        return True
    return abs(scipy.ndimage.spline_filter1d([1.0, 1.0], mode="reflect") - 1).max() < 1e-14


@pytest.mark.parametrize("order", orders(3, 4)[2:])
@pytest.mark.parametrize("dtype", ["d", pytest.param("f", marks=thorough)])
def test_coefficients_match_on_lines_of_any_length_and_stride(order, dtype):
    shapes = [(1, 5), (2, 3), (16, 17), (129, 3), (40, 300), (3, 128, 5)]
    for shape in shapes:
        for mode in MODES:
            for axis, length in enumerate(shape):
                if scipy_is_exact(mode, length):
                    x = image(*shape, dtype=dtype)
                    check("spline_filter1d", x, order, axis, output=dtype, mode=mode)


def test_spline_filter_takes_every_axis_and_dtype():
    check("spline_filter", image(20, 3, 33))
    check("spline_filter", image(20, 33, dtype="f"), output="f")
    check("spline_filter", image(20, 33, dtype="B"))
    check("spline_filter", image(20, 33, dtype="D"), output="D")
    check("spline_filter", image(20, 33) * 99, output="i")
    check("spline_filter", image(0, 3))
    check("spline_filter1d", image(4, 3), 1, output="f")
    assert ndimage.spline_filter(2.0) == 2


@pytest.mark.parametrize("order", orders(3, 4)[2:])
def test_integer_coefficients_of_a_flat_image_are_its_level(order):
    for level in (True, -7, 100, 255):
        for mode in ("mirror", "reflect", "grid-wrap"):
            x = numpy.full((30, 3, 16), level)
            assert_array_equal(ndimage.spline_filter(x, order, x.dtype, mode).get(), x)
    assert not ndimage.spline_filter([0.1, 0.2, 0.1], order, bool).any()


def test_spline_filter_works_in_place():
    x = gpuarray.asarray(image(300))
    assert ndimage.spline_filter(x, output=x) is x
    assert_allclose(x.get(), scipy.ndimage.spline_filter(image(300)), atol=1e-14)


def test_a_nan_spoils_only_the_coefficients_near_it():
    x = image(1000)
    expected = scipy.ndimage.spline_filter(x)
    x[500] = numpy.nan
    result = ndimage.spline_filter(x).get()
    assert numpy.isnan(result[468:533]).all()
    far = abs(numpy.arange(1000) - 500) >= 64
    assert_allclose(result[far], expected[far], atol=1e-14)


@pytest.mark.parametrize(("dtype", "order"), [("d", 3), ("d", 5), ("f", 3)])
def test_what_the_prefilter_leaves_out_is_below_the_precision_of_the_largest_sample(dtype, order):
    x = image(400, dtype=dtype)
    x[201] = 1e30
    result = ndimage.spline_filter(x, order, dtype).get()
    error = abs(result - scipy.ndimage.spline_filter(x, order))
    assert error[abs(numpy.arange(400) - 201) > 12].max() < 1e30 * numpy.finfo(dtype).eps / 100


def test_cval_is_not_cut_to_the_dtype_of_the_input():
    x, options = image(9, 11, dtype="B"), {"mode": "grid-constant", "cval": -2.5}
    expected = scipy.ndimage.shift(x.astype("d"), 2.3, **options)
    assert_allclose(ndimage.shift(x, 2.3, "d", **options).get(), expected, atol=1e-11)


@pytest.mark.parametrize("order", orders(0, 1, 2, 5))
@pytest.mark.parametrize("mode", MODES)
def test_edges_and_ties_match_far_beyond_the_line(mode, order):
    points = numpy.r_[numpy.arange(-64, 90, 0.25), -1e-17, 1e9 + 0.5, -1e9 - 0.5][None]
    for length in (1, 2, 5, 26):
        for prefilter in (False, True)[: 1 + scipy_is_exact(mode, length)]:
            options = {"order": order, "mode": mode, "cval": 2.5, "prefilter": prefilter}
            near = points[:, :-2] if order > 1 else points
            check("map_coordinates", image(length), near, exact=order < 2, **options)


@pytest.mark.parametrize("mode", MODES)
def test_a_coordinate_that_is_not_finite_reads_nothing_out_of_bounds(mode):
    points = [[numpy.nan, numpy.inf, -numpy.inf, 1e300, -1e300]]
    result = ndimage.map_coordinates([3.0] * 4, points, order=1, mode=mode, cval=7).get()
    assert_array_equal(result[:3], numpy.nan if mode in ("nearest", "grid-constant") else 7)
    assert_array_equal(result[3:], 7 if "constant" in mode else 3)


@pytest.mark.parametrize(
    ("shape", "dtype", "order"),
    [((37, 45), "d", 3), ((37, 45), "d", 1), ((26, 25, 27), "f", 3)]
    + [
        pytest.param(shape, dtype, order, marks=thorough)
        for shape, dtype in [((37, 45), "f"), ((26, 25, 27), "d")]
        for order in range(6)
    ],
)
def test_affine_maps_match_in_every_mode(shape, dtype, order):
    for mode in MODES:
        options = {"order": order, "mode": mode, "cval": -1.0, "exact": order < 2 and dtype == "d"}
        check("affine_transform", image(*shape, dtype=dtype), turn(len(shape)), -2.3, **options)


@pytest.mark.parametrize("order", orders(2)[:4])
def test_many_axes_work(order):
    for mode in ("mirror", "grid-constant"):
        options = {"order": order, "mode": mode, "cval": 2, "prefilter": mode == "mirror"}
        check("affine_transform", image(3, 4, 2, 5, 4), turn(5), 0.2, **options)


@pytest.mark.parametrize("shape", [(1030, 1021), pytest.param((101, 103, 105), marks=thorough)])
def test_large_outputs_are_covered(shape):
    for matrix in (turn(len(shape)), numpy.full(len(shape), 0.7)):
        check("affine_transform", image(*shape), matrix, 3.0, order=1, exact=True)


def test_every_form_of_matrix_is_read():
    x, square = image(9, 11), turn(2)
    wide = numpy.c_[square, [1, -2]]
    for matrix in ([0.3, 1.7], wide, numpy.r_[wide, [[0, 0, 1]]]):
        check("affine_transform", x, matrix, (0.7, 0.1), order=1, exact=True)
    check("affine_transform", x, square, output_shape=(3, 40))
    check("affine_transform", x, [[0.5], [0.7]], output_shape=(20,))
    on_device = ndimage.affine_transform(x, gpuarray.asarray(square), gpuarray.ones(2))
    assert_array_equal(on_device.get(), ndimage.affine_transform(x, square, 1).get())


def test_an_output_may_have_more_axes_than_the_input():
    options = {"output_shape": (2, 3, 4, 5), "order": 1, "exact": True}
    check("affine_transform", image(9, 11), image(2, 4), (0.5, -1), **options)
    with pytest.raises(ValueError, match="up to 2 axes"):
        ndimage.affine_transform(
            image(9, 11, dtype="f"), image(2, 4), 0, (2, 3, 4, 5), order=1, texture_memory=True
        )


@pytest.mark.parametrize("order", orders(3))
def test_64_bit_indices_give_the_same(order, monkeypatch):
    monkeypatch.setattr(_resampling, "_NARROW_COUNT", 0)
    monkeypatch.setattr(_resampling, "_plan", _resampling._plan.__wrapped__)
    for mode in ("mirror", "grid-constant"):
        check("affine_transform", image(37, 45), turn(2), -2.3, order=order, mode=mode)


def test_a_zero_on_a_diagonal_holds_that_axis_at_its_offset():
    x = image(9, 11)
    assert_array_equal(ndimage.affine_transform(x, [0, 1], (2, 0), order=1).get(), x[[2] * 9])


@pytest.mark.parametrize("grid_mode", [False, True])
def test_zoom_matches(grid_mode):
    for mode in ("mirror", "grid-wrap", "grid-constant" if grid_mode else "constant"):
        for zoom in (2, (3.25, 0.4), 0.1, 1, 0):
            check("zoom", image(8, 13), zoom, mode=mode, grid_mode=grid_mode)
            check("zoom", image(8, 13), zoom, order=1, mode=mode, grid_mode=grid_mode, exact=True)
    check("zoom", image(8, 13), 1, prefilter=False)


def test_zoom_rounds_extents_in_the_precision_of_its_factors():
    factors = numpy.float32([0.1, 0.1])
    for zoom in (factors, factors[0], gpuarray.asarray(factors), gpuarray.asarray(factors[0])):
        assert ndimage.zoom(image(25, 45), zoom).shape == (2, 4)
    assert ndimage.zoom(image(25, 45), factors.tolist()).shape == (3, 5)


def test_zoom_warns_of_modes_that_do_not_suit_a_grid():
    with pytest.warns(UserWarning, match="grid-wrap"):
        ndimage.zoom(image(4, 4), 2, mode="wrap", grid_mode=True)


def test_shift_matches():
    for mode in MODES:
        check("shift", image(26, 30), (1.5, -40.25), mode=mode, cval=3)
    check("shift", image(8, 9, dtype="D"), 0.3, mode="grid-constant", cval=1 - 2j)
    check("shift", image(0, 9), 1)


@pytest.mark.parametrize("reshape", [False, True])
def test_rotate_matches_to_the_last_bit(reshape):
    for angle in (0, 12.5, 30, 45, 90, 135, 180, 225, -45, -90, -200, 750):
        check("rotate", image(9, 14), angle, reshape=reshape, order=1, exact=True)
    for axes in ((0, 1), (2, 0), (-1, -2)):
        check("rotate", image(7, 9, 4, 5), 25, axes, reshape, mode="grid-constant")


@pytest.mark.parametrize("output", "?bBhHiIlLfd")
def test_integer_results_are_rounded_and_clipped(output):
    x = numpy.array([-4e9, -300, -2.5, -1.5, -0.5, 0.4, 0.5, 1.5, 2.5, 255.5, 7e4, 5e9])
    x = x[2:-3] if output == "?" else x
    check("shift", x, 0, order=0, output=numpy.dtype(output), exact=True)


def test_halves_between_integers_round_as_in_scipy():
    check("zoom", image(31, 31, dtype="B"), 181 / 31, order=1)


def test_coordinates_may_have_any_shape_and_dtype():
    for shape, dtype in [((7,), "f"), ((3, 2, 5, 4), "d"), ((5, 6), "i"), ((0,), "d")]:
        check("map_coordinates", image(9, 11), (image(2, *shape) * 12 - 1).astype(dtype))
    check("map_coordinates", image(9, 11), image(5, 2).T * 8)


def test_geometric_transform_passes_positions_and_extras():
    def mapping(position, scale, *, by):
        return position[0] * scale, sum(position) + by

    extras = {"extra_arguments": (0.6,), "extra_keywords": {"by": 0.25}}
    check("geometric_transform", image(9, 11), mapping, (4, 3, 2), **extras)


def test_an_output_may_be_strided_or_be_the_input():
    expected = scipy.ndimage.shift(image(40, 50), 1.5, order=1)
    x, wide = gpuarray.asarray(image(40, 50)), gpuarray.zeros((100, 40))
    view = wide[::2].T
    assert ndimage.shift(x, 1.5, view, order=1) is view
    assert_array_equal(view.get(), expected)
    assert not wide[1::2].any()
    assert ndimage.shift(x, 1.5, x, order=1) is x
    assert_array_equal(x.get(), expected)


def test_an_empty_input_is_the_constant_everywhere():
    assert ndimage.map_coordinates(image(0), [[0, 1]], cval=4).tolist() == [4, 4]
    with pytest.raises(ValueError, match="empty"):
        ndimage.map_coordinates(image(0), [[0, 1]], mode="wrap")


@pytest.mark.parametrize(
    ("name", "args", "options"),
    [
        ("shift", (1,), {"order": 6}),
        ("shift", (1,), {"order": 2.0}),
        ("shift", (1,), {"mode": "edge"}),
        ("shift", (1,), {"cval": 1j}),
        ("shift", ([1],), {}),
        ("zoom", (-1,), {}),
        ("spline_filter", (1,), {}),
        ("spline_filter1d", (), {"axis": 2}),
        ("map_coordinates", ([1, 1],), {}),
        ("map_coordinates", ([[1]],), {}),
        ("map_coordinates", ([[1j], [1]],), {}),
        ("affine_transform", (2.0,), {}),
        ("affine_transform", ([1, 1, 1],), {}),
        ("affine_transform", (numpy.ones((3, 3)),), {}),
        ("affine_transform", (numpy.eye(2), [[1], [1]]), {}),
        ("affine_transform", (numpy.eye(2),), {"output_shape": (3,)}),
        ("rotate", (10, (0, 2)), {}),
        ("rotate", (10, (0, 1.5)), {}),
        ("geometric_transform", (3,), {}),
    ],
)
def test_bad_arguments_raise_what_scipy_raises(name, args, options):
    with pytest.raises((RuntimeError, TypeError, ValueError)) as expected:
        getattr(scipy.ndimage, name)(image(3, 4), *args, **options)
    with pytest.raises(expected.type):
        getattr(ndimage, name)(image(3, 4), *args, **options)


@pytest.mark.parametrize("shape", [(19, 23), (7, 9, 11)])
@pytest.mark.parametrize("order", [0, 1])
@pytest.mark.parametrize("mode", ["constant", "grid-constant", "nearest"])
def test_textures_agree_within_their_8_bit_weights(shape, order, mode):
    x, matrix = image(*shape, dtype="f"), turn(len(shape))
    options = {"offset": -1.2, "order": order, "mode": mode, "cval": 0.75}
    options["output_shape"] = tuple(n + 2 for n in shape)
    result = ndimage.affine_transform(x, matrix, texture_memory=True, **options)
    expected = scipy.ndimage.affine_transform(x, matrix, **options)
    assert_allclose(result.get(), expected, rtol=0, atol=order * len(shape) / 256)


def test_a_texture_follows_its_stream_and_may_be_of_the_output():
    host = image(19, 23, dtype="f")
    with gpuarray.cuda.Stream(non_blocking=True):
        x = (gpuarray.asarray(host) * 2).T
        before = x + 1
        ndimage.affine_transform(x, [1, 1], (2, -1), output=x, order=0, texture_memory=True)
        assert_array_equal(x.get(), scipy.ndimage.shift(host.T * 2, (-2, 1), order=0))
        assert_array_equal(before.get(), host.T * 2 + 1)


@pytest.mark.parametrize(
    ("x", "options", "word"),
    [
        (image(3, 3), {"order": 1}, "float32"),
        (image(3, dtype="f"), {"order": 1}, "axes"),
        (image(3, 3, dtype="f"), {}, "order"),
        (image(3, 3, dtype="f"), {"order": 1, "mode": "wrap"}, "mode"),
    ],
)
def test_textures_refuse_what_they_cannot_do(x, options, word):
    with pytest.raises(ValueError, match=word):
        ndimage.affine_transform(x, numpy.eye(x.ndim), texture_memory=True, **options)
