"""The polynomials and Legendre functions at degrees that are not whole."""

import numpy as np
import pytest
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

pytest.importorskip("scipy")

from support.special_values import assert_like_scipy, grid, ours

mp = pytest.importorskip("mpmath").mp
thorough = pytest.mark.thorough

DEGREES = [-20.4, -1.25, 1e-3, 0.5, 7.25, 100.6]
POINTS = [-1 + 2**-40, -0.93, -0.4, 0.8, 1, 1.3, 50]
PLANE = [-3 + 1e-9j, -3 - 0.5j, -1.001 + 1e-5j, -0.9 + 1e-3j, 0.3 + 2j, 5 - 1j]


def lpmv(m, n, x):
    k = abs(m)
    ratio = ((1 - x) / (1 + x)) ** (k / 2) / mp.factorial(k)
    lower = ratio * mp.hyp2f1(-n, n + 1, k + 1, (1 - x) / 2)
    return lower if m <= 0 else lower * (-1) ** k * mp.gamma(n + k + 1) / mp.gamma(n - k + 1)


def columns(*axes):
    """Every combination. Only the last argument may be complex."""
    *parameters, x = grid(*axes, dtype=complex)
    return *(p.real for p in parameters), x if x.imag.any() else x.real


@pytest.mark.parametrize(
    ("name", "exact", "axes"),
    [
        ("eval_jacobi", mp.jacobi, [DEGREES, [-2.7, 0.3, 25], [-3.125, -0.375, 4], POINTS]),
        ("eval_genlaguerre", mp.laguerre, [DEGREES, [-0.9, 15.5], [-3000, -90, 0, 0.4, 55, 650]]),
        ("eval_genlaguerre", mp.laguerre, [DEGREES[:-1], [0.5], [-1e9]]),
        ("lpmv", lpmv, [[-9, -1, 0, 1, 2, 9], DEGREES, POINTS[:4]]),
        pytest.param("eval_legendre", mp.legendre, [DEGREES, PLANE], marks=thorough),
        pytest.param(
            "eval_genlaguerre",
            mp.laguerre,
            [DEGREES[:-1], [-0.9, 15.5], [-1e5 + 4e4j, -50 + 3j, 200j, 30 + 5j]],
            marks=thorough,
        ),
    ],
)
def test_the_digits_are_kept_where_a_series_would_cancel(name, exact, axes):
    arguments = columns(*axes)
    with mp.workprec(120):
        points = zip(*(map(mp.mpmathify, a.tolist()) for a in arguments), strict=True)
        expected = [complex(exact(*point)) for point in points]
    assert_allclose(ours(name, *arguments), expected, rtol=1e-11)


@thorough
@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        *((name, []) for name in ("legendre", "chebyt", "chebyu", "chebyc", "chebys", "laguerre")),
        *((f"sh_{name}", []) for name in ("legendre", "chebyt", "chebyu")),
        ("genlaguerre", [[-2, 1.5, nan]]),
        ("gegenbauer", [[0.3, 2, nan]]),
        ("jacobi", [[-1.4, 0.4], [-0.4, 0.7]]),
        ("sh_jacobi", [[2.2], [0.4]]),
    ],
)
@pytest.mark.parametrize("points", [[-3, -0.6, 0.1, 1, 3, nan], [-3, 0.2 + 0.3j, 4 - 1j]])
def test_every_family_gives_scipys_values_also_on_the_cut(name, parameters, points):
    assert_like_scipy(f"eval_{name}", *columns([-1.3, 0.5, 2.7], *parameters, points), rtol=1e-9)


def test_the_ends_give_the_limits():
    n, x = grid([0.5, 1.5, -0.25], [-1, inf])
    assert_array_equal(ours("eval_jacobi", n, 0.0, 0.0, x), [-inf, inf, inf, inf, inf, 0])
    assert_allclose(ours("eval_jacobi", 2.5, 0.3, -0.4, -1.0), -0.144278533, rtol=1e-8)
    m, n = grid([-1, 0, 1, 2], [0.5, 1.5])
    assert_array_equal(ours("lpmv", m, n, -1.0), inf * ours("lpmv", m, n, -0.999999))
    x = np.array([-inf, 1e9, inf])
    assert_array_equal(ours("eval_genlaguerre", 2.5, 0.0, x), [inf, -inf, -inf])


def test_a_series_that_ends_has_no_cut():
    x = np.array([-7.0, -1, 0.5])
    expected = [float(mp.jacobi(0.5, 0.25, -3.75, point)) for point in x]
    assert_allclose(ours("eval_jacobi", 0.5, 0.25, -3.75, x), expected, rtol=1e-14)
