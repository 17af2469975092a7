"""Each kernel for products, and BLAS, on shapes and layouts that the planner might not give it."""

import itertools
import math

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray
from gpuarray import _providers
from gpuarray._core.dedicated import Walk, Written, dedicated
from gpuarray._core.multiplying import product
from gpuarray._kernels.dedicated.products import METHODS
from gpuarray._kernels.dtypes import BY_CODE
from gpuarray._routines.algebra.products import library
from support.arrays import COMPLEXES, DTYPES, FLOATS, INTEGERS, pair, pairs, sample

CASES = [
    *((method, BY_CODE[code].name) for method, codes in METHODS.items() for code in codes),
    *(("tiled", dtype) for dtype in ("bool", "int8", "uint16", "int64")),
    ("wide_tiled", "int8"),
    *(("library", dtype) for dtype in (*FLOATS, "bfloat16", *COMPLEXES)),
]


def as_dtype(name):
    return pytest.importorskip("ml_dtypes").bfloat16 if name == "bfloat16" else numpy.dtype(name)


def values(shape, dtype, seed=0):
    """Floats whose sums are exact, integers whose products wrap, and booleans mostly false."""
    dtype, random = numpy.dtype(dtype), numpy.random.default_rng(seed)
    if dtype.kind in "iu":
        return random.integers(0, 2**64, shape, "u8").astype(dtype)
    return random.random(shape) < 0.1 if dtype.kind == "b" else sample(shape, dtype, seed)


def check(a, b, method, conjugates=False, out=None):
    """`a` and `b` are a host array and a device array each."""
    (x, ours_x), (y, ours_y) = a, b
    wide = x.dtype if x.dtype.kind in "biuc" else numpy.dtype("f8")
    expected = ((x.conj() if conjugates else x).astype(wide) @ y.astype(wide)).astype(x.dtype)
    result = product(ours_x, ours_y, x.dtype, True, True, conjugates, out, method=method)
    assert result.dtype == x.dtype
    numpy.testing.assert_array_equal(result.get().astype(wide), expected.astype(wide), strict=True)


def both(shape, dtype, seed, order="C"):
    host = numpy.asarray(values(shape, dtype, seed), order=order)
    return host, gpuarray.array(host)


@pytest.mark.kernels
@pytest.mark.parametrize(("method", "dtype"), CASES)
def test_edges_and_parts_in_both_orders(method, dtype):
    dtype = as_dtype(dtype)
    shapes = [(131, 19, 70), (5, 700, 3)] if "tiled" in method else [(13, 5, 7), (2, 9001, 3)]
    for (m, k, n), orders in itertools.product(shapes, ("CF", "FC")):
        a, b = both((m, k), dtype, 1, orders[0]), both((k, n), dtype, 2, orders[1])
        check(a, b, method, conjugates=dtype in COMPLEXES and orders == "CF")


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("terms", [35, 16 * 8200 + 3])
def test_vectors_of_any_alignment(dtype, terms):
    (x, ours_x), (y, ours_y) = both(terms + 1, dtype, 1), both(terms + 1, dtype, 2)
    if dtype == "bool":
        x[:-2] = False
        ours_x[:-2] = False
    for part in (slice(1, None), slice(-1)):
        check((x[None, part], ours_x[None, part]), (y[part, None], ours_y[part, None]), None)


def test_a_sum_has_the_same_bits_at_any_address():
    data = numpy.random.default_rng(0).standard_normal(50_001).astype("f4")
    shifted, aligned = gpuarray.array(data)[1:], gpuarray.array(data[1:])
    assert (shifted @ shifted).item() == (aligned @ aligned).item()


@st.composite
def problems(draw, dtypes):
    dtype = draw(st.sampled_from(dtypes))
    batch = draw(st.lists(st.sampled_from([2, 3, 1]), max_size=3))
    m, k, n = (draw(st.sampled_from([4, 1, 2, 5, 8])) for _ in range(3))

    def stack(*core):
        own = [draw(st.sampled_from([extent, extent, 1])) for extent in batch]
        return draw(pairs((*own, *core), dtype, values=values))

    a, b = stack(m, k), stack(k, n)
    shape = (*numpy.broadcast_shapes(a.host.shape[:-2], b.host.shape[:-2]), m, n)
    out = draw(st.none() | pairs(shape, dtype, broadcast=False))
    return a, b, draw(st.booleans()) and dtype in COMPLEXES, out and out.device


@pytest.mark.parametrize(
    ("method", "dtypes", "examples"),
    [
        ("single", DTYPES, 40),
        ("strip", ("int32", "float64", "complex64"), 25),
        ("square", ("float32", "complex128"), 25),
        ("tiled", ("bool", *INTEGERS), 15),
        ("library", (*FLOATS, *COMPLEXES), 120),
    ],
)
def test_any_layout(method, dtypes, examples):
    @settings(max_examples=examples)
    @given(problems(dtypes))
    def run(problem):
        a, b, conjugates, out = problem
        check(a, b, method, conjugates, out)

    run()


@pytest.mark.parametrize("method", ["single", "library"])
@pytest.mark.parametrize("dtype", ["float16", "float32", "complex128"])
@pytest.mark.parametrize("side", [3, 8])
def test_many_batch_axes_that_do_not_merge(method, dtype, side):
    a = pair((2, 1, 2, 1, 2, side, side), dtype, 1)
    check(a, pair((3, 1, 2, 1, side, side), dtype, 2), method)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("method", ["single", "library"])
def test_halves_are_added_up_in_float32(dtype, method):
    # The first half of each sum is beyond the range of float16 and the precision of bfloat16.
    a, b = numpy.ones((8, 1 << 15), as_dtype(dtype)), numpy.full((1 << 15, 8), 64, as_dtype(dtype))
    b[1 << 14 :] = -64
    b[0] = 65
    check((a, gpuarray.array(a)), (b, gpuarray.array(b)), method)


@pytest.mark.parametrize("method", ["single", "strip", "square", "library"])
@pytest.mark.parametrize("columns", [1, 5])
def test_zero_times_infinity_is_nan_and_stays_in_its_line(method, columns):
    a, b = numpy.ones((6, 3), "f4"), numpy.zeros((3, columns), "f4")
    a[1, 2], a[4, 0], a[5, 1], b[1] = numpy.inf, numpy.nan, -numpy.inf, 1
    out = gpuarray.full((6, columns), numpy.nan, "f4")
    with numpy.errstate(invalid="ignore"):
        check((a, gpuarray.array(a)), (b, gpuarray.array(b)), method, out=out)


@pytest.mark.parametrize(
    ("source", "routine"),
    [
        ("a[:200, :200] @ a[:200, 1:201]", "gemm"),
        ("a[:200, :300].T @ a[:300:2, :200].T", "gemm"),
        ("a[:400, :200].reshape(2, 200, 200).mT @ a[:200, :100]", "gemm"),
        ("a[:400, :400].reshape(2, 200, 2, 200).swapaxes(1, 2) @ a[:200, :40]", "gemm"),
        ("a @ a[:, 1]", "gemv"),
        ("a[0] @ a", "gemv"),
    ],
)
def test_large_products_reach_blas_with_no_copy(source, routine, monkeypatch):
    host, device = pair((2900, 2900) if routine == "gemv" else (400, 400), "float64")
    real, operands = getattr(_providers.products, routine), []

    def spy(*layouts):
        def run(a, b, c):
            operands.extend((a, b))
            real(*layouts)(a, b, c)

        return run

    monkeypatch.setattr(_providers.products, routine, spy)
    monkeypatch.setattr(library, "_multiplier", library._multiplier.__wrapped__)
    gpuarray.testing.assert_same(eval(source, {"a": device}), eval(source, {"a": host}))
    assert [gpuarray.may_share_memory(each, device) for each in operands] == [True, True]


@pytest.mark.large
@pytest.mark.parametrize("spread", ["matrix", "vector", "out"])
def test_gemv_gets_no_operand_that_spans_more_than_32_bits(spread, monkeypatch):
    # The axis that is spread is short, so that little of the memory is touched.
    m, k = (2**17, 128) if spread == "vector" else (16, 2**20)
    if gpuarray.cuda.Device().mem_info[0] < 3 * 2**32:
        pytest.skip("needs 13 GB of free memory")
    monkeypatch.setattr(_providers.products, "gemv", None)
    wide = gpuarray.empty((min(m, k), 2**31 // (min(m, k) - 1) + 1), "f")
    a = wide[:, :k] if spread == "matrix" else gpuarray.empty((m, k), "f")
    x = wide[:, 0] if spread == "vector" else gpuarray.empty(k, "f")
    out = wide[:, 0] if spread == "out" else None
    a[...], x[...] = gpuarray.arange(m)[:, None], 1
    found = gpuarray.matmul(a, x, out=out).copy().get()
    del wide, a, x, out
    gpuarray.get_default_memory_pool().free_all_blocks()
    numpy.testing.assert_array_equal(found, numpy.arange(m) * k)


def test_float32_is_not_rounded_to_tf32_by_default():
    a = gpuarray.full((256, 256), 1 + 2**-20, "f4")
    assert ((a @ gpuarray.eye(256, dtype="f4")) == a).all()


@pytest.mark.kernels
def test_the_lists_of_matrices():
    stacks = [gpuarray.empty((20, 30, 2), "f4")[::step, ::step] for step in (1, -1, 1)]
    stacks[2] = gpuarray.broadcast_to(stacks[2][:, :1], stacks[0].shape)
    count = math.prod(stacks[0].shape[:2])
    lists = gpuarray.empty((3, count), "u8")
    batch = Walk((20, 30), *(stack.strides for stack in stacks))
    dedicated("list_matrices")(3, *stacks, Written(lists), count, batch)
    expected = [[stack[index].data.ptr for index in numpy.ndindex(20, 30)] for stack in stacks]
    assert lists.tolist() == expected
