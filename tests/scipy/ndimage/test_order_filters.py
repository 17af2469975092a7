"""Rank filters and grey morphology against SciPy's."""

import itertools
import re

import numpy
import pytest
from numpy.testing import assert_array_equal

import gpuarray
from gpuarray.scipy import ndimage
from gpuarray.scipy.ndimage._networks import network
from support.filtering import COLOUR, IMAGE, LINE, MODES, VOLUME, check, holes, image, windows

GREY = (
    *("grey_erosion", "grey_dilation", "grey_opening", "grey_closing"),
    *("morphological_gradient", "morphological_laplace", "white_tophat", "black_tophat"),
)


def sorted_windows(x, footprint, mode="reflect"):
    return numpy.sort(windows(x, footprint.shape, mode)[..., footprint.ravel()])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("name", "args"),
    [
        *((f"{name}_filter", ()) for name in ("minimum", "maximum", "median")),
        *(("rank_filter", (rank,)) for rank in (0, 2, -2, -1)),
        *(("percentile_filter", (share,)) for share in (0, 35.5, -20, 100)),
    ],
)
def test_ranks_match(name, args, mode):
    x, options = image((5, 6, 7), "f"), {"mode": mode, "cval": 2.5}
    check(name, x, *args, size=(2, 3, 4), origin=(-1, 1, 0), **options)
    check(name, x, *args, footprint=holes((3, 4)), axes=(0, 2), origin=(1, -2), **options)


@pytest.mark.parametrize("name", ["minimum_filter1d", "maximum_filter1d"])
def test_extremes_along_an_axis_match(name):
    for size, axis, mode in itertools.product((1, 4, 23), (0, 1), MODES):
        check(name, image((6, 7), "f"), size, axis, mode=mode, origin=-(size // 2))


def test_a_constant_that_the_dtype_lacks_is_compared_as_a_float():
    for cval in (numpy.inf, 300, 2.5):
        check("minimum_filter", image((5, 6), "B"), 3, mode="constant", cval=cval)


def test_nan_of_either_sign_is_the_greatest():
    x = image((40,), "f")
    x[::3], x[::4], x[::7], x[::9] = numpy.nan, -numpy.nan, numpy.inf, -numpy.inf
    expected = sorted_windows(x, numpy.ones(5, bool))
    for rank in range(5):
        assert_array_equal(ndimage.rank_filter(x, rank, 5).get(), expected[:, rank])


def test_wide_integers_keep_every_bit():
    x = numpy.array([5, 2**64 - 1, 2**63 + 1, 2**63 - 1, 2**64 - 2, 0], "L")
    expected = sorted_windows(x, numpy.ones(3, bool))[:, 1]
    assert_array_equal(ndimage.median_filter(x, 3).get(), expected)


@pytest.mark.parametrize("name", GREY)
def test_grey_morphology_matches(name):
    x, footprint, structure = image((7, 8), "f"), holes((4, 3)), image((4, 3)) / 9
    check(name, x, (2, 3), origin=(0, 1), mode=("wrap", "constant"), cval=9)
    check(name, x, footprint=footprint, origin=(-2, 1))
    check(name, x, footprint=footprint, structure=structure, mode="constant", cval=9)
    check(name, x, structure=structure[0], axes=0)


def test_heights_wrap_integers_around_as_in_scipy():
    check("grey_erosion", image((7, 8), "B"), structure=abs(image((3, 3))), output=float)


def test_an_erosion_with_heights_gives_nan_only_if_nothing_else_is_there():
    x = numpy.array([1, numpy.nan, numpy.nan, numpy.nan, 5])
    assert_array_equal(ndimage.grey_erosion(x, structure=[1, 1, 1]).get(), [0, 0, numpy.nan, 4, 4])


def test_heights_are_added_to_every_bit_of_a_wide_integer():
    x = numpy.array([5, 2**63 - 1, 7, 2**63 - 1])
    assert ndimage.grey_erosion(x, structure=[0, 0]).tolist() == [5, 5, 7, 7]


@pytest.mark.parametrize("rank", [0, -1])
def test_modes_follow_axes_that_are_out_of_order(rank):
    check("rank_filter", image((4, 5), "f"), rank, (2, 4), axes=(1, 0), mode=["wrap", "constant"])


@pytest.mark.parametrize("shape", [(1, 1, 6), (1, 3, 3), (1, 4, 5), (3, 2, 3)])
@pytest.mark.parametrize("patch", [(1, 1, 4), (1, 4, 2), (2, 2, 2)])
def test_a_network_selects_every_rank(shape, patch):
    held = image((*numpy.add(shape, patch) - 1, 50))
    for footprint in (numpy.ones(shape, bool), holes(shape)):
        cells = frozenset(map(tuple, numpy.argwhere(footprint).tolist()))
        view = numpy.lib.stride_tricks.sliding_window_view(held, shape, (0, 1, 2))
        expected = numpy.sort(view[..., footprint]).reshape(-1, 50, len(cells))
        for rank in range(len(cells)):
            names = {"smaller": numpy.minimum, "greater": numpy.maximum, "results": {}}
            names["at"] = lambda *cell: held[cell]
            statements = re.findall(r"\S+ = .*;", network(cells, rank, patch))
            exec("\n".join(statements), names)
            assert_array_equal(list(names["results"].values()), expected[..., rank])


@pytest.mark.parametrize("mode", MODES)
def test_large_arrays_match(mode):
    x, options = image(IMAGE, "f"), {"mode": mode, "cval": 7}
    check("median_filter", x, 3, origin=(1, -1), **options)
    check("maximum_filter", x, (3, 4), **options)


def test_a_large_volume_matches():
    check("median_filter", image(VOLUME, "H"), (2, 3, 2))


def test_a_large_image_with_heights_matches():
    check("grey_dilation", image(IMAGE, "h"), structure=image((2, 2)))


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["grey_erosion", "grey_dilation"])
@pytest.mark.parametrize("dtype", "Blfd")
def test_heights_on_large_images_of_any_dtype_match(name, dtype):
    for size in ((2, 3), (8, 9)):
        options = {"footprint": holes(size), "mode": "constant", "cval": 7}
        check(name, image(IMAGE, dtype), structure=image(size) / 9, **options)


@pytest.mark.parametrize(
    ("shape", "size", "mode"),
    [
        ((90, 101), (19, 22), "constant"),
        ((9, 30, 31), (7, 9, 8), "mirror"),
        ((7001, 2), (290, 1), "wrap"),
    ],
)
def test_large_windows_match(shape, size, mode):
    x, footprint = image(shape, "f").round(), holes(size)
    expected = sorted_windows(x, footprint, mode)
    for rank in (1, footprint.sum() // 2, -2):
        result = ndimage.rank_filter(x, rank, footprint=footprint, mode=mode)
        assert_array_equal(result.get(), expected[..., rank])


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("shape", "size"),
    [
        *((LINE, (n,)) for n in (6, 201)),
        *((IMAGE, size) for size in ((5, 5), (7, 1), (9, 13))),
        *((VOLUME, size) for size in ((3, 3, 3), (5, 5, 5), (3, 1, 3))),
        (COLOUR, (3, 3, 1)),
    ],
)
@pytest.mark.parametrize("dtype", "BhIlfd")
def test_every_kernel_matches(shape, size, dtype):
    x, mode = image(shape, dtype), MODES[(sum(size) + ord(dtype)) % 5]
    for footprint in (numpy.ones(size, bool), holes(size)):
        expected = sorted_windows(x, footprint, mode)
        for rank in (0, footprint.sum() // 2):
            result = ndimage.rank_filter(x, rank, footprint=gpuarray.asarray(footprint), mode=mode)
            assert_array_equal(result.get(), expected[..., rank])


@pytest.mark.thorough
def test_the_largest_network_matches():
    x = image((65, 127, 130), "B")
    expected = sorted_windows(x[:9], numpy.ones((5, 5, 5), bool))[:7, ..., 62]
    assert_array_equal(ndimage.median_filter(x, 5).get()[:7], expected)
