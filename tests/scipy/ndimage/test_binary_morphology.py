"""Binary morphology against SciPy's."""

import inspect

import numpy
import pytest
import scipy.ndimage

import gpuarray
from gpuarray.scipy import ndimage
from support.regions import assert_same, blobs, check, noise

STEPPED = ["binary_erosion", "binary_dilation", "binary_opening", "binary_closing"]
ALL = [*STEPPED, "binary_hit_or_miss", "binary_propagation", "binary_fill_holes"]

needs_axes = pytest.mark.skipif(
    "axes" not in inspect.signature(scipy.ndimage.binary_erosion).parameters,
    reason="this SciPy has no axes for morphology",
)


def random_case(seed, rank):
    random = numpy.random.default_rng(seed)
    shape = (*random.integers(1, 9, rank - 1), random.integers(1, 100))
    structure = noise(random.integers(1, 5, rank), 0.4, seed)
    origin = [int(random.integers(n)) - n // 2 for n in structure.shape]
    return noise(shape, random.choice([0.1, 0.5, 0.9]), seed + 1), structure, origin


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("shape", [(), (0, 3), (1, 1), (70,), (30, 64), (9, 10, 37)])
def test_the_defaults_are_scipys(name, shape):
    check(name, blobs(shape, 1) if len(shape) else numpy.array(True))


@pytest.mark.parametrize("name", STEPPED)
@pytest.mark.parametrize("rank", [1, 2, 3, pytest.param(5, marks=pytest.mark.thorough)])
def test_structures_origins_masks_and_borders_combine(name, rank):
    for seed in range(12):
        image, structure, origin = random_case(seed, rank)
        mask = noise(image.shape, 0.7, seed + 2) if seed % 4 > 1 else None
        options = {"mask": mask, "origin": origin, "border_value": seed % 2, "brute_force": True}
        check(name, image, structure, seed % 3 + 1, **options)


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_hit_or_miss_places_both_structures(rank):
    for seed in range(12):
        image, hits, origin = random_case(seed, rank)
        check("binary_hit_or_miss", image, hits, origin1=origin)
        misses = noise((2,) * rank, 0.3, seed)
        check("binary_hit_or_miss", image, hits, misses, origin1=origin, origin2=-1)


def test_a_structure_may_be_wider_than_a_word_and_than_the_image():
    structure = noise((41, 101), 0.02)
    check("binary_dilation", noise((50, 130), 0.004), structure)
    check("binary_erosion", noise((15, 40), 0.97), structure, border_value=1)
    check("binary_erosion", numpy.ones((1, 40), bool), [[1], [1], [0]])


@pytest.mark.parametrize("brute_force", [False, True])
@pytest.mark.parametrize("border_value", [0, 1])
@pytest.mark.parametrize("structure", [None, numpy.ones((3, 3)), [[1, 1, 1]], [[1, 0], [1, 1]]])
def test_steps_repeat_until_nothing_changes(structure, border_value, brute_force):
    seeds, options = (
        noise((40, 70), 0.01),
        {"border_value": border_value, "brute_force": brute_force},
    )
    for mask in (None, noise(seeds.shape, 0.55, 1)):
        check("binary_dilation", seeds, structure, 0, mask, **options)
        check("binary_erosion", ~seeds, structure, -1, mask, **options)


def test_many_iterations_stop_at_their_number_or_when_done():
    for iterations in (70, 10**9):
        check("binary_dilation", numpy.arange(200) == 0, iterations=iterations)


def test_an_image_that_never_settles_raises():
    with pytest.raises(RuntimeError, match="repeats"):
        ndimage.binary_dilation(numpy.arange(9) == 4, [1, 0, 1], -1)


@pytest.mark.parametrize("structure", [None, numpy.ones((3, 3)), numpy.eye(3), numpy.ones((2, 4))])
def test_holes_are_filled(structure):
    check("binary_fill_holes", noise((70, 300), 0.55), structure)


@needs_axes
@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("axes", [(0, 2), (2, 1), (-1,), (2, 0, 1)])
def test_axes_choose_where_the_structure_lies(name, axes):
    image = blobs((8, 9, 40), 1)
    structure = numpy.ones((3, 4, 5)[: len(axes)], bool)
    structure.flat[0] = False
    origin = {"origin1" if name == "binary_hit_or_miss" else "origin": [1, 0, -1][: len(axes)]}
    check(name, image, axes=axes)
    check(name, image, structure, axes=axes, **origin)


@pytest.mark.parametrize("name", ALL)
def test_an_output_is_filled_even_if_it_is_the_input(name):
    host = blobs((20, 45), 1)
    expected = getattr(scipy.ndimage, name)(host)
    for device in (gpuarray.array(host, "f4", order="F"), gpuarray.array(host.repeat(2, 0))[20:]):
        device[...] = host
        returned = getattr(ndimage, name)(device, output=device)
        assert returned is (None if name in ("binary_hit_or_miss", "binary_fill_holes") else device)
        assert_same(device, expected.astype(device.dtype))


@pytest.mark.parametrize(
    ("error", "options"),
    [
        (RuntimeError, {"structure": [1, 1, 1]}),
        (RuntimeError, {"structure": numpy.ones((0, 3))}),
        (RuntimeError, {"mask": [1, 1, 1, 1]}),
        (RuntimeError, {"origin": [0]}),
        (IndexError, {"origin": 2}),
        (TypeError, {"iterations": 1.5}),
        (TypeError, {"border_value": 0.5}),
    ],
)
def test_bad_arguments_raise_as_in_scipy(error, options):
    for library in (scipy.ndimage, ndimage):
        with pytest.raises(error):
            library.binary_erosion(numpy.ones((4, 4)), **options)


def test_structures_are_generated_and_iterated():
    for rank in range(5):
        for connectivity in range(rank + 2):
            check("generate_binary_structure", rank, connectivity)
    for iterations in range(4):
        for shape in ((3, 3), (2, 5), (4,)):
            check("iterate_structure", noise(shape, 0.6), iterations)
            check("iterate_structure", noise(shape, 0.6), iterations, -1)
