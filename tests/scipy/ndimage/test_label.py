"""`label` against SciPy's."""

import numpy
import pytest
import scipy.ndimage

import gpuarray
from gpuarray.scipy import ndimage
from gpuarray.scipy.ndimage import _forest
from support.regions import assert_same, blobs, check, noise


def symmetric(rank, seed):
    half = noise((3,) * rank, 0.3, seed)
    return half | numpy.flip(half)


@pytest.mark.parametrize(
    ("shape", "density", "full"),
    [
        ((150, 300), 0.59, False),
        ((150, 304), 0.41, True),
        ((20, 35, 70), 0.31, False),
        ((20, 35, 70), 0.1, True),
        ((20000,), 0.99, False),
        ((700, 3), 0.7, True),
        ((40, 1, 40, 1), 0.5, True),
    ],
)
def test_regions_are_numbered_by_their_first_element(shape, density, full):
    structure = numpy.ones((3,) * len(shape)) if full else None
    check("label", noise(shape, density), structure)
    check("label", blobs(shape), structure)


@pytest.mark.kernels
def test_a_winding_path_through_many_tiles_is_one_region():
    image = numpy.zeros((140, 290), bool)
    image[:, ::2] = image[0, 1::4] = image[-1, 3::4] = True
    labels, count = ndimage.label(image)
    assert count == 1
    assert_same(labels, image.astype("i4"))


@pytest.mark.parametrize("links", range(16))
def test_every_symmetric_structure_of_a_plane_is_followed(links):
    half = [links >> bit & 1 for bit in range(4)]
    check("label", noise((70, 150), 0.6), numpy.reshape([*half, 0, *half[::-1]], (3, 3)))


@pytest.mark.parametrize("image", [0, 1, [], [[1]], [[0, 0]], numpy.ones((0, 3))])
def test_the_smallest_images_work(image):
    check("label", numpy.array(image, bool))


def test_nan_is_foreground_and_negative_zero_is_not():
    check("label", numpy.array([numpy.nan, -0.0, 1e-45, 0, -1, numpy.inf], "f4"))


def test_an_output_may_be_the_strided_input():
    host = noise((30, 80), 0.5).astype("i4")
    device = gpuarray.array(host)
    host[::-1, ::2], expected = scipy.ndimage.label(host[::-1, ::2])
    assert ndimage.label(device[::-1, ::2], output=device[::-1, ::2]) == expected
    assert_same(device, host)


def test_an_output_that_is_too_narrow_is_refused_untouched():
    image, output = numpy.arange(512) % 2 == 1, gpuarray.full(512, 7, "u1")
    with pytest.raises(RuntimeError, match="256 labels"):
        ndimage.label(image, output=output)
    assert (output == 7).all()
    check("label", image[:510], output="u1")


@pytest.mark.parametrize(
    ("error", "options"),
    [
        (RuntimeError, {"structure": [1, 1, 1]}),
        (ValueError, {"structure": numpy.ones((5, 5))}),
        (AssertionError, {"structure": [[0, 1, 0], [1, 1, 0], [0, 0, 0]]}),
        (TypeError, {"output": complex}),
    ],
)
def test_bad_arguments_raise_as_in_scipy(error, options):
    for library in (scipy.ndimage, ndimage):
        with pytest.raises(error):
            library.label(numpy.ones((4, 4)), **options)


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(60))
def test_any_rank_and_structure_is_followed(seed):
    random, rank = numpy.random.default_rng(seed), seed % 6 + 1
    shape = random.integers(1, 2 * 30000 ** (1 / rank), rank)
    shape[random.integers(rank)] += 33
    full = seed % 5 == 0
    structure = numpy.ones((3,) * rank) if full else symmetric(rank, seed)
    check("label", noise(shape, min(0.8, 4 / max(structure.sum(), 1)), seed), structure)


@pytest.mark.thorough
@pytest.mark.parametrize("dtype", "?bhilBHILfd")
def test_any_dtype_is_read_and_written(dtype):
    check("label", (blobs((40, 48)) * -128).astype("i8").astype(dtype), output=dtype)


@pytest.mark.thorough
@pytest.mark.parametrize(("shape", "density"), [((1500, 1600), 0.59), ((130, 130, 160), 0.31)])
def test_millions_of_elements_are_labelled(shape, density):
    check("label", noise(shape, density))
    check("label", noise(shape, density / 2), numpy.ones((3,) * len(shape)))
    check("label", numpy.ones(shape, bool))


@pytest.mark.thorough
def test_nodes_of_64_bits_give_the_same(monkeypatch):
    monkeypatch.setattr(_forest, "_NARROW_NODES", 0)
    monkeypatch.setattr(_forest, "_plan", _forest._plan.__wrapped__)
    check("label", noise((300, 300), 0.59))
    check("binary_fill_holes", noise((300, 300), 0.4))
