"""Permutations and shuffles: that they are such, and that all are equally likely."""

import itertools
import math

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import gpuarray as xp
from gpuarray.random import Philox, default_rng
from gpuarray.random._permutations import permutations
from gpuarray.testing import assert_array_equal
from support.arrays import pairs, shapes
from support.outcomes import assert_frequencies, assert_rows_follow, draws


@pytest.mark.kernels
@pytest.mark.parametrize("length", [0, 1, 2, 127, 128, 129, 256, 257, 4097, 70001])
def test_each_number_comes_once(length):
    found = default_rng(length).permutation(length)
    assert_array_equal(numpy.sort(found.get()), numpy.arange(length), strict=True)


def test_every_order_of_a_short_line_is_equally_likely():
    lines = xp.broadcast_to(xp.arange(5), (draws(40_000), 5))
    orders = dict.fromkeys(itertools.permutations(range(5)), 1 / 120)
    assert_rows_follow(default_rng(1).permuted(lines, axis=1), orders)


@pytest.mark.parametrize("length", [128, 129, 256])
def test_every_pair_is_equally_likely_to_come_first(length):
    first = permutations(Philox(2), length, (draws(400_000), 2))
    gaps = xp.bincount((first[:, 0] - first[:, 1]) % length, minlength=length)
    assert_frequencies(gaps.get(), (numpy.arange(length) > 0) / (length - 1))
    if length**2 * 20 < len(first):
        table = xp.bincount(first[:, 0] * length + first[:, 1], minlength=length**2)
        assert_frequencies(table.get(), (1 - numpy.eye(length)) / (length * (length - 1)))


@pytest.mark.parametrize("length", [131, 256])
def test_long_lines_have_either_parity_and_poisson_fixed_points(length):
    lines = permutations(Philox(3), length, (draws(600), length))
    least, jump = lines, lines
    for _ in range(length.bit_length()):  # Each element finds the least of its cycle.
        least = xp.minimum(least, xp.take_along_axis(least, jump, 1))
        jump = xp.take_along_axis(jump, jump, 1)
    cycles = (least == xp.arange(length)).sum(1)
    assert_frequencies(xp.bincount(cycles % 2).get(), [0.5, 0.5])
    fixed = xp.bincount((lines == xp.arange(length)).sum(1), minlength=30)
    assert_frequencies(fixed.get(), stats.poisson(1).pmf(range(30)))


def test_a_value_says_nothing_of_its_place_or_its_neighbour():
    length = draws(1 << 18)
    order = default_rng(4).permutation(length)
    for other in (xp.arange(length), xp.roll(order, 1)):
        for shift in (0, length.bit_length() - 6):
            table = xp.bincount((order >> shift & 31) * 32 + (other >> shift & 31)).get()
            assert 1e-5 < stats.chi2_contingency(table.reshape(32, 32)).pvalue < 1 - 1e-5


@settings(max_examples=30)
@given(pairs(shapes(min_rank=1), broadcast=False), st.data())
def test_slices_move_as_the_numbers_do(a, data):
    axis = data.draw(st.integers(-a.host.ndim, a.host.ndim - 1))
    expected = a.host.take(default_rng(5).permutation(a.host.shape[axis]).get(), axis)
    assert_array_equal(default_rng(5).permutation(a.device, axis), expected, strict=True)
    assert_array_equal(a.device, a.host)
    for target in (a.device, a.host):
        assert default_rng(5).shuffle(target, axis) is None
        assert_array_equal(target, expected)


@settings(max_examples=30)
@given(pairs(shapes(min_rank=1), "int32", broadcast=False), st.data())
def test_permuted_keeps_the_values_of_each_line(a, data):
    axis = data.draw(st.none() | st.integers(-a.host.ndim, a.host.ndim - 1))
    result = default_rng(6).permuted(a.device, axis=axis)
    assert_array_equal(xp.sort(result, axis), numpy.sort(a.host, axis), strict=True)
    assert result.shape == a.host.shape
    assert not xp.shares_memory(result, a.device)
    assert default_rng(6).permuted(a.device, axis=axis, out=a.device) is a.device
    assert_array_equal(a.device, result)


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_permuted_moves_lines_apart_and_keeps_the_memory_order(axis):
    a = xp.asfortranarray(xp.arange(20 * 30).reshape(20, 30))
    result = default_rng(7).permuted(a, axis=axis)
    assert result.flags.f_contiguous
    assert len(xp.unique((result - a)[0] if axis == 0 else (result - a)[:, 0])) > 5


def test_a_list_is_shuffled_whatever_it_holds():
    items = [math.pi, "a", None, [1], 2]
    expected = [items[place] for place in default_rng(8).permutation(5).tolist()]
    default_rng(8).shuffle(items)
    assert items == expected


def test_a_container_whose_items_may_be_views_is_warned_of():
    with pytest.warns(UserWarning, match="views") as caught:
        default_rng(8).shuffle({0: "a", 1: "b"})
    assert caught[0].filename == __file__


def test_a_count_on_the_device_is_a_length():
    assert default_rng(9).permutation(xp.ones(4, int).sum()).shape == (4,)
