import numpy
import pytest

import gpuarray
from support.arrays import DTYPES, NUMPY, assert_expression, assert_like_numpy, expressions, pair


@pytest.mark.parametrize(("dtype", "reach"), [("f2", 13.2), ("f4", 91.9), ("f8", 713.98)])
def test_i0_is_within_a_few_ulps_until_it_overflows(dtype, reach):
    mp = pytest.importorskip("mpmath").mp
    rng = numpy.random.default_rng(0)
    x = numpy.r_[0, 1e-4, 8, reach, rng.uniform(-12, 12, 400), rng.uniform(8, reach, 200)]
    x = x.astype(dtype)
    actual = gpuarray.i0(x).get()
    with mp.workprec(100):
        errors = [
            abs(mp.besseli(0, float(at)) - float(got)) / float(numpy.spacing(got))
            for at, got in zip(x, actual, strict=True)
        ]
    assert all(error <= 4 for error in errors), max(errors)
    beyond = numpy.array([reach + 0.1, 6e4, -numpy.inf, numpy.nan], dtype)
    numpy.testing.assert_array_equal(gpuarray.i0(beyond).get(), [*[numpy.inf] * 3, numpy.nan])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", ["sinc", "i0"])
def test_sinc_and_i0_take_every_dtype(name, dtype):
    if (name, dtype) == ("sinc", "float16") and NUMPY < (2, 4):
        pytest.skip("this NumPy may give NaN at zero")
    close = {"float16": 1e-2, "float32": 1e-6, "complex64": 1e-6}.get(dtype, 1e-14)
    a = pair((7, 9), dtype)
    assert_like_numpy(lambda xp, a: getattr(xp, name)(a.T), a, rtol=close, atol=close / 10)


@expressions("""
    xp.sinc(0), xp.sinc([np.inf, np.nan, 1e-320]), xp.isscalar(xp.sinc(1)), xp.i0(0)
    xp.piecewise(d, [d < 0, d > 1], [xp.negative, 7]), xp.piecewise(i, [i < 0], [1.5, abs])
    xp.piecewise(d, d < 0, [lambda x, p, q: x * p + q], 2, q=1), xp.piecewise(f, [f > 0], [1, 2])
    xp.piecewise([1, 2], [True, False], [5, 6]), xp.piecewise(d, [d > 99], [lambda x: 1 / 0])
    xp.piecewise(3, [True, False], [4, 2]), xp.piecewise(3.0, False, [4, lambda x: -x])
    xp.piecewise(d, [d > 0, d > 1], [1, 2, 3]), xp.piecewise(d[0], [d[0] > 0, d[0] < 0], [1, 2])
    xp.piecewise(d, [d > 0], [1, 2, 3])
    xp.outer(f, i), xp.outer(2, z), xp.outer([], d), xp.outer(b, b), xp.outer(f.T, [1])
    o = xp.empty((6, 6)); xp.outer(d, i, o) is o, o
    xp.cross(f, d[:3]), xp.cross(u[:3], i[3:]), xp.cross(f.T, f.T[::-1], axis=0)
    xp.cross(f.T, z.reshape(2, 1, 3), axisa=0, axisc=1), xp.cross(f[:0], [1, 2, 3])
    xp.cross(f.T, f.T)  # 2.5
    xp.cross(d, d)
    xp.cross(1, f)
    xp.cross(f, f, axisc=2)
    xp.cross(b[:3], b[3:])
""")
def test_functions_and_products_follow_numpy(source):
    assert_expression(source)


@pytest.mark.parametrize("points", [-1, 0, 0.5, 1, 2, 2.5, 7, numpy.uint8(200), 1000, numpy.nan])
def test_windows_match_numpy(points):
    for name in ("bartlett", "blackman", "hamming", "hanning"):
        assert_like_numpy(lambda xp, name=name: getattr(xp, name)(points), atol=5e-16)
    for beta in (0, 8.6, -30):
        assert_like_numpy(lambda xp, beta=beta: xp.kaiser(points, beta), rtol=1e-14)
