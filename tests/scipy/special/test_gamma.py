"""The gamma, beta and zeta functions."""

import math

import numpy
import pytest
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray
from gpuarray.scipy import special
from support.special_values import EDGES, assert_like_scipy, grid, ours, scipys, with_current_scipy

REALS = numpy.concatenate([numpy.linspace(-30.1, 30, 199), [-170.5, -1e-20, 1e-200, 171.5, 172]])
PARAMETERS = (-40.25, -9.6, -2.45, -0.3, 1e-8, 0.8, 1, 3, 7.9, 8.1, 33, 140.5)
PLANE = numpy.add.outer(numpy.linspace(-12.1, 12, 41), 1j * numpy.array([-30, -2, 0.1, 0.6, 7]))
ONE_ARGUMENT = ["gamma", "rgamma", "gammaln", "gammasgn", "loggamma", "digamma", "zeta", "zetac"]
thorough = pytest.mark.thorough


@pytest.mark.parametrize("name", ONE_ARGUMENT)
def test_functions_of_one_real_number(name):
    assert_like_scipy(name, REALS, atol=1e-50 if name == "zetac" else 1e-300)


@with_current_scipy
@pytest.mark.parametrize("dtype", ["float64", pytest.param("float32", marks=thorough)])
@pytest.mark.parametrize("name", ONE_ARGUMENT)
def test_poles_zeros_and_infinities_are_scipys(name, dtype):
    x = numpy.array(EDGES, dtype)
    assert_like_scipy(name, x, rtol=8 * numpy.finfo(dtype).eps)
    expected = scipys(name, x)
    signed = ~numpy.isnan(expected)
    assert_array_equal(numpy.signbit(ours(name, x))[signed], numpy.signbit(expected)[signed])


@pytest.mark.parametrize("name", ["gammaln", pytest.param("digamma", marks=thorough)])
def test_float32_keeps_its_digits_next_to_the_zeros(name):
    near = numpy.add.outer([1, 2, 1.4616321, -0.504083, -2.4570247], [-1e-3, -1e-6, 1e-6, 1e-3])
    assert_like_scipy(name, numpy.append(near, REALS).astype("float32"), rtol=1e-6)


@pytest.mark.parametrize("dtype", ["complex128", pytest.param("complex64", marks=thorough)])
@pytest.mark.parametrize(
    "name",
    ["loggamma", *(pytest.param(name, marks=thorough) for name in ("digamma", "gamma", "rgamma"))],
)
def test_functions_of_a_complex_number(name, dtype):
    z = PLANE.astype(dtype)
    assert_like_scipy(name, z, rtol=1e-12 if dtype == "complex128" else 1e-6, atol=1e-44)


def test_the_sign_of_zero_picks_the_side_of_the_cut():
    z = numpy.array([complex(-2.5, 0.0), complex(-2.5, -0.0)])
    assert_allclose(ours("loggamma", z).imag, [-3 * math.pi, 3 * math.pi])


def test_factorials_are_exact():
    assert ours("gamma", numpy.arange(1.0, 24)).tolist() == [math.factorial(n) for n in range(23)]


def test_binomial_coefficients_that_float64_holds_are_exact():
    n, k = grid(range(57), range(60))
    assert ours("binom", n, k).tolist() == list(map(math.comb, map(int, n), map(int, k)))


@pytest.mark.parametrize("name", ["beta", "betaln", "poch", "binom"])
def test_quotients_of_gamma_functions(name):
    assert_like_scipy(name, *grid(PARAMETERS, PARAMETERS[:-1]), rtol=1e-7, atol=1e-14)
    values = (-3, -2.5, -1, 0, 0.5, 1, 2)
    assert_allclose(
        abs(ours(name, *grid(values, values))), abs(scipys(name, *grid(values, values))), atol=1e-15
    )


def test_quotients_keep_their_digits_when_the_parts_overflow():
    x = numpy.array([1e3, 1e9, 1e15, 1e100])
    assert_allclose(ours("beta", x, 2.0), 1 / (x * (x + 1)), 1e-15)
    assert_allclose(ours("poch", x, 0.25) * ours("poch", x + 0.25, 0.75), x, 1e-15)
    assert_allclose(ours("betaln", x, x)[-1], -2e100 * math.log(2), 1e-15)
    assert_allclose(ours("binom", 1000.0, 500.0), float(math.comb(1000, 500)), 1e-15)


def test_hurwitz_zeta_on_both_sides_of_zero():
    s, q = grid([0.5, 1, 1.001, 2, 3, 7.5, 60, nan], [-7.3, -2, -0.4, 1e-3, 1, 9, 1e5, inf])
    known = ~(numpy.isnan(s) & (q == -2))
    assert_like_scipy("zeta", s[known], q[known])


def test_hurwitz_zeta_takes_no_longer_far_to_the_left():
    assert_allclose(ours("zeta", 2.0, -1e15 - 0.5), math.pi**2, 1e-15)


def test_complex_zeta_vanishes_at_a_zero_and_is_nan_beyond_its_reach():
    found = ours("zeta", numpy.array([0.5 + 14.134725141734694j, 0.5 + 1e9j]))
    assert abs(found[0]) < 1e-14
    assert numpy.isnan(found[1])


@with_current_scipy
def test_complex_zeta():
    assert_like_scipy("zeta", PLANE, rtol=1e-11)


@thorough
def test_hurwitz_zeta_of_a_complex_exponent_at_one_half():
    s = numpy.array([1.5 + 2j, 4 - 30j, 80 + 1j])
    assert_allclose(ours("zeta", s, 0.5), (2**s - 1) * ours("zeta", s), 1e-13)


def test_zeta_writes_to_out():
    out = gpuarray.empty(3)
    assert special.zeta(gpuarray.asarray([2.0, 0, -1]), out=out) is out
    assert_allclose(out.get(), [math.pi**2 / 6, -1 / 2, -1 / 12])


def test_polygamma_of_every_order():
    assert_like_scipy("polygamma", *grid([-1, 0, 1, 1.5, 2, 5, 40], [-2.3, 0, 0.1, 1, 20, 1e4]))


def test_polygamma_is_finite_where_the_factorial_is_not():
    expected = -sum(math.factorial(200) / k**201 for k in range(100, 140))
    assert_allclose(ours("polygamma", 200.0, 100.0), expected, 1e-14)


@thorough
@pytest.mark.parametrize("order", [1, 1.0, numpy.ones(2, "int8")])
def test_a_python_or_integer_order_makes_polygamma_float64(order):
    assert special.polygamma(order, gpuarray.ones(2, "float32")).dtype == "float64"


@pytest.mark.parametrize("d", [1, 4])
def test_multigammaln(d):
    a = numpy.array([1.6, 2, 30, 1e8, nan])
    assert_allclose(special.multigammaln(a, d).get(), scipys("multigammaln", a, d), 1e-14)


@pytest.mark.parametrize(("a", "d"), [([1.5, 9.0], 4), ([9.0], 2.5), ([9.0], [2]), ([9.0], inf)])
def test_multigammaln_refuses_what_is_outside_its_domain(a, d):
    with pytest.raises(ValueError, match="dimension"):
        special.multigammaln(a, d)
