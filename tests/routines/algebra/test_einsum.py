"""`einsum` against NumPy's, and the memory and waits that it needs."""

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray
from gpuarray._routines.algebra.einsum import plans
from gpuarray.testing import assert_array_equal
from support.arrays import DTYPES, assert_expression, expressions, pair, pairs
from support.traffic import watching

STRATEGIES = [False, True, "optimal", ("greedy", 0), ("optimal", 6)]


@st.composite
def networks(draw, most_operands=4):
    """Subscripts with diagonals, ellipses and broadcast axes, and operands in any layout."""
    extents = {label: draw(st.sampled_from([1, 2, 2, 3, 3, 4])) for label in "abcdZ"}
    unnamed = draw(st.sampled_from([None, None, (), (2,), (3, 2)]))
    terms, operands = [], []
    for _ in range(draw(st.integers(1, most_operands))):
        labels = draw(st.lists(st.sampled_from("abcdZ"), max_size=4))
        own = {label: draw(st.sampled_from([extents[label]] * 7 + [1])) for label in "abcdZ"}
        shape = [own[label] for label in labels]
        if unnamed is not None and draw(st.booleans()):
            place = draw(st.integers(0, len(labels)))
            labels.insert(place, "...")
            shape[place:place] = unnamed[draw(st.integers(0, len(unnamed))) :]
        terms.append("".join(labels))
        operands.append(draw(pairs(tuple(shape), st.sampled_from(["int32", "float64"]))))
    subscripts = ",".join(terms)
    if draw(st.integers(0, 4)):
        output = [label for label in "abcdZ" if label in subscripts and draw(st.booleans())]
        output += ["..."] * (unnamed is not None)
        subscripts += "->" + "".join(draw(st.permutations(output)))
    return subscripts, operands


def both_sides(subscripts, operands, **options):
    expected = numpy.einsum(subscripts, *(each.host for each in operands))
    return gpuarray.einsum(subscripts, *(each.device for each in operands), **options), expected


@settings(max_examples=150)
@given(networks(), st.sampled_from(STRATEGIES), st.sampled_from("KKCF"))
def test_any_network_gives_numpys_values(network, optimize, order):
    result, expected = both_sides(*network, optimize=optimize, order=order)
    assert_array_equal(result, expected, strict=True)
    assert order == "K" or result.flags[order]


@settings(max_examples=60)
@given(networks(3), st.data())
def test_out_may_have_any_layout(network, data):
    subscripts, operands = network
    expected = numpy.einsum(subscripts, *(each.host for each in operands))
    out = data.draw(pairs(expected.shape, expected.dtype, broadcast=False)).device
    assert both_sides(subscripts, operands, out=out)[0] is out
    assert_array_equal(out, expected)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("subscripts", ["ij->j", "ij,ij->ji", "ij,ij->i", "ij,kj", "ij,jk,k"])
def test_every_dtype_is_kept(subscripts, dtype):
    terms = subscripts.partition("->")[0].split(",")
    operands = [pair((3,) * len(term), dtype, seed) for seed, term in enumerate(terms)]
    result, expected = both_sides(subscripts, operands)
    assert result.dtype == expected.dtype
    gpuarray.testing.assert_allclose(result, expected, atol=0.25 * (dtype == "float16"))


@pytest.mark.parametrize(
    ("subscripts", "shapes"),
    [
        ("bft,mf->bmt", [(3, 5, 40), (4, 5)]),
        ("bft,cfs->btcs", [(2, 3, 40), (2, 3, 41)]),
        ("bqhd,bkhd->bhqk", [(2, 5, 3, 4), (2, 6, 3, 4)]),
        ("ijb,jkb->ikb", [(3, 4, 5), (4, 2, 5)]),
        ("aibj,jcid->dbca", [(2, 3, 4, 5), (5, 2, 3, 6)]),
    ],
)
def test_axes_that_do_not_merge_are_stacked_or_copied(subscripts, shapes):
    assert_array_equal(*both_sides(subscripts, [pair(shape) for shape in shapes]), strict=True)


@expressions("""
    xp.einsum("ij,kj", f, f)
    xp.einsum("ji,jk", f, f)
    xp.einsum("ij,kj->ki", f, f)
    xp.einsum("ij,jk", f.T, f.copy("F"))
    xp.einsum("ij,kj", f.copy("F"), f.copy("F"), order="A")
    xp.einsum("ij,ij->ji", f, f)
    xp.einsum("i,i", z, z)
    xp.einsum("i,->i", f[0], 2.0)
    xp.einsum("i,j", [1, 2], np.arange(3))
    xp.einsum(b"i,i", d, i)
    xp.einsum(f, [0, 27], f, [..., 27], [0, ...])
    xp.einsum(f, (np.int8(1), 0))
    xp.einsum(" i j , j -> i ", f, d[:3])
    xp.einsum("...i->i", f, optimize=True)
    xp.einsum("i,j->", d[:0], [np.inf])
    xp.einsum("ij,jk", f[:, :0], f[:0])
    xp.einsum("i,i", d, d, dtype="i4", casting="unsafe")
    xp.einsum("i,i->i", d, u, dtype="?", casting="unsafe")
    xp.einsum("i->", d, dtype="u1")
    xp.einsum("i,i", u, u, out=xp.zeros((), "i8"))
    xp.einsum("ij,kj", f, f, out=xp.zeros((2, 2)), dtype="f4")
    xp.einsum("i,i->i", d, d, out=i)
    xp.einsum("i,i->i", d, d, out=i, casting="unsafe")
    xp.einsum("i,i", d, i, casting="no")
    xp.einsum("ij,kj", f[:1], f, out=xp.zeros((3, 2), "f4"))
    xp.einsum("ij,kj", f, f, out=xp.zeros((1, 2), "f4"))
    xp.einsum("i->i", d, out=xp.broadcast_to(d[0], 6))
    a = xp.arange(9.0).reshape(3, 3); xp.einsum("ij,jk", a, a, out=a)
    a = xp.zeros((3, 3, 2)); xp.einsum("iij->ji", a)[...] = 1; a
    xp.einsum("ii->i", xp.broadcast_to(d, (6, 6))).flags.writeable
    total = xp.einsum("i,i", d, d); kept = total; total += 1; kept
    xp.einsum("i,i,i", *xp.array([[300], [300], [0.125]], "f2").repeat(2, 1))
    xp.einsum("i")
    xp.einsum("i,i", d)
    xp.einsum("i", f)
    xp.einsum("ijk", f)
    xp.einsum("ii", f)
    xp.einsum("i,i", d, d[:2])
    xp.einsum("...,...", d, f)
    xp.einsum("...i->i", f)
    xp.einsum("i->ii", d)
    xp.einsum("i->j", d)
    xp.einsum("i- >i", d)
    xp.einsum("......", f)
    xp.einsum("i1", f)
    xp.einsum(d, [52])
    xp.einsum(d, ["i"])
    xp.einsum(d, [True])
    xp.einsum(d, 0)
    xp.einsum("i", d, order="X")
    xp.einsum("i", d, casting="any")
    xp.einsum("i", d, out=[0] * 6)
    xp.einsum("i,i,i", d, d, d, optimize="best")
    xp.einsum("i,i,i", d, d, d, optimize=[(0, 1), (0, 1)])
    xp.einsum("i,i,i", d, d, d, optimize=["einsum_path", (0, 3), (0, 1)])
    xp.einsum("i,i,i", d, d, d, optimize=["einsum_path", (0, 1)])
""")
def test_calls_behave_as_numpys(source):
    assert_expression(source)


def test_dtype_and_order_apply_where_numpy_returns_a_view():
    a = pair((2, 3))
    result = gpuarray.einsum("ij->ji", a.device, dtype="f8", order="C")
    assert_array_equal(result, a.host.T.astype("f8"), strict=True)
    assert result.flags.c_contiguous


def test_numpy_dispatches_and_nothing_waits():
    a = pair((3, 3))
    with watching() as traffic:
        result = numpy.einsum("ij,jk,kk->i", a.device, a.device, a.device, optimize=True)
    assert traffic.waits == traffic.downloaded == 0
    assert_array_equal(result, numpy.einsum("ij,jk,kk->i", a.host, a.host, a.host))


def bytes_allocated(call):
    """The size of each allocation that the call makes, and its result."""
    sizes, pool = [], gpuarray.get_default_memory_pool()
    with gpuarray.cuda.using_allocator(lambda size: sizes.append(size) or pool.malloc(size)):
        return sizes, call()


@pytest.mark.parametrize("subscripts", ["ij,jk->ki", "bji,bkj->bik", "abi,icd", "bft,mf->bmt"])
def test_operands_that_matmul_can_read_are_not_copied(subscripts):
    terms = subscripts.partition("->")[0].split(",")
    operands = [gpuarray.ones((32,) * len(term), "f4") for term in terms]
    sizes, result = bytes_allocated(lambda: gpuarray.einsum(subscripts, *operands))
    assert [size for size in sizes if size >= 4096] == [result.nbytes]


def test_a_chain_is_ordered_well_even_without_optimize():
    tall, vector = gpuarray.ones((1000, 2)), gpuarray.ones(1000)
    sizes, result = bytes_allocated(lambda: gpuarray.einsum("ij,kj,k", tall, tall, vector))
    assert max(sizes) < 100_000
    assert_array_equal(result, numpy.full(1000, 2000.0))


@pytest.mark.parametrize("output", ["", "a", "db"])
@pytest.mark.parametrize("dtype", ["int64", "bool"])
def test_what_would_pass_the_limit_is_made_in_slices(monkeypatch, output, dtype):
    monkeypatch.setattr(plans, "_LOWEST_LIMIT", 1)
    operands = [pair((13, 13), dtype, seed) for seed in range(6)]
    sizes, (result, expected) = bytes_allocated(
        lambda: both_sides(f"ab,ac,ad,bc,bd,cd->{output}", operands, optimize=("greedy", 700))
    )
    assert_array_equal(result, expected, strict=True)
    assert max(sizes) <= 700 * result.itemsize + 512
