"""What the routines share: results, aliasing, and the refusal of bad arguments."""

import pickle

import numpy
import pytest

import gpuarray
from gpuarray import blas
from support.arrays import pair, sample


def assert_equal(array, expected):
    numpy.testing.assert_array_equal(array.get(), expected, strict=True)


def test_each_routine_is_found_by_its_name():
    for name in blas.__all__:
        function = getattr(blas, name)
        assert function.__name__ == name and function.__doc__
        assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize("zero", [0, "on the device"])
def test_a_zero_beta_clears_nan_from_the_result(zero):
    a, device = pair((3, 3))
    beta = gpuarray.zeros((), "f") if zero else 0
    out = gpuarray.full((3, 3), numpy.nan, "f")
    assert_equal(blas.gemm("N", "N", device, device, out, beta=beta), a @ a)
    out = gpuarray.full(3, numpy.nan, "f")
    assert_equal(blas.gemv("N", 1, device, device[0], beta, out), a @ a[0])


def test_a_new_result_has_no_term_in_beta():
    a, device = pair((3, 4))
    square = a @ a.T
    assert_equal(blas.gemm(0, 1, device, device, beta=2), square)
    assert_equal(blas.syrk("N", device, beta=2), numpy.triu(square))
    assert_equal(blas.her2k("N", device, device, lower=True), numpy.tril(2 * square))
    assert_equal(blas.symm("L", square, device, beta=2), square @ a)
    assert_equal(blas.geam("N", "T", 1, device, 2, device.T), 3 * a)
    assert_equal(blas.dgmm(1, device, device[0]), a * a[0])


def test_a_reduction_fills_out_on_either_side():
    x = gpuarray.array([1, -5, 2], "f")
    for out in (gpuarray.zeros((), "f"), gpuarray.zeros(1, "d"), numpy.zeros((), "f")):
        assert blas.asum(x, out=out) is out and out.item() == 8
    for dtype in "ilLd":
        assert blas.iamax(x, gpuarray.zeros((), dtype)) == 2


def test_host_operands_take_the_dtype_of_the_rest():
    assert_equal(blas.axpy(2, [1, 2], gpuarray.ones(2, "f")), numpy.array([3, 5], "f"))
    assert_equal(blas.dot([1, 2], [3, 4]), numpy.float64(11))
    assert [each.item() for each in blas.rotg(3, 4)] == pytest.approx([0.6, 0.8, 5])


def test_operands_that_overlap_the_result_are_read_first():
    x, device = pair(3000)
    blas.axpy(device[-1, ...], device[:-1], device[1:])
    assert_equal(device[1:], x[1:] + x[-1] * x[:-1])
    a, device = pair((40, 40))
    assert_equal(blas.gemm("N", "T", device, device, device, beta=1), a @ a.T + a)
    a, device = pair((40, 40))
    assert_equal(blas.geam("T", "N", 1, device, 1, device, device), a.T + a)
    a, device = pair((40, 40))
    assert_equal(blas.ger(1, device[0], device[:, 1], device), a + numpy.outer(a[0], a[:, 1]))


def test_rows_and_columns_of_one_matrix_can_be_swapped():
    a, device = pair((4, 4))
    blas.swap(device[0], device[1])
    blas.swap(device[:, 2], device[:, 3])
    assert_equal(device, a[[1, 0, 2, 3]][:, [0, 1, 3, 2]])


def test_broadcast_and_misaligned_operands_are_copied():
    x = sample(4, "D")
    misaligned = gpuarray.zeros(9)[1:].view("D")
    misaligned[...] = x
    rows = gpuarray.broadcast_to(misaligned, (4, 4))
    ones = gpuarray.broadcast_to(gpuarray.ones(1, "D"), 4)
    assert_equal(blas.gemv("N", 1, rows, ones, misaligned[0, ...], misaligned), x.sum() + x[0] * x)


def test_the_handle_takes_host_scalars_again_after_a_failure(monkeypatch):
    from gpuarray._providers.vendor import blas as vendor

    def failing(*arguments):
        raise MemoryError

    modes = []
    monkeypatch.setattr(vendor, "_SET_POINTER_MODE", modes.append)
    monkeypatch.setitem(vendor._NARROW, "scal", {numpy.dtype("d"): failing})
    with pytest.raises(MemoryError):
        vendor.run("scal", numpy.dtype("d"), 2, gpuarray.ones(()), gpuarray.ones(2), 1)
    assert modes == ["device", "host"]


@pytest.mark.parametrize(
    ("source", "error", "words"),
    [
        ("axpy(1, x, z)", TypeError, "one dtype"),
        ("axpy(1j, x, y)", TypeError, "must fit float32"),
        ("axpy(z[0], x, y)", TypeError, "must fit float32"),
        ("axpy('1', x, y)", TypeError, "must fit float32"),
        ("axpy(1, [1j] * 3, y)", TypeError, "Cannot cast"),
        ("axpy(x, x, y)", ValueError, "scalar"),
        ("axpy(1, x[:2], y)", ValueError, "shape"),
        ("axpy(1, x, y.get())", TypeError, "gpuarray.ndarray"),
        ("scal(2, xp.broadcast_to(x[:1], 3))", ValueError, "read-only"),
        ("scal(2, a)", ValueError, "1-dimensional"),
        ("asum(x.astype('i'))", TypeError, "int32"),
        ("asum(x, y)", ValueError, "one element"),
        ("iamax(xp.ones(128), xp.zeros((), 'b'))", TypeError, "position of 128"),
        ("iamin(xp.ones(2050), xp.zeros((), 'e'))", TypeError, "position of 2050"),
        ("iamax(x, xp.zeros((), '?').get())", TypeError, "position of 3"),
        ("dotc(z, z, y[:1])", TypeError, "cannot hold"),
        ("dot(z, z)", TypeError, "dotu or dotc"),
        ("ger(1, z, z, c)", TypeError, "geru or gerc"),
        ("sbmv(2, 1, c, z, 0, z)", TypeError, "hbmv"),
        ("spr(1, z[:2], z)", TypeError, "hpr"),
        ("rotm(z[:1], z[1:2], [0] * 5)", TypeError, "real"),
        ("rotm(x, y, [0] * 4)", ValueError, "param"),
        ("rotmg(1, 1, 1, 1j)", TypeError, "real"),
        ("rotg('f', 1)", TypeError, "numbers"),
        ("rot(z[:1], z[1:2], 1j, 0)", TypeError, "must fit float32"),
        ("swap(x[:2], x[1:])", ValueError, "share memory"),
        ("her(1j, z, c)", TypeError, "must fit float32"),
        ("gemv('X', 1, a, x, 0, y)", ValueError, "'N', 'T' or 'H'"),
        ("gemv('T', 1, a[:2], x, 0, y)", ValueError, "shape"),
        ("gbmv('N', 2, 1, 1, a, x, 0, y)", ValueError, r"\(4, 3\)"),
        ("tbmv('N', -1, a, x)", ValueError, "diagonals"),
        ("tpsv('N', x, y)", ValueError, r"\(6,\)"),
        ("gemm('N', 'N', a, a[:2], a)", ValueError, "cannot multiply"),
        ("gemm('N', 'N', a, a, a[:2])", ValueError, "out must have shape"),
        ("gemm('N', 'N', a, a, c)", TypeError, "one dtype"),
        ("geam('N', 'T', 1, a[:2], 1, a[:2])", ValueError, "cannot be added"),
        ("dgmm('L', a, x, a, 2)", ValueError, "at least 5"),
        ("symm('U', a, a)", ValueError, "side"),
        ("syrk('H', c)", ValueError, "'N' or 'T'"),
        ("herk('T', c)", ValueError, "'N' or 'H'"),
        ("trsm('R', 'N', a, a[:, :2])", ValueError, "shape"),
    ],
)
def test_bad_arguments_raise_and_change_nothing(source, error, words):
    shapes = {"x": (3, "f"), "y": (3, "f"), "z": (3, "F"), "a": ((3, 3), "f"), "c": ((3, 3), "F")}
    pairs = {name: pair(*each) for name, each in shapes.items()}
    with pytest.raises(error, match=words):
        eval(source, {"xp": gpuarray, **vars(blas)}, {k: v.device for k, v in pairs.items()})
    for host, device in pairs.values():
        assert_equal(device, host)
