import numpy
import pytest

import gpuarray
from support.arrays import assert_expression, expressions
from support.factors import TYPES, normal
from support.spectra import assert_same_set


@pytest.mark.parametrize("dtype", TYPES)
def test_roots_are_numpys(dtype):
    p = numpy.pad(normal((9,), dtype), 2)
    allowed = 1000 * numpy.finfo(dtype).eps
    assert_same_set(gpuarray.roots(p).get(), numpy.roots(p), allowed)
    assert_same_set(gpuarray.poly1d(p).roots.get(), numpy.poly1d(p).r, allowed)


@expressions("""
    xp.sort(xp.roots([1, -6, 11, -6, 0]))
    xp.sort(xp.roots(xp.poly1d([2, 0, -8])))
    xp.sort(xp.poly1d([1, 2, 5]).r)
    xp.roots([0, 0]), xp.roots([]), xp.roots([3]), xp.roots(xp.array([0, 2, 0, 0], 'f'))
    xp.roots(f)
    xp.roots([1, np.nan, 1])
    xp.poly(xp.array([[0, 1], [-4, 0]]))
    xp.poly(d[:4].reshape(2, 2)), xp.poly(z[:4].reshape(2, 2))
    xp.poly(f)
    xp.poly(xp.zeros((0, 0)))
""")
def test_roots_and_characteristic_polynomials_are_numpys(source):
    assert_expression(source, rtol=1e-5, atol=1e-12)


@expressions("""
    xp.polyfit(xp.arange(6), d, 2)
    xp.polyfit(xp.arange(6, dtype='f'), f.ravel(), 1.0)
    xp.polyfit(d, z, 3, w=u + 1)
    xp.polyfit(z, d, 2)
    xp.polyfit(d, xp.stack([i, u], 1), 2, w=u + 1, full=True)
    xp.polyfit(d, i, 4, rcond=0.1, full=True)
    xp.polyfit(d, i, 2, cov=True)
    xp.polyfit(d, xp.stack([i, u], 1), 2, cov=True)
    xp.polyfit(d, xp.stack([i, u], 1), 1, cov='unscaled')
    xp.polyfit([0, 1], [1, 3], 1, cov='unscaled')
    xp.polyfit([0, 1], [1, 3], 1, cov=True)
    xp.polyfit(d, d, -1)
    xp.polyfit(f, f, 1)
    xp.polyfit(d[:0], d[:0], 1)
    xp.polyfit(d, d[1:], 1)
    xp.polyfit(d, d[:, None, None], 1)
    xp.polyfit(d, d, 1, w=d[1:])
""")
def test_polyfit_is_numpys(source):
    assert_expression(source, rtol=1e-6, atol=1e-12)


def test_polyfit_warns_of_too_few_points():
    with pytest.warns(numpy.exceptions.RankWarning, match="rank is 2 for 4 terms"):
        p = gpuarray.polyfit([1, 2], [3, 5], 3)
    numpy.testing.assert_allclose(numpy.polyval(p.get(), [1, 2]), [3, 5])
