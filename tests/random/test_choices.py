"""`choice`, against exact probabilities."""

import itertools

import numpy
import pytest

import gpuarray as xp
from gpuarray.random import default_rng
from gpuarray.testing import assert_array_equal
from support.outcomes import assert_frequencies, assert_rows_follow, draws


@pytest.mark.kernels
@pytest.mark.parametrize(
    "p", [None, [0, 0.5, 0, 0.125, 0.37, 0.005, 0], numpy.full(7, 1 / 7, "f4")[::-1]]
)
def test_items_come_with_their_probabilities(p):
    chosen = default_rng(1).choice(7, draws(50_000), p=p)
    expected = numpy.ones(7) if p is None else numpy.array(p, float)
    assert_frequencies(xp.bincount(chosen, minlength=7).get(), expected / expected.sum())


@pytest.mark.parametrize("replace", [True, False])
def test_p_gives_the_same_items_from_either_side(replace):
    p = numpy.arange(50) / 1225
    found = [default_rng(2).choice(50, 20, replace, side) for side in (p, xp.array(p[::-1])[::-1])]
    assert_array_equal(*found)


def test_no_item_of_probability_zero_is_drawn_from_a_long_list():
    p = default_rng(3).random(draws(100_000)) ** 20
    p[::2] = 0
    p /= p.sum()
    chosen = default_rng(4).choice(p.size, draws(100_000), p=p)
    assert (chosen % 2).all()
    assert_frequencies(xp.bincount(chosen * 50 // p.size).get(), p.reshape(50, -1).sum(1).get())


def test_without_replacement_the_least_probability_beats_zero():
    p = [0, 5e-324, 1, 0, 1e-310]
    assert default_rng(5).choice(5, 3, False, p).tolist() == [2, 4, 1]


@pytest.mark.parametrize("p", [None, [0.1, 0.6, 0, 0.3]])
def test_without_replacement_each_draw_is_from_what_is_left(p):
    rng, weights = default_rng(6), [0.25] * 4 if p is None else p
    rows = xp.stack([rng.choice(4, 2, False, p) for _ in range(2000)])
    pairs = itertools.permutations(range(4), 2)
    assert_rows_follow(rows, {(i, j): weights[i] * weights[j] / (1 - weights[i]) for i, j in pairs})


@pytest.mark.kernels
@pytest.mark.parametrize("population", [10**6 + 3, 2**32 + 1, 10**18, 2**63 - 1, 2**63])
def test_a_few_of_a_huge_population_are_distinct_and_even(population):
    chosen = default_rng(7).choice(population, 20_000, replace=False).get()
    assert len(set(chosen)) == chosen.size
    assert 0 <= chosen.min() <= int(chosen.max()) < population
    for classes in ((chosen / float(population) * 50).astype(int), chosen % 50):
        assert_frequencies(numpy.bincount(classes), numpy.full(50, 0.02))


@pytest.mark.parametrize("replace", [True, False])
@pytest.mark.parametrize("size", [None, (), 0, 3, (2, 2)])
@pytest.mark.parametrize("p", [None, [0.25] * 4])
def test_slices_are_taken_along_the_axis(size, replace, p):
    a = numpy.arange(24, dtype="f4").reshape(2, 4, 3)
    places = default_rng(8).choice(4, size, replace, p).get()
    assert_array_equal(
        default_rng(8).choice(a, size, replace, p, -2), a.take(places, 1), strict=True
    )


@pytest.mark.parametrize("a", [5, [1, 2]])
def test_only_a_choice_without_size_stands_for_a_scalar(a):
    scalar, array = default_rng(9).choice(a), default_rng(9).choice(a, ())
    array[...] = 0
    with pytest.raises(TypeError):
        scalar[...] = 0
