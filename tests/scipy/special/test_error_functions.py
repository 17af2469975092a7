"""The error functions and the normal distribution."""

import numpy
import pytest
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray
from gpuarray.scipy import special
from support.special_values import EDGES, assert_like_scipy, grid, ours, scipys

FORWARD = ["erf", "erfc", "erfcx", "erfi", "dawsn", "ndtr", "log_ndtr"]
REALS = numpy.concatenate([numpy.linspace(-40, 40, 401), EDGES, [1e-30, -1e5, 1e5, 1e15]])
CHANCES = numpy.concatenate([numpy.linspace(0, 1, 201), numpy.geomspace(1e-300, 1, 150), EDGES])
INVERSES = {
    "erfinv": numpy.concatenate([CHANCES, numpy.geomspace(1e-16, 1, 50) - 1]),
    "erfcinv": 2 * CHANCES,
    "ndtri": CHANCES,
    "ndtri_exp": numpy.append(-numpy.geomspace(1e-30, 1e30, 300), EDGES),
}
PARTS = (-9, -2.25, -0.6, -1e-9, 0, 1e-3, 0.3, 1, 3.1, 6.3, 14)
PLANE = numpy.add.outer(PARTS, 1j * numpy.array(PARTS)).ravel()
thorough = pytest.mark.thorough


def some_by_default(names, default):
    return [name if name in default else pytest.param(name, marks=thorough) for name in names]


@pytest.mark.parametrize("name", [*FORWARD, *INVERSES])
def test_float64(name):
    assert_like_scipy(name, INVERSES.get(name, REALS), rtol=2e-12)


@pytest.mark.parametrize("name", some_by_default([*FORWARD, *INVERSES], ["log_ndtr", "ndtri"]))
def test_float32(name):
    x = INVERSES.get(name, REALS).astype("float32")
    assert_like_scipy(name, x, rtol=6e-7, atol=3e-45)


@pytest.mark.parametrize("name", ["erf", "erfi", "dawsn", "erfinv"])
def test_odd_functions_keep_the_sign_of_zero(name):
    assert_array_equal(numpy.signbit(ours(name, numpy.array([-0.0, 0.0]))), [True, False])


def test_simple_values_are_exact():
    assert ours("erfc", numpy.array([0, inf, -inf])).tolist() == [1, 0, 2]
    assert ours("ndtr", numpy.array([0, inf, -inf])).tolist() == [0.5, 1, 0]


@pytest.mark.parametrize("name", some_by_default(["wofz", *FORWARD], ["wofz", "erf"]))
def test_complex128(name):
    assert_like_scipy(name, PLANE, atol=1e-15 if name == "log_ndtr" else 1e-300)


@pytest.mark.parametrize("name", some_by_default(["wofz", "erf", "erfc", "dawsn"], ["wofz", "erf"]))
def test_a_small_real_or_imaginary_part_keeps_its_digits(name):
    x = numpy.array([1e-5, 0.2, 0.75, 2, 5.25, 12])
    z = numpy.concatenate([x + 1e-20j, 1e-20 + 1j * x, -x - 1e-100j])
    found, expected = ours(name, z), scipys(name, z)
    assert_allclose(found.real, expected.real, 1e-12)
    assert_allclose(found.imag, expected.imag, 1e-12)


@thorough
@pytest.mark.parametrize("name", ["wofz", *FORWARD])
def test_complex64(name):
    assert_like_scipy(name, PLANE[abs(PLANE) < 8].astype("complex64"), rtol=1e-6, atol=1e-15)


def test_wofz_far_from_the_origin():
    far = [2e4 + 1j, -1e200 + 1e200j, 1e9, 3e5 - 2j]
    assert_like_scipy(
        "wofz", numpy.array([*far, complex(inf, 1), complex(1, inf), complex(1, nan)])
    )


def test_voigt_profile_and_its_normal_and_cauchy_limits():
    assert_like_scipy("voigt_profile", *grid([-30, -1, 0, 2.5, inf], [0, 0.1, 3], [0, 1e-6, 2]))


def test_erf_fuses_with_arithmetic():
    x = numpy.linspace(-4, 4, 50, dtype="float32")
    device = gpuarray.asarray(x)
    found = device * (1 + special.erf(device * 0.5**0.5)) / 2
    assert_allclose(found.get(), x * scipys("ndtr", x), atol=1e-6)
