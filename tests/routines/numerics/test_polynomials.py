import numpy
import pytest
from hypothesis import given, settings

import gpuarray
from support.arrays import (
    COMPLEXES,
    FLOATS,
    assert_expression,
    assert_like_numpy,
    assert_same,
    expressions,
    pair,
    pairs,
    shapes,
)


@settings(max_examples=60)
@given(pairs(shapes(1, 1)), pairs())
def test_polyval_takes_any_dtypes_and_layouts(p, x):
    is_complex = "c" in (p.host.dtype.kind, x.host.dtype.kind)
    assert_like_numpy(
        lambda xp, p, x: xp.polyval(p, x),
        p,
        x,
        rtol=1e-5 * is_complex,
        strides=0 not in x.host.strides,
    )


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["int64", *FLOATS, *COMPLEXES])
def test_polyval_crosses_blocks(dtype):
    assert_like_numpy(lambda xp, p, x: xp.polyval(p, x), pair(4, dtype), pair(4500, dtype, 1))


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", FLOATS + COMPLEXES)
def test_polydiv_takes_a_divisor_longer_than_a_block(dtype):
    u, v = pair(330, dtype), pair(300, dtype, 1)
    v.host[0] = v.device[0] = 64
    close = {"complex64": 1e-5, "complex128": 1e-13}.get(dtype, 0)
    assert_like_numpy(lambda xp, u, v: xp.polydiv(u, v), u, v, atol=close)


@pytest.mark.kernels
def test_bfloat16_polynomials_of_small_integers_are_exact():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    p, q, x = (gpuarray.array(each, bfloat16) for each in ([1, 5, 7], [1, 2], [-3, 0, 4]))
    results = gpuarray.polyval(p, x), *gpuarray.polydiv(p, q)
    assert [each.tolist() for each in results] == [[1, 7, 43], [1, 3], [1]]
    divided = numpy.polydiv(p.get(), q.get())  # in float32 with an older ml_dtypes
    assert [each.dtype for each in results] == [bfloat16, *(each.dtype for each in divided)]


@pytest.mark.kernels
@pytest.mark.parametrize("count", [299, 300])
def test_poly_takes_more_roots_than_a_block_has_threads(count):
    roots = -numpy.random.default_rng(0).uniform(0.5, 1, count)
    assert_like_numpy(lambda xp: xp.poly(roots), rtol=1e-13)


@expressions("""
    xp.polyval([1, 2, 3], 2), xp.isscalar(xp.polyval(d, 2)), xp.polyval(f.T, [1, 2])
    xp.polyval([1, 2], [np.inf, np.nan]), xp.polyval([], i), xp.polyval(b, b)
    xp.polyval(1, d)
    xp.polyadd(d, [1, 2]), xp.polysub(1, u), xp.polysub(u[:2], u), xp.polyadd(f, f)
    xp.polyadd([], z)
    xp.polymul(d, [0, 0, 1, 2]), xp.polymul(i * 0, f[0]), xp.polymul([], 2), xp.polymul(z, z)
    xp.polydiv(i, [2, 1]), xp.polydiv([1, 2], d), xp.polydiv([1, 0, -1], [1, 1]), xp.polydiv(4, 2)
    xp.polydiv(d, f[0] + 0.1), xp.polydiv(f[0], f[1, :2] + 0.1), xp.polydiv(d, [0, 1])
    xp.polydiv([], d)
    xp.polyder(f[0]), xp.polyder(u, 2), xp.polyder(d, 0), xp.polyder(i, 9), xp.polyder([])
    xp.polyder(d, -1)
    xp.polyint(i), xp.polyint(f[0], 2, 1), xp.polyint(d, 3, z), xp.polyint(d, 0)
    xp.polyint([], 1, 2)
    xp.polyint(d, 3, [1, 2])
    xp.polyint(d, -1)
    xp.poly(i), xp.poly(f[0]), xp.poly(z[:3]), xp.poly([1j, 2, -1j]), xp.poly([3]), xp.poly([])
    xp.poly(f)
""")
def test_functions_follow_numpy(source):
    assert_expression(source)


@pytest.mark.parametrize(
    "source",
    """
    p + q; p - q; p - p; 2 - p; [1, 2] + p; -p; +p; p * q; 2.5 * p; p * 0; [0, 1, 2] * p
    p / 2; 2 / q; p / q; [1, 0, 0, 0] / q; p**0; p**3; p(q); q(p); p.deriv(); p.deriv(5)
    p.integ(); p.integ(2, [1, 2]); xp.poly1d(p, variable="t"); xp.poly1d([1, 2], True)
    xp.poly1d([]); xp.poly1d(0.0); xp.poly1d([], True); xp.poly1d(xp.array([0, 0, 1j, 0]))
    xp.polyval([1, 2], p); xp.polyadd(p, 1); xp.polysub([1], p); xp.polymul(p, [1, 1])
    xp.polydiv(p, [1, 1]); xp.polyder(p); xp.polyint(p); xp.poly1d(numpy.poly1d([1, 2], 0, "y"))
    xp.poly1d(xp.ones(2, 'f4'))(xp.poly1d([True, True]))
    p * p[1]; p + q[0]; xp.poly1d([p[9], p[0]])
    """.strip()
    .replace("\n    ", "; ")
    .split("; "),
)
def test_poly1d_arithmetic_follows_numpy(source):
    def run(xp):
        names = {"p": xp.poly1d([0, 3, 0, -2, 1]), "q": xp.poly1d(xp.array([0.5, 4]), variable="s")}
        result = eval(source, {"xp": xp, "numpy": numpy, **names})
        return result if isinstance(result, tuple) else (result,)

    for ours, theirs in zip(run(gpuarray), run(numpy), strict=True):
        assert type(ours) is gpuarray.poly1d
        assert_same(ours.coeffs + 0, theirs.coeffs + 0)
        assert (ours.order, str(ours)) == (theirs.order, str(theirs))


@expressions("""
    p = xp.poly1d(i); repr(p), len(p), p.o, p.variable, p.c, p.coef, p.coefficients, list(p)
    p = xp.poly1d(f[0]); repr(p), p(d), p(2), p[0], p[2], p[3], p[-1], xp.polyval(p, i)
    p = xp.poly1d(i); p[8] = 5; p[0] = 1; p.coeffs *= 2; p.coeffs
    p = xp.poly1d(d); bool(p == xp.poly1d(d)), p != xp.poly1d(i), p == xp.poly1d(1), p == 1
    p = xp.poly1d(d); xp.asarray(p), xp.array(p, "f4"), xp.convolve(p, p), xp.negative(p)
    p = xp.poly1d(d); p[-1] = 1; p
    p = xp.poly1d(d); np.float64(2) * p, d[0] + p, np.ones(6) * p, d * p, np.polyder(p).coeffs
    xp.negative(d, out=xp.poly1d(d))
    xp.poly1d(f)
    xp.poly1d(d) ** -1
    xp.poly1d(d) ** 0.5
    hash(xp.poly1d(d))
""")
def test_poly1d_follows_numpy(source):
    assert_expression(source)


def test_a_poly1d_is_not_downloaded_implicitly():
    with pytest.raises(TypeError, match=r"coeffs\.get"):
        numpy.asarray(gpuarray.poly1d([1, 2]))


def test_the_coefficients_of_a_poly1d_cannot_be_replaced():
    with pytest.raises(AttributeError):
        gpuarray.poly1d([1, 2]).coeffs = gpuarray.ones(2)
