"""Extreme arguments, what is refused, and the functions that are wider than a ufunc."""

import math

import numpy as np
import pytest

import gpuarray as xp
from gpuarray.scipy import special

INF, NAN = np.inf, np.nan


def value(name, *arguments, **options):
    """From arrays of one element, so that it shares its kernel with the other tests."""
    return getattr(special, name)(*(xp.asarray([a]) for a in arguments), **options).item()


@pytest.mark.parametrize(
    ("name", "arguments", "limit"),
    [
        ("i0", [-INF], INF),
        ("i1", [-INF], -INF),
        ("eval_legendre", [5, -INF], -INF),
        ("eval_chebyt", [400, 1e200], INF),
        ("eval_hermite", [301, -100.0], -INF),
        ("eval_laguerre", [3, INF], -INF),
        ("eval_laguerre", [3, -INF], INF),
        ("ellipkinc", [-2.0, 1.0], INF),
        ("ellipeinc", [-1.0, -INF], -INF),
        ("pseudo_huber", [INF, 3.0], 4.5),
        ("powm1", [-INF, 2.0], INF),
        ("powm1", [0.5, -INF], INF),
        ("spence", [INF], -INF),
        ("sindg", [360.0 * 2**70], 0),
        ("cosdg", [360.0 * 2**70], 1),
        ("tandg", [225.0], 1),
        ("exp10", [22.0], 1e22),
        ("yn", [2**62, 5.0], -INF),
        ("kn", [10**6, 5.0], INF),
        ("spherical_jn", [10**4, 5.0], 0),
    ],
)
def test_a_limit_or_an_exact_value_is_reached(name, arguments, limit):
    assert value(name, *arguments) == limit


def k_by_quadrature(mp, n, x):
    """The trapezoidal rule on DLMF 10.32.9. mpmath's own function fails at this order."""
    steps = [mp.mpf(k) / 100 for k in range(-200, 200)]
    return mp.fsum(mp.exp(n * t - x * mp.cosh(t)) for t in steps) / 200


@pytest.mark.parametrize(
    ("name", "arguments", "exact"),
    [
        ("kn", [1000, 800.0], lambda mp: k_by_quadrature(mp, 1000, 800)),
        ("i1", [713.5], lambda mp: mp.besseli(1, 713.5)),
        ("expi", [716.0], lambda mp: mp.ei(716)),
        ("expi", [0.3725074107813666], lambda mp: mp.ei(0.3725074107813666)),
        ("expi", [5e-324], lambda mp: mp.ei(5e-324)),
        ("elliprj", [1e-307] * 3 + [30.0], lambda mp: 0.1 / mp.sqrt(1e-307)),
        ("elliprj", [1e-210] * 3 + [1e-180], lambda mp: 1e285 * (3 - 1.5e-15 * mp.pi)),
        ("elliprj", [0.0, 1e200, 1e200, -1.0], lambda mp: -1.5e-300 * mp.pi),
        ("exprel", [715.0], lambda mp: mp.expm1(715) / 715),
        ("expn", [10**12, 0.5], lambda mp: mp.exp(-0.5) / (10**12 - 0.5)),
        ("spherical_jn", [1, 1e-200], lambda mp: mp.mpf(1e-200) / 3),
        ("boxcox", [1e-3, -103.0], lambda mp: mp.powm1(1e-3, -103) / -103),
        ("elliprf", [1e308, 1.5e308, 1e-300], lambda mp: mp.elliprf(1e308, 1.5e308, 1e-300)),
        ("elliprg", [1e300, 2e300, 3.0], lambda mp: mp.elliprg(1e300, 2e300, 3)),
        ("agm", [1e308, 5e-324], lambda mp: mp.agm(1e308, 5e-324)),
        ("rel_entr", [1e300, 1e-300], lambda mp: 1e300 * mp.log(mp.mpf(1e300) / 1e-300)),
        ("logit", [5e-324], lambda mp: mp.log(5e-324)),
        ("lambertw", [-1 / math.e + 1e-12, 0], lambda mp: mp.lambertw(-1 / math.e + 1e-12)),
        ("lambertw", [-1e-320, -1], lambda mp: mp.lambertw(-1e-320, -1)),
        ("eval_gegenbauer", [3, -1.5, 0.25], lambda mp: (0.25**3 - 3 * 0.25) / 2),
        (
            "eval_jacobi",
            [9, -3.0, -2.0, 0.25],
            lambda mp: mp.jacobi(9, mp.ldexp(1, -80) - 3, -2, 0.25),
        ),
    ],
)
def test_nothing_overflows_or_cancels_before_the_result_does(name, arguments, exact):
    mp = pytest.importorskip("mpmath").mp
    with mp.workprec(200):
        assert value(name, *arguments) == pytest.approx(complex(exact(mp)), rel=2e-13, abs=0)


def test_harmonics_of_high_degree_obey_the_addition_theorem():
    n = 2500
    orders = xp.arange(-n, n + 1, dtype="int64")
    harmonics = special.sph_harm_y(n, orders, 0.4, 1.0).get()
    assert np.sum(abs(harmonics) ** 2) == pytest.approx((2 * n + 1) / (4 * np.pi), rel=1e-11)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("eval_legendre", [INF, 0.3]),
        ("eval_legendre", [2**62, 0.3]),
        ("eval_jacobi", [2**62, 1.0, 1.0, 0.3]),
        ("lpmv", [1.5, 2.0, 0.3]),
        ("spherical_jn", [2**62, 0.3]),
        ("sindg", [INF]),
    ],
)
def test_an_enormous_degree_or_a_fractional_order_gives_nan(name, arguments):
    assert math.isnan(value(name, *arguments))


def test_a_whole_degree_may_be_a_float():
    assert value("eval_legendre", 3.0, 0.5) == -0.4375


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("j0", [1j]),
        ("eval_hermite", [2.5, 1]),
        ("spherical_jn", [1, 1j]),
        ("elliprj", [1j, 1, 1, 1]),
        ("elliprj", [1, 1, 1, 1j]),
        ("eval_jacobi", [1, 1j, 1, 1]),
        ("sph_harm_y", [1.0, 0, 1, 1]),
    ],
)
def test_a_type_without_a_loop_is_refused(name, arguments):
    with pytest.raises(TypeError, match="no loop"):
        getattr(special, name)(*arguments)


@pytest.mark.thorough
def test_a_python_angle_makes_a_harmonic_complex128():
    angle = xp.asarray([0.5], dtype="float32")
    assert special.sph_harm_y(2, 1, angle, angle).dtype == np.complex64
    assert special.sph_harm_y(2, 1, angle, 0.5).dtype == np.complex128


def test_wrong_options_are_refused():
    with pytest.raises(ValueError, match="diff_n"):
        special.sph_harm_y(1, 0, 1.0, 1.0, diff_n=3)
    with pytest.raises(ValueError, match="four arrays"):
        special.ellipj(1.0, 0.5, out=(None, None))


def test_ellipj_may_write_over_its_arguments():
    u, m = xp.asarray([0.5, 3.0]), xp.asarray([0.25, 0.75])
    expected = [result.get() for result in special.ellipj(u, m)]
    found = special.ellipj(u, m, out=(u, m, None, None))
    assert found[0] is u
    assert found[1] is m
    np.testing.assert_array_equal([result.get() for result in found], expected)


@pytest.mark.thorough
def test_python_scalars_adapt_in_a_function_of_four_arguments():
    x = xp.asarray([0.5], dtype="float32")
    assert special.elliprj(1.0, 2, x, 3.0).dtype == np.float32
    assert special.elliprj(x, 2, 1.0, 3.0).dtype == np.float32
    out = xp.empty(1)
    assert special.eval_jacobi(1, 0, 0, x, out=out) is out
    assert out.item() == 0.5


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("eval_jacobi", (3, 0.1, np.float32([0.5]), np.array([0.3]))),
        ("eval_sh_jacobi", (3, np.float32([2.5]), 1.1, np.array([0.3]))),
        ("elliprj", (0.1, np.float32([0.5]), np.array([0.3]), 2.0)),
    ],
)
def test_a_python_number_beside_float32_keeps_its_digits_in_a_float64_result(name, arguments):
    expected = getattr(pytest.importorskip("scipy.special"), name)(*arguments)
    np.testing.assert_allclose(getattr(special, name)(*arguments).get(), expected, 1e-13)


def test_a_python_number_keeps_its_digits_if_float64_is_asked_for():
    narrow = np.float32([0.5])
    assert special.elliprj(0.1, narrow, narrow, 2.0).dtype == "f"
    found = special.elliprj(0.1, narrow, narrow, 2.0, dtype="d")
    assert found.item() == value("elliprj", 0.1, 0.5, 0.5, 2.0)
