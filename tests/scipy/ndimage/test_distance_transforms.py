"""Distance transforms against SciPy's, down to which of several nearest zeros is chosen."""

import numpy
import pytest
import scipy.ndimage

import gpuarray
from gpuarray.scipy import ndimage
from support.regions import assert_same, blobs, check, noise

NAMES = ["distance_transform_edt", "distance_transform_cdt", "distance_transform_bf"]
IMAGES = {
    "line": noise(200, 0.98),
    "noise": noise((37, 50), 0.8),
    "sparse": noise((40, 333), 0.999),
    "blobs": blobs((40, 66), 4),
    "solid": noise((9, 18, 17), 0.99),
    "four": noise((4, 1, 5, 6), 0.9),
    "column": noise((40, 1), 0.9),
    "no zero": numpy.ones((3, 20, 2), bool),
    "all zero": numpy.zeros((3, 4), bool),
    "empty": numpy.zeros((0, 4), bool),
}
each_image = pytest.mark.parametrize("image", IMAGES.values(), ids=IMAGES)


@each_image
@pytest.mark.parametrize("name", ["distance_transform_edt", "distance_transform_bf"])
def test_euclidean_distances_and_indices_are_exact(name, image):
    check(name, image)
    check(name, image, return_indices=True)
    check(name, image, sampling=[2, 0.5, 3, 1][: image.ndim], return_indices=True)
    check(name, image, sampling=[0.7, 1.1, 0.3, 9][: image.ndim], rtol=1e-14)


@each_image
@pytest.mark.parametrize("metric", ["taxicab", "chessboard"])
@pytest.mark.parametrize("name", ["distance_transform_cdt", "distance_transform_bf"])
def test_counted_distances_and_indices_are_exact(name, metric, image):
    check(name, image, metric)
    check(name, image, metric, return_distances=False, return_indices=True)


@pytest.mark.parametrize("seed", range(6))
def test_a_structure_serves_as_a_metric(seed):
    shape = (20, 30) if seed % 2 else (6, 7, 8)
    metric = noise((3,) * len(shape), 0.4, seed)
    check("distance_transform_cdt", noise(shape, 0.9), metric, return_indices=True)


def test_squares_beyond_32_bits_are_exact():
    image = numpy.ones((2, 70000), bool)
    image[1, 3] = False
    check("distance_transform_edt", image)


@pytest.mark.parametrize("name", NAMES)
def test_the_callers_arrays_are_filled(name):
    image = IMAGES["noise"]
    expected = getattr(scipy.ndimage, name)(image, return_indices=True)
    distances, indices = (gpuarray.zeros(e.shape, e.dtype, "F") for e in expected)
    distances[...] = image
    transform = getattr(ndimage, name)
    assert_same(transform(image, return_indices=True, indices=indices), expected[0])
    assert transform(distances, distances=distances) is None
    assert_same((distances, indices), expected)


def test_distances_may_be_float32():
    result = ndimage.distance_transform_edt(IMAGES["blobs"], float64_distances=False)
    assert_same(result, scipy.ndimage.distance_transform_edt(IMAGES["blobs"]).astype("f4"))


@pytest.mark.parametrize("name", NAMES)
def test_bad_outputs_raise_as_in_scipy(name):
    for library, xp in ((scipy.ndimage, numpy), (ndimage, gpuarray)):
        transform, image = getattr(library, name), xp.ones((3, 3))
        with pytest.raises(RuntimeError):
            transform(image, return_distances=False)
        with pytest.raises(RuntimeError):
            transform(image, indices=xp.zeros((2, 3, 3), "i4"))
        with pytest.raises(ValueError if name.endswith("cdt") else RuntimeError):
            transform(image, distances=xp.zeros((3, 3), "f4"))


def test_a_read_only_output_is_refused_before_the_other_is_written():
    distances, indices = gpuarray.full(3, 7.0), gpuarray.zeros((1, 3), "i4")
    indices.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        ndimage.distance_transform_edt([0, 1, 1], None, True, True, distances, indices)
    assert (distances == 7).all()


@pytest.mark.parametrize("sampling", [numpy.nan, numpy.inf, 1e153])
@pytest.mark.parametrize("name", ["distance_transform_edt", "distance_transform_bf"])
def test_sampling_must_keep_the_squares_finite(name, sampling):
    with pytest.raises(ValueError, match="finite"):
        getattr(ndimage, name)(IMAGES["sparse"], sampling=sampling)


def test_negative_sampling_counts_by_its_magnitude():
    expected = scipy.ndimage.distance_transform_edt(IMAGES["noise"], [2, 0.5])
    assert_same(ndimage.distance_transform_edt(IMAGES["noise"], [-2, -0.5]), expected)


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(30))
def test_any_shape_and_density_is_exact(seed):
    random, rank = numpy.random.default_rng(seed), seed % 3 + 1
    shape = random.integers(1, 2 * 100000 ** (1 / rank), rank)
    image = noise(shape, 1 - 10 ** random.uniform(-4.5, -0.5), seed)
    if rank > 1 and seed % 2:
        image = image.reshape(shape[0], -1) if rank == 3 else image[..., None].repeat(3, 2)
        rank = image.ndim
    check("distance_transform_edt", image, return_indices=True)
    check("distance_transform_edt", image, random.uniform(0.1, 3, rank), rtol=1e-14)
    check("distance_transform_cdt", image, "taxicab")
    check("distance_transform_cdt", image, "chessboard")
