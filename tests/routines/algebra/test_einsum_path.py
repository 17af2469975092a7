"""The searches for an order of contraction, against trying every order."""

import itertools
import math

import numpy
import pytest

import gpuarray
from gpuarray.testing import assert_allclose


def random_network(seed, count):
    random = numpy.random.default_rng(seed)
    extents = dict(zip("abcdef", map(int, random.integers(2, 6, 6)), strict=True))
    terms = ["".join(random.choice(list(extents), 3, replace=False)) for _ in range(count)]
    output = terms[0][:2]
    operands = [random.random([extents[label] for label in term]) for term in terms]
    return terms, output, extents, [f"{','.join(terms)}->{output}", *operands]


def follow(path, terms, output, extents):
    """The operations of a path of pairs, and the elements of each product."""
    left, cost, sizes = [set(term) for term in terms], 0, []
    for group in path:
        labels = set().union(*(left.pop(place) for place in sorted(group, reverse=True)))
        left.append(labels & set(output).union(*left))
        cost += math.prod(map(extents.get, labels)) * (1 + (labels != left[-1]))
        sizes.append(math.prod(map(extents.get, left[-1])))
    return cost, sizes


@pytest.mark.parametrize("seed", range(6))
def test_no_path_is_cheaper_than_the_optimal_one(seed):
    *network, arguments = random_network(seed, 5)
    path, _ = gpuarray.einsum_path(*arguments, optimize=("optimal", math.inf))
    every = itertools.product(*(itertools.combinations(range(n), 2) for n in range(5, 1, -1)))
    assert follow(path[1:], *network)[0] == min(follow(each, *network)[0] for each in every)


@pytest.mark.parametrize("search", ["greedy", "optimal"])
@pytest.mark.parametrize("limit", [0, 20, 60])
def test_no_product_before_the_last_passes_the_limit(search, limit):
    for seed in range(6):
        *network, arguments = random_network(seed, 6)
        path, _ = gpuarray.einsum_path(*arguments, optimize=(search, limit))
        assert all(size <= limit for size in follow(path[1:], *network)[1][:-1])


@pytest.mark.parametrize("optimize", [False, "greedy", "optimal"])
def test_each_library_takes_the_paths_of_the_other(optimize):
    *_, arguments = random_network(1, 5)
    expected = numpy.einsum(*arguments)
    ours, theirs = (xp.einsum_path(*arguments, optimize=optimize)[0] for xp in (gpuarray, numpy))
    assert_allclose(numpy.einsum(*arguments, optimize=ours), expected)
    assert_allclose(gpuarray.einsum(*arguments, optimize=theirs), expected)
    assert gpuarray.einsum_path(*arguments, optimize=theirs)[0] == theirs


def test_the_table_gives_each_step_and_the_total():
    matrix, vector = gpuarray.empty((10, 10)), gpuarray.empty(10)
    path, table = gpuarray.einsum_path("ij,jk,k", matrix, matrix, vector)
    assert path == ["einsum_path", (1, 2), (0, 1)]
    assert [line.split()[-1] for line in table.splitlines()[-2:]] == ["jk,k->j", "ij,j->i"]
    assert "on this path:  4.000e+02" in table


def test_a_step_may_not_name_an_operand_twice():
    with pytest.raises(ValueError, match="different operands"):
        gpuarray.einsum_path("i,i", [1], [1], optimize=["einsum_path", (0, 0)])
