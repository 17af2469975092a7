"""The fast Hankel transform against SciPy's, and against a closed form."""

import math

import numpy
import pytest
import scipy.fft

from gpuarray.scipy import fft
from support.arrays import pair
from support.fourier import assert_close

# dln, mu, offset and bias. The last three have a gamma function's pole, or two, at frequency 0.
PARAMETERS = [
    (0.1, 0.0, 0.0, 0.0),
    (0.02, 0.3, 0.2, 0.8),
    (-0.1, 2.0, -0.4, -0.3),
    (0.3, -2.6, 0.0, 0.2),
    (0.1, -40.5, 0.1, 0.0),
    (0.1, 500.0, 0.1, 0.1),
    (0.1, -1.0, 0.0, 0.0),
    (0.1, -4.0, 0.0, 1.0),
    (0.1, -5.0, 0.0, -2.0),
]


def assert_near(result, expected):
    tolerance = 1e-10 * abs(expected).max()
    numpy.testing.assert_allclose(result.get(), expected, 0, tolerance, strict=True)


@pytest.mark.parametrize("parameters", PARAMETERS, ids=str)
@pytest.mark.parametrize("name", ["fht", "ifht"])
def test_transforms_match_scipy(name, parameters):
    for n in (15, 16):
        x = pair((2, n), "float64")
        expected = getattr(scipy.fft, name)(x.host, *parameters)
        assert_near(getattr(fft, name)(x.device, *parameters), expected)


@pytest.mark.parametrize("parameters", PARAMETERS, ids=str)
def test_offsets_match_scipy(parameters):
    assert fft.fhtoffset(*parameters) == pytest.approx(scipy.fft.fhtoffset(*parameters), abs=1e-11)


def test_a_gaussian_keeps_its_form():
    r, mu = numpy.logspace(-8, 2, 512), 0.5
    dln = math.log(r[1] / r[0])
    offset = fft.fhtoffset(dln, mu, -6 * math.log(10))
    k = math.exp(offset) / r[::-1]
    found = fft.fht(r ** (mu + 1) * numpy.exp(-(r**2) / 2), dln, mu, offset).get()
    numpy.testing.assert_allclose(found, k ** (mu + 1) * numpy.exp(-(k**2) / 2), atol=1e-7)


def test_single_precision_stays_single():
    x = pair(16, "float32")
    assert_close(fft.fht(x.device, 0.1, 1), scipy.fft.fht(x.host, 0.1, 1))


@pytest.mark.parametrize(("name", "bias"), [("fht", -1.0), ("ifht", 1.0)])
def test_a_singular_transform_warns(name, bias):
    x = pair(8, "float64")
    with pytest.warns(UserWarning, match="singular"):
        expected = getattr(scipy.fft, name)(x.host, 0.1, 0.0, bias=bias)
    with pytest.warns(UserWarning, match="singular"):
        assert_near(getattr(fft, name)(x.device, 0.1, 0.0, bias=bias), expected)


@pytest.mark.parametrize("parameters", [(0, 1), (0.1, math.nan), (0.1, 0, 0, math.inf)])
def test_bad_parameters_raise(parameters):
    with pytest.raises(ValueError, match="finite"):
        fft.fht([1.0, 2.0], *parameters)
