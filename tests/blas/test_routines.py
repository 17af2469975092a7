"""Each routine against its formula, in every dtype and layout."""

import itertools

import numpy
import pytest

import gpuarray
from gpuarray import blas
from gpuarray._backends.interface import LibraryUnavailable
from support.arrays import sample

dtypes = pytest.mark.parametrize("dtype", "fdFD")
BOTH = (False, True)
OPS = {"N": lambda a: a, "T": lambda a: a.T, "H": lambda a: a.conj().T}
LAYOUTS = ("C", "F", "padded", "stepped", "reversed")


def put(host, layout):
    if layout in "CF":
        return gpuarray.array(host, order=layout)
    whole = gpuarray.full([2 * extent + 1 for extent in host.shape], numpy.nan, host.dtype)
    step = {"padded": 1, "stepped": 2, "reversed": -1}[layout]
    part = whole[(slice(None, None, step),) * host.ndim][tuple(map(slice, host.shape))]
    part[...] = host
    return part


def check(call, expected, *operands, scalars=()):
    """`call(*scalars, *operands)` must return the last operand, with `expected` in it."""
    mixed = [each for each in itertools.product("CF", repeat=len(operands)) if len(set(each)) > 1]
    cases = [(layout,) * len(operands) for layout in LAYOUTS] + mixed
    for number, layouts in enumerate(cases):
        arrays = list(map(put, operands, layouts))
        # Every mixture of scalars from the host and on the device.
        given = [gpuarray.array(x) if number >> i & 1 else x for i, x in enumerate(scalars)]
        assert call(*given, *arrays) is arrays[-1]
        tolerance = 1e-5 if operands[0].dtype.char in "fF" else 1e-13
        atol = tolerance * numpy.nanmax(abs(expected), initial=0)
        numpy.testing.assert_allclose(arrays[-1].get(), expected, 0, atol, err_msg=str(layouts))
        for array, host in zip(arrays[:-1], operands, strict=False):
            numpy.testing.assert_array_equal(array.get(), host)


def samples(dtype, *shapes):
    return [sample(shape, dtype, seed) for seed, shape in enumerate(shapes)]


def factors(dtype):
    return (0.5 - 2j, -1.5 + 1j) if dtype in "FD" else (0.5, -1.5)


def triangle(n, lower, k=None):
    inside = numpy.tri(n, dtype=bool) & ~numpy.tri(n, k=-1 - (n if k is None else k), dtype=bool)
    return inside if lower else inside.T


def band(a, kl, ku):
    stored = numpy.zeros((kl + ku + 1, a.shape[1]), a.dtype)
    for i, j in numpy.ndindex(a.shape):
        if -ku <= i - j <= kl:
            stored[ku + i - j, j] = a[i, j]
    return stored


def store(a, storage, lower):
    """One triangle, with a band of 2 diagonals, and NaN where nothing may be read."""
    inside = triangle(len(a), lower)
    if storage == "b":
        return band(a, 2 * lower, 2 * (not lower))
    return a.T[inside.T] if storage == "p" else numpy.where(inside, a, numpy.nan)


def mirrored(n, dtype, hermitian, k=None):
    a = sample((n, n), dtype, 9) * triangle(n, True, k)
    return a + (a.conj() if hermitian else a).T


def triangular(n, dtype, lower, unit, k=None):
    """The values that are stored, and the matrix that they stand for."""
    a = (sample((n, n), dtype, 9) + 16 * numpy.eye(n, dtype=dtype)) / 8 * triangle(n, lower, k)
    return a, numpy.where(numpy.eye(n), 1, a) if unit else a


def routine(name, dtype):
    if dtype in "FD" and name[:2] in ("sb", "sp"):
        pytest.skip("BLAS has it for real dtypes only")
    return getattr(blas, name)


@dtypes
@pytest.mark.parametrize("layout", LAYOUTS[1:])
def test_reductions(dtype, layout):
    x, y = samples(dtype, 300, 300)
    sizes = abs(x.real) + abs(x.imag)
    expected = {
        "asum": sizes.sum(),
        "nrm2": numpy.linalg.norm(x),
        "iamax": numpy.int32(sizes.argmax() + 1),
        "iamin": numpy.int32(sizes.argmin() + 1),
        "dotu": x @ y,
        "dotc": x.conj() @ y,
    } | ({"dot": x @ y} if dtype in "fd" else {})
    for name, value in expected.items():
        operands = [put(each, layout) for each in (x, y)[: 1 + ("dot" in name)]]
        found = getattr(blas, name)(*operands)
        assert (found.shape, found.dtype) == ((), value.dtype)
        numpy.testing.assert_allclose(found.get(), value, 1e-6, err_msg=name)
        assert getattr(blas, name)(*(each[:0] for each in operands)) == 0


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_nrm2_neither_overflows_nor_underflows(scale):
    found = blas.nrm2(gpuarray.array([3 * scale, 4 * scale], "f"))
    numpy.testing.assert_allclose(found.get(), 5 * scale, 1e-6)


@dtypes
@pytest.mark.parametrize("n", [0, 1, 7])
def test_updates_of_vectors(dtype, n):
    (x, y), (alpha, s) = samples(dtype, n, n), factors(dtype)
    check(blas.axpy, alpha * x + y, x, y, scalars=[alpha])
    check(blas.scal, alpha * x, x, scalars=[alpha])
    check(blas.copy, x, x, y)
    for layout, c in zip(LAYOUTS, itertools.cycle([0.5, gpuarray.array(0.5)])):
        u, v = blas.swap(put(y, layout), put(x, "C"))
        blas.rot(u, v, c, s)
        numpy.testing.assert_array_equal(u.get(), 0.5 * x + s * y)
        numpy.testing.assert_array_equal(v.get(), 0.5 * y - s.conjugate() * x)


@dtypes
def test_rotg_gives_the_rotation_that_zeroes_the_second_value(dtype):
    for a, b in (sample(2, dtype), numpy.array([0, 2], dtype), numpy.array([2, 0], dtype)):
        c, s, r = (each.get() for each in blas.rotg(gpuarray.array(a), b))
        assert (c.dtype.char, s.dtype.char, r.dtype.char) == (dtype.lower(), dtype, dtype)
        found = [c * a + s * b, c * b - s.conj() * a, c * c + abs(s) ** 2]
        numpy.testing.assert_allclose(found, [r, 0, 1], atol=1e-5)


@pytest.mark.parametrize("dtype", "fd")
@pytest.mark.parametrize("values", [(2, 3, 4, 1), (2, 3, 1, 4), (2, 3, 4, 0)])
def test_rotmg_gives_what_rotm_needs_to_zero_the_second_value(dtype, values):
    param, d1, _, x1 = blas.rotmg(*numpy.array(values, dtype))
    x, y = (gpuarray.full(3, each, dtype) for each in values[2:])
    blas.rotm(x, y, param)
    numpy.testing.assert_allclose([x.get(), y.get()], [[x1.item()] * 3, [0] * 3], atol=1e-5)
    length = values[0] * values[2] ** 2 + values[1] * values[3] ** 2
    numpy.testing.assert_allclose((d1 * x1**2).item(), length, 1e-5)


@dtypes
@pytest.mark.parametrize("trans", OPS)
@pytest.mark.parametrize("shape", [(5, 4), (1, 3), (0, 3)])
def test_gemv_and_gbmv(dtype, trans, shape):
    a = numpy.triu(numpy.tril(sample(shape, dtype, 9), 2), -1)
    y, x = samples(dtype, *OPS[trans](a).shape)
    scalars = alpha, beta = factors(dtype)
    expected = alpha * OPS[trans](a) @ x + beta * y
    check(lambda s, t, a, x, y: blas.gemv(trans, s, a, x, t, y), expected, a, x, y, scalars=scalars)
    stored = band(a, 1, 2)
    check(lambda a, x, y: blas.gbmv(trans, 1, 2, alpha, a, x, beta, y), expected, stored, x, y)


@dtypes
@pytest.mark.parametrize("name", ["symv", "hemv", "sbmv", "hbmv", "spmv", "hpmv"])
def test_products_of_mirrored_matrices_and_vectors(dtype, name):
    function, (x, y), (alpha, beta) = routine(name, dtype), samples(dtype, 5, 5), factors(dtype)
    a, width = mirrored(5, dtype, name[0] == "h", 2), [2] * (name[1] == "b")
    for lower in BOTH:
        check(
            lambda s, t, a, x, y, lower=lower: function(*width, s, a, x, t, y, lower),
            alpha * a @ x + beta * y,
            *(store(a, name[1], lower), x, y),
            scalars=(alpha, beta),
        )


@dtypes
@pytest.mark.parametrize("name", ["trmv", "trsv", "tbmv", "tbsv", "tpmv", "tpsv"])
def test_triangular_products_and_solves_of_vectors(dtype, name):
    function, x, width = getattr(blas, name), sample(5, dtype), [2] * (name[1] == "b")
    for trans, *options in itertools.product(OPS, BOTH, BOTH):
        stored, a = triangular(5, dtype, *options, 2)
        check(
            lambda a, x, trans=trans, options=options: function(trans, *width, a, x, *options),
            (numpy.matmul if name[2] == "m" else numpy.linalg.solve)(OPS[trans](a), x),
            *(store(stored, name[1], options[0]), x),
        )


@dtypes
def test_general_updates_of_rank_one(dtype):
    (x, y, a), (alpha, _) = samples(dtype, 3, 4, (3, 4)), factors(dtype)
    plain = blas.geru if dtype in "FD" else blas.ger
    check(plain, a + alpha * numpy.outer(x, y), x, y, a, scalars=[alpha])
    check(blas.gerc, a + alpha * numpy.outer(x, y.conj()), x, y, a, scalars=[alpha])


@dtypes
@pytest.mark.parametrize("name", ["syr", "her", "spr", "hpr", "syr2", "her2", "spr2", "hpr2"])
def test_updates_of_one_triangle(dtype, name):
    function, (x, y), hermitian = routine(name, dtype), samples(dtype, 4, 4), name[0] == "h"
    a, turn = mirrored(4, dtype, hermitian), OPS["H" if hermitian else "T"]
    vectors = (x, y) if name.endswith("2") else (x,)
    alpha = 0.5 if name in ("her", "hpr") else factors(dtype)[0]
    term = alpha * x[:, None] * turn(vectors[-1][:, None])
    expected = a + term + (turn(term) if name.endswith("2") else 0)
    for lower in BOTH:
        check(
            lambda *arguments, lower=lower: function(*arguments, lower),
            store(expected, name[1], lower),
            *(*vectors, store(a, name[1], lower)),
            scalars=[alpha],
        )


@dtypes
@pytest.mark.parametrize("trans", [*itertools.product(OPS, OPS)], ids="".join)
def test_gemm_and_geam(dtype, trans):
    scalars = alpha, beta = factors(dtype)
    first, second = map(OPS.get, trans)
    for k in (4, 0):
        a, b, c = samples(dtype, (3, k), (k, 5), (3, 5))
        call = lambda s, t, a, b, c: blas.gemm(*trans, a, b, c, s, t)  # noqa: E731
        check(call, alpha * a @ b + beta * c, first(a), second(b), c, scalars=scalars)
    a, b, c = samples(dtype, *[(3, 5)] * 3)
    call = lambda s, t, a, b, c: blas.geam(*trans, s, a, t, b, c)  # noqa: E731
    check(call, alpha * a + beta * b, first(a), second(b), c, scalars=scalars)


@dtypes
@pytest.mark.parametrize("incx", [1, 2, -2, 0])
def test_dgmm(dtype, incx):
    a, x, out = samples(dtype, (3, 4), 8, (3, 4))
    left, right = (x[numpy.arange(n) * incx - min(0, incx) * (n - 1)] for n in a.shape)
    check(lambda a, x, out: blas.dgmm("L", a, x, out, incx), left[:, None] * a, a, x, out)
    check(lambda a, x, out: blas.dgmm("R", a, x, out, incx), a * right, a, x, out)


@dtypes
@pytest.mark.parametrize("name", ["symm", "hemm"])
@pytest.mark.parametrize(("side", "lower"), [*itertools.product("LR", BOTH)])
def test_products_with_mirrored_matrices(dtype, name, side, lower):
    (b, c), (alpha, beta) = samples(dtype, (3, 4), (3, 4)), factors(dtype)
    a = mirrored(b.shape[side == "R"], dtype, name == "hemm")
    check(
        lambda s, t, a, b, c: getattr(blas, name)(side, a, b, c, s, t, lower),
        alpha * (a @ b if side == "L" else b @ a) + beta * c,
        *(store(a, "full", lower), b, c),
        scalars=(alpha, beta),
    )


@dtypes
@pytest.mark.parametrize("name", ["syrk", "herk", "syr2k", "her2k"])
def test_updates_of_rank_k(dtype, name):
    hermitian, twice = name[0] == "h", "2" in name
    across, (alpha, beta) = "H" if hermitian else "T", factors(dtype)
    alpha, beta = alpha.real if name == "herk" else alpha, beta.real if hermitian else beta
    c, function = mirrored(3, dtype, hermitian), getattr(blas, name)
    for (trans, k), lower in itertools.product([("N", 4), (across, 4), ("N", 0)], BOTH):
        given = samples(dtype, *[(3, k)] * (1 + twice))
        term = alpha * given[0] @ OPS[across](given[-1])
        check(
            lambda s, t, *rest, trans=trans, lower=lower: function(trans, *rest, s, t, lower),
            store(term + twice * OPS[across](term) + beta * c, "full", lower),
            *(*map(OPS[trans], given), store(c, "full", lower)),
            scalars=(alpha, beta),
        )


@dtypes
@pytest.mark.parametrize("name", ["trmm", "trsm"])
@pytest.mark.parametrize(("side", "trans"), [*itertools.product("LR", OPS)])
def test_triangular_products_and_solves_of_matrices(dtype, name, side, trans):
    b, (alpha, _), function = sample((3, 4), dtype), factors(dtype), getattr(blas, name)
    for options in itertools.product(BOTH, BOTH):
        stored, a = triangular(b.shape[side == "R"], dtype, *options)
        a = OPS[trans](a if name == "trmm" else numpy.linalg.inv(a))
        check(
            lambda s, a, b, options=options: function(side, trans, a, b, s, *options),
            alpha * (a @ b if side == "L" else b @ a),
            *(store(stored, "full", options[0]), b),
            scalars=[alpha],
        )


@dtypes
def test_the_routines_that_count_in_64_bits_agree(dtype, monkeypatch):
    from gpuarray._providers.vendor import blas as vendor

    monkeypatch.setattr(vendor, "_SAFE", 0)
    monkeypatch.setattr(vendor, "_LIMIT", 0)
    try:
        test_reductions(dtype, "stepped")
    except LibraryUnavailable:
        pytest.skip("this BLAS counts in 32 bits only")
    test_updates_of_vectors(dtype, 7)
    test_gemv_and_gbmv(dtype, "H", (5, 4))
    test_gemm_and_geam(dtype, "NT")
