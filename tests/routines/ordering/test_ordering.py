import itertools

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray
from gpuarray._routines.ordering import lines, ranking
from support.arrays import (
    DTYPES,
    NUMPY,
    Pair,
    assert_expression,
    assert_like_numpy,
    assert_same,
    expressions,
    pair,
    pairs,
    shapes,
)
from support.folds import both, misaligned, with_one_in_range

AXES = st.none() | st.integers(-3, 2)
PARTS = [1.0, -0.0, 0.0, -2.0, numpy.inf, numpy.nan]
SPECIAL_COMPLEX = [complex(re, im) for re, im in itertools.product(PARTS, PARTS)]


def shuffled(values, dtype=None):
    return both(numpy.random.default_rng(0).permutation(numpy.array(values, dtype)))


@settings(max_examples=60)
@given(pairs(shapes(max_rank=3)), AXES)
def test_any_layout_sorts_on_any_axis(a, axis):
    assert_like_numpy(lambda xp, x: xp.sort(x, axis, stable=True), a)
    assert_like_numpy(lambda xp, x: xp.argsort(x, axis, stable=True), a)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
@pytest.mark.parametrize("options", [{}, {"descending": True}])
def test_complex_numbers_with_nan_come_last_in_numpys_order(dtype, options):
    if options and NUMPY < (2, 5):
        pytest.skip("NumPy sorts in descending order from 2.5")
    z = shuffled(SPECIAL_COMPLEX * 2, dtype)
    assert_like_numpy(lambda xp, x: xp.argsort(x, stable=True, **options), z)
    assert_like_numpy(lambda xp, x: xp.sort(x, stable=True, **options).view(x.real.dtype), z)


def test_bfloat16_sorts_and_searches():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    host = numpy.array([3, numpy.nan, -1.5, 0, -numpy.inf], "f4")
    device = gpuarray.array(host.astype(bfloat16))
    assert_same(gpuarray.sort(device), numpy.sort(host).astype(bfloat16))
    assert gpuarray.searchsorted(gpuarray.sort(device), device).tolist() == [3, 4, 1, 2, 0]


def test_a_misaligned_array_sorts_and_searches():
    host = numpy.sort(pair(9, "float64").host)
    device = misaligned(host)
    assert_same(gpuarray.sort(device), host)
    assert_same(gpuarray.searchsorted(device, device), numpy.searchsorted(host, host))


@settings(max_examples=30)
@given(st.data(), shapes(max_rank=3), st.integers(-3, 2))
def test_lexsort_orders_by_the_last_key_first(data, shape, axis):
    keys = data.draw(st.lists(pairs(shape), min_size=1, max_size=3))
    for each in with_one_in_range(axis, keys[0]):
        assert_like_numpy(lambda xp, d, *arrays: xp.lexsort(arrays, d), each, *keys, strides=False)


@pytest.mark.parametrize("kth", [0, -1, 7, [2, 9], numpy.uint8(3)])
@pytest.mark.parametrize("axis", [0, 1, None])
def test_a_partition_puts_the_kth_in_place(kth, axis):
    host, device = pair((11, 12), "float32")
    expected = numpy.sort(host, axis)
    assert_same(gpuarray.partition(device, kth, axis), expected)
    positions = gpuarray.argpartition(device, kth, axis).get()
    numpy.testing.assert_array_equal(numpy.take_along_axis(host, positions, axis), expected)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("side", ["left", "right"])
def test_searchsorted_finds_numpys_places(dtype, side):
    special = {"c": SPECIAL_COMPLEX, "f": PARTS}.get(numpy.dtype(dtype).kind, [])
    values = shuffled([*pair(300, dtype).host, *special], dtype)
    table = numpy.sort(values.host)[::-1].copy()
    table = Pair(table[::-3], gpuarray.array(table)[::-3])
    assert_like_numpy(lambda xp, a, v: xp.searchsorted(a, v, side), table, values)


@settings(max_examples=60)
@given(pairs(shapes(max_rank=3)), AXES, st.tuples(*[st.booleans()] * 3))
def test_unique_gives_numpys_tuple(a, axis, wanted):
    if axis is not None and (NUMPY < (2, 1) or a.host.dtype == "float16"):
        return  # NumPy 2.0 shapes the inverse differently, and orders rows of float16 by their bits
    for each in with_one_in_range(axis, a):
        assert_like_numpy(
            lambda xp, x, d: xp.unique(x + 0 * x[...], *wanted, d), a, each, strides=False
        )


@pytest.mark.parametrize("values", [PARTS, SPECIAL_COMPLEX])
@pytest.mark.parametrize("equal_nan", [False, True])
def test_unique_merges_nan_on_request(values, equal_nan):
    a = shuffled(values * 2)
    assert_like_numpy(lambda xp, x: xp.unique(x, True, True, True, equal_nan=equal_nan), a)


@pytest.mark.parametrize(
    ("dtype", "pool"),
    [
        ("bool", [0, 1]),
        ("int8", [-128, 0, 127]),
        ("float32", PARTS),
        ("complex64", SPECIAL_COMPLEX),
    ],
)
@pytest.mark.parametrize("batch", [2**22, 40 * 16])
def test_rows_with_many_columns_are_ordered_by_all_of_them(monkeypatch, dtype, pool, batch):
    monkeypatch.setattr(ranking, "_BATCH", batch)
    random, pool = numpy.random.default_rng(0), numpy.array(pool, dtype)
    host = numpy.tile(random.choice(pool, 113), (40, 1))
    for row, column in enumerate(random.integers(113, size=30)):
        host[row, column:] = random.choice(pool, 113 - column)
    a = both(host)
    assert_like_numpy(lambda xp, x: (xp.lexsort(x.T), xp.lexsort(x.T[::-1])), a)
    assert_like_numpy(lambda xp, x: xp.unique(x, True, False, True, axis=0), a)


def test_many_short_keys_take_few_sorts(monkeypatch):
    sorts, merge_sort = [], lines._merge_sort
    monkeypatch.setattr(lines, "_merge_sort", lambda *given: sorts.append(merge_sort(*given)))
    a = pair((3, 2000), "uint8")
    assert_like_numpy(lambda xp, x: xp.unique(x, axis=0), a)
    assert len(sorts) <= 4


@pytest.mark.parametrize(
    "call",
    [
        *("sort(a)", "sort(a, None)", "argsort(a, 0, 'stable')", "partition(a, 1)"),
        *("argpartition(a, 1)", "repeat(a, 2)", "nonzero(a)[0]", "clip(a, 0, 1)"),
    ],
)
def test_a_function_calls_the_method_of_a_subclass(call):
    name = call.partition("(")[0]

    def run(xp):
        calls = []

        def method(self, *arguments, **options):
            # From 2.6, NumPy no longer passes on this default.
            omits_kind = xp is numpy and NUMPY >= (2, 6) and "partition" in name
            defaults = {"kind": "introselect"} if omits_kind else {}
            calls.append((self.shape, arguments, defaults | options))
            return getattr(xp.ndarray, name)(self, *arguments, **options)

        a = xp.array([[2, 1], [4, 3]]).view(type("Own", (xp.ndarray,), {name: method}))
        result = eval(f"xp.{call}", {"xp": xp, "a": a})
        return calls, type(result).__name__, result.tolist(), a.tolist()

    assert run(gpuarray) == run(numpy)


@expressions("""
    S = type("S", (xp.ndarray,), {}); [type(x) is S for x in xp.unique(f.view(S), True, True, True)]
    S = type("S", (xp.ndarray,), {}); [type(x) is S for x in xp.unique(f.view(S), True, axis=0)]
    S = type("S", (xp.ndarray,), {}); type(xp.setdiff1d(d.view(S), [0])) is S
""")
def test_sets_keep_a_subclass_where_numpy_does(source):
    assert_expression(source)


@pytest.mark.parametrize("name", ["intersect1d", "union1d", "setxor1d", "setdiff1d", "isin"])
@settings(max_examples=25)
@given(pairs(shapes(max_rank=2)), pairs(shapes(max_rank=2)))
def test_sets_match_numpy(name, a, b):
    assert_like_numpy(lambda xp, x, y: getattr(xp, name)(x, y), a, b)


@expressions("""
    xp.sort([3, 1, 2], kind="mergesort"), xp.argsort(d, kind="Q"), f.argsort(0, "stable")
    xp.sort(d, kind="x")
    xp.sort(d, kind=3)
    xp.sort(d, kind="stable", stable=True)
    xp.sort(d, order="x")
    xp.sort(d, axis=1.0)
    xp.sort(d[0])
    xp.sort(d[0], axis=None), xp.argsort(d[0]), xp.argpartition(d[0], 0)
    xp.sort_complex(u), xp.sort_complex(f), xp.sort_complex(z), xp.sort_complex(b)
    xp.lexsort(())
    xp.lexsort(3)
    xp.lexsort((d, d[1:]))
    xp.lexsort((d,), axis=None)
    xp.lexsort(d), xp.lexsort(f), xp.lexsort([[1, 1, 0], [2, 2, 2]])
    xp.partition(d, 6)
    xp.partition(d, -7)
    xp.partition(d, xp.array([1, 9]))
    xp.partition(d, [xp.array(1), xp.array(2)])[1:3], d.searchsorted(1, sorter=[*d.argsort()])
    xp.lexsort(f, axis=1)
    xp.lexsort(f[:0])
    xp.lexsort(f[:, :0])
    xp.partition(d, 1.0)
    xp.partition(d, [])
    xp.partition(d, True)  # 2.3
    xp.partition(d, [[1]])
    xp.partition(d, 1, kind="quicksort")
    xp.argpartition(d, 6)
    xp.partition(d[:0], 6)
    xp.searchsorted(f, 1)
    xp.searchsorted(d[0], 1)
    xp.searchsorted(d, 1, side="middle")
    xp.searchsorted(d, 1, side=1)
    xp.searchsorted(d, f, sorter=xp.argsort(d)), d.searchsorted(1, "right", [*range(6)][::-1]).shape
    xp.searchsorted(d, 1, sorter=[1.0] * 6)
    xp.searchsorted(d, 1, sorter=[1])
    xp.searchsorted(d, 1, sorter=[9] * 6)
    int(xp.searchsorted(d, 1, sorter=xp.full(6, -1)))
    xp.searchsorted(xp.sort(u), [300, -1, 7]), xp.searchsorted(d[:0], f), xp.searchsorted(d, d[:0])
    xp.searchsorted(xp.array([0.1], "f4"), 0.1, "right")
    xp.isin(xp.array([2**63, 2**63 + 1, 5], "u8"), xp.array([-(2**63), 5])), xp.isin(3, [3])
    xp.isin([256, 1, 2], xp.array([0, 1], "u1"), invert=True, kind="table"), xp.isin([2, 1], b)
    xp.isin([np.nan, -0.0], [np.nan, 0.0]), xp.isin(f.T, [], invert=True)
    xp.isin(d, d, kind="table")
    xp.isin(i, i, kind="hash")
    xp.unique(3, axis=0)
    xp.unique(xp.array([[np.nan, 1], [np.nan, 1], [0, 1], [0, 1]]), return_counts=True, axis=0)
    xp.unique_all(i), xp.unique_counts([np.nan] * 2), xp.unique_inverse(f), xp.unique_all(i)._fields
    xp.sort(xp.unique_values(u))
    xp.intersect1d([3, 1, 3, 7], [[7, 7], [3, 0]], return_indices=True)
    xp.intersect1d([3, 1, 7], [7, 3], True, True), xp.intersect1d([np.nan, 1], [np.nan, 1])
    xp.setdiff1d([3, 1, 7], [7], True), xp.setxor1d([3, 1], [2, 3], True)
""")
def test_calls_match_numpy(source):
    assert_expression(source)
