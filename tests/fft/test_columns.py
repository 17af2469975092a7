import numpy
import pytest

import gpuarray
import gpuarray._providers as providers
from gpuarray.fft._columns import Columns
from gpuarray.fft._schedule import schedule
from gpuarray.scipy.fft import get_fft_plan
from support.arrays import pair
from support.fourier import assert_close

pytestmark = pytest.mark.kernels


@pytest.fixture(autouse=True)
def passes(monkeypatch):
    """Takes our kernel on every back end, and lists how many launches each use of it has."""
    counts, run = [], Columns.run

    def counting(self, *arguments):
        counts.append(len(self.passes))
        run(self, *arguments)

    monkeypatch.setattr(providers.fft, "is_slow_on_columns", lambda: True)
    monkeypatch.setattr(Columns, "run", counting)
    schedule.cache_clear()
    yield counts
    schedule.cache_clear()


def check_both_ways(shape, precision):
    a = pair(shape, precision)
    for name in "fft", "ifft":
        assert_close(
            getattr(gpuarray.fft, name)(a.device, axis=1), getattr(numpy.fft, name)(a.host, axis=1)
        )
    numpy.testing.assert_array_equal(a.device.get(), a.host)
    assert_close(gpuarray.fft.fft(a.device, axis=1, out=a.device), numpy.fft.fft(a.host, axis=1))


@pytest.mark.parametrize("precision", "FD")
@pytest.mark.parametrize("n", [2, 3, 4, 5, 6, 7, 8, 16, 45, 49, 64, 210, 256, 486, 500])
def test_a_short_axis_takes_one_pass(n, precision, passes):
    for inner in 2, 3, 5500 // n:
        check_both_ways((2, n, inner), precision)
    assert set(passes) == {1}


@pytest.mark.parametrize(
    ("shape", "precision", "count"),
    [
        ((2, 1458, 2), "F", 1),
        ((2, 1024, 13), "F", 1),
        ((2, 1024, 5), "D", 2),
        ((1, 2048, 150), "F", 2),
        ((3, 2100, 4), "F", 2),
        ((1, 7**4, 2), "D", 2),
        ((1, 1 << 19, 4), "D", 3),
    ],
)
def test_a_long_axis_is_split(shape, precision, count, passes):
    check_both_ways(shape, precision)
    assert set(passes) == {count}


@pytest.mark.parametrize("shape", [(2, 11, 40), (2, 4096, 3), (40_000, 4, 2)])
def test_large_factors_and_narrow_tiles_are_left_to_the_library(shape, passes):
    check_both_ways(shape, "F")
    assert not passes


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn"])
def test_it_is_one_step_among_the_librarys(name, passes):
    a = pair((3, 6, 10, 4, 8), "f" if name == "rfftn" else "F")
    for norm in "backward", "forward":
        expected = getattr(numpy.fft, name)(a.host, (7, 9, 8), (1, 2, 4), norm)
        with get_fft_plan(
            a.device, (7, 9, 8), (1, 2, 4), {"r": "R2C", "ir": "C2R"}.get(name[:-4], "C2C")
        ):
            assert_close(
                getattr(gpuarray.fft, name)(a.device, (7, 9, 8), (1, 2, 4), norm), expected
            )
    assert passes


@pytest.mark.parametrize("precision", "FD")
def test_an_impulse_gives_the_roots_of_unity_to_a_few_ulps(precision):
    n = 6000
    a = gpuarray.zeros((n, 4), precision)
    a[1] = 1
    turns = numpy.arange(n, dtype=numpy.longdouble) / n
    exact = numpy.exp(-8j * numpy.arctan(numpy.longdouble(1)) * turns)
    found = gpuarray.fft.fft(a, axis=0).get()
    assert abs(found - exact[:, None]).max() <= 4 * numpy.finfo(precision).eps


def test_a_column_that_is_not_finite_spoils_no_other():
    a = pair((2, 64, 6), "F")
    for each in a:
        each[0, 5, 2] = numpy.nan
    found = gpuarray.fft.ifft(a.device, axis=1).get()
    numpy.testing.assert_allclose(found, numpy.fft.ifft(a.host, axis=1), atol=1e-4)


@pytest.mark.parametrize("own", [True, False])
def test_the_scale_leaves_an_infinitys_other_part_alone(own, monkeypatch):
    monkeypatch.setattr(providers.fft, "is_slow_on_columns", lambda: own)
    found = gpuarray.fft.ifft(gpuarray.array([[[numpy.inf] * 2, [0, 0]]] * 2), axis=1)
    assert found.ravel().tolist() == [complex(numpy.inf, 0)] * 8
