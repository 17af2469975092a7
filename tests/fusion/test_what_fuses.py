"""Which kernels a program comes to. The values are NumPy's."""

import numpy as np
import pytest

import gpuarray as xp
from gpuarray import cuda
from gpuarray._core.fusion.sites import census
from gpuarray._runtime import backend

pytestmark = pytest.mark.usefixtures("compiled")


def launches(program, *shapes, dtype="f8"):
    """The operations of each launch of `program(xp, ...)`, whose results are checked."""
    hosts = [np.random.default_rng(n).uniform(1, 2, s).astype(dtype) for n, s in enumerate(shapes)]
    arrays = [xp.asarray(each) for each in hosts]
    with xp.explain(show=False) as report:
        results = program(xp, *arrays)
    for got, want in zip(results, program(np, *hosts), strict=True):
        np.testing.assert_allclose(got.get(), want, rtol=1e-12, strict=True)
    return [" ".join(each.operations) for each in report.launches]


def test_ufuncs_casts_where_clip_and_fills_share_a_kernel():
    def program(xp, a, b):
        ones = xp.ones(a.shape, "i4")
        return (xp.clip(xp.where(a > b, a * ones, -b), 0, 1.5).astype("f4"),)

    assert launches(program, (5, 7), (7,)) == ["fill greater multiply negative where clip astype"]


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [("f8", "f4"), ("f8", "f2"), ("f4", "f2"), ("c16", "c8"), ("i8", "i4"), ("i8", "f4")],
)
def test_a_cast_there_and_back_in_one_kernel_keeps_its_rounding(wide, narrow):
    host = np.random.default_rng(0).uniform(1, 2, 67) * (2**40 if wide == "i8" else 1)
    host = (host * (1 + 1j) if wide == "c16" else host).astype(wide)
    a = xp.asarray(host)
    with xp.explain(show=False) as report:
        got = a.astype(narrow).astype(wide)
    assert [each.operations for each in report.launches] == [("astype", "astype")]
    np.testing.assert_array_equal(got.get(), host.astype(narrow).astype(wide), strict=True)


def test_a_stencil_in_place_is_one_pass_for_each_step():
    def program(xp, u):
        for _ in range(5):
            u[1:-1, 1:-1] += 0.1 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] - 3 * u[1:-1, 1:-1])
        return (u,)

    assert launches(program, (20, 30)) == ["add add multiply subtract multiply add"] * 5
    assert census()[1] == 1


def test_writes_to_slices_of_a_new_array_join_its_kernel():
    def program(xp, v):
        out = 4 * v
        out[1:] -= v[:-1]
        out[:, :-1] -= v[:, 1:]
        out[0] = 0
        return (out,)

    assert launches(program, (9, 11)) == ["multiply subtract subtract fill"]


def test_a_chain_is_assigned_to_a_slice_without_a_temporary():
    def program(xp, out, a):
        out[::3, 1] = xp.sqrt(a) + 1
        return (out,)

    assert launches(program, (12, 5), (4,)) == ["sqrt add copy"]


def test_rolls_and_slices_of_pending_arrays_are_read_in_place():
    def program(xp, a):
        return (xp.roll(a, 1, 0) + xp.roll(a, -2, 1) * xp.exp(a * 2)[::-1],)

    assert len(launches(program, (6, 8))) == 1


@pytest.mark.parametrize(
    ("reduce", "shape"),
    [
        (lambda e: e.sum(), (30, 50)),
        (lambda e: e.argmin(axis=1), (300, 3)),
        (lambda e: e.var(axis=0), (30, 50)),
        (lambda e: e.T.max(axis=(0, 2)), (6, 5, 9)),
    ],
)
def test_a_reduction_takes_in_its_operand(reduce, shape):
    (only,) = launches(lambda xp, a, b: (reduce((a - b) ** 2),), shape, shape[-1:])
    assert only.startswith("subtract square ")


def test_live_results_come_from_one_kernel_whichever_is_read():
    a = xp.asarray([1.0, 4.0])
    with xp.explain(show=False) as report:
        shared = xp.sqrt(a) + 1
        first, second = shared * 2, shared - a
        del shared
        assert first.tolist() == [4, 6] and second.tolist() == [1, -1]
    assert [each.results for each in report.launches] == [2]


def test_a_common_subexpression_is_computed_once(monkeypatch):
    compiler, sources = backend.active().compiler(), []
    compile = compiler.compile
    monkeypatch.setenv("GPUARRAY_CACHE_DIR", "/dev/null")
    monkeypatch.setattr(compiler, "compile", lambda s, t: sources.append(s) or compile(s, t))
    launches(lambda xp, a: (xp.exp(a * 2) + xp.exp(a * 2) * xp.exp(a * 3),), (9,))
    assert [source.count("op::exp(") for source in sources] == [2]


def test_a_costly_small_operand_is_computed_once_and_a_cheap_one_in_place():
    def program(xp, a, row):
        return (a * xp.sin(xp.exp(xp.log(row) * 2)) + (row + 1),)

    assert launches(program, (400, 40), (40,)) == ["log multiply exp sin", "multiply add add"]


def test_other_sizes_and_scalars_use_the_same_kernel():
    for n, factor in ((64, 2.0), (1001, 3.5), (7, -1.0)):
        launches(lambda xp, a, factor=factor: (a * factor + a,), (n,))
    assert census() == (1, 1)


def test_a_long_loop_is_cut_into_equal_kernels():
    def program(xp, x, y):
        for _ in range(700):
            x, y = x + 0.001 * y, y - 0.001 * x * 0.5
        return x, y

    found = launches(program, (4,), (4,))
    assert len(found) < 45 and len(set(found)) <= 4


def test_temporaries_are_never_allocated():
    pool, a = cuda.MemoryPool(), xp.asarray(np.ones(1 << 16))
    with cuda.using_allocator(pool.malloc):
        total = ((a * 2 + xp.ones(1 << 16)) * (a - 3)).sum()
        assert pool.total_bytes() < a.nbytes // 8
        result = (a * 2 + 1) * (a - 3)
        a + 1
        assert a.nbytes <= pool.total_bytes() < 1.2 * a.nbytes
    assert total == result.sum() == -6 * a.size


def test_an_update_in_place_takes_no_second_array():
    pool = cuda.MemoryPool()
    with cuda.using_allocator(pool.malloc):
        x = xp.asarray(np.ones(1 << 16))
        for _ in range(3):
            x += 0.5 * x * x
            xp.evaluate(x)
        assert pool.total_bytes() == x.nbytes
    assert x[0] == 6.0703125


def test_a_large_transposed_input_keeps_the_tiled_kernel():
    a = xp.asarray(np.ones((256, 256)))
    with xp.explain(show=False) as report:
        result = a + a.T
    assert [(each.kernel[:9], each.reason) for each in report.launches] == [
        ("map_tiled", "a large input is transposed")
    ]
    assert (result == 2).all()
