"""SciPy's forms of the Fourier transforms, their helpers, and the way in through `scipy.fft`."""

import inspect
import pickle
import subprocess
import sys

import numpy
import pytest
import scipy.fft

import gpuarray
from gpuarray.scipy import fft
from support.arrays import pair
from support.fourier import assert_close

FAMILIES = ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
FORMS = (
    ("", {}),
    ("", {"n": 5, "axis": 0, "norm": "ortho"}),
    ("2", {"workers": -1}),
    ("2", {"s": (3, 8), "axes": (2, 0), "norm": "forward"}),
    ("n", {}),
    ("n", {"s": (-1, 4)}),
    ("n", {"s": 7, "axes": 1}),
)


@pytest.mark.parametrize("dtype", ["int8", "float16", "float64", "complex64"])
@pytest.mark.parametrize("family", FAMILIES)
def test_every_form(family, dtype):
    x = pair((3, 4, 6), dtype)
    if dtype == "complex64" and family in ("rfft", "ihfft"):
        with pytest.raises(TypeError, match="real"):
            getattr(fft, family)(x.device)
        return
    for suffix, options in FORMS:
        expected = getattr(scipy.fft, family + suffix)(x.host, **options)
        ours = getattr(fft, family + suffix)
        assert_close(ours(x.device, **options), expected)
        assert_close(ours(x.device.copy(), overwrite_x=True, **options), expected)
    numpy.testing.assert_array_equal(x.device.get(), x.host)


def test_one_bin_in_the_last_axis_gives_one_point():
    x = pair((4, 1), "complex128")
    for axes in None, 1:
        assert_close(fft.irfftn(x.device, axes=axes), scipy.fft.irfftn(x.host, axes=axes))


def test_a_plan_is_used_and_checked():
    x = pair((3, 8), "complex64")
    plan = fft.get_fft_plan(x.device, axes=1)
    assert_close(fft.fft(x.device, plan=plan), scipy.fft.fft(x.host))
    with pytest.raises(ValueError, match="plan"):
        fft.fft(x.device, 6, plan=plan)


@pytest.mark.parametrize(
    ("name", "options"),
    [("fft", {"n": -1}), ("fftn", {"axes": (0, 0)}), ("rfftn", {"axes": ()}), ("fft2", {})],
)
def test_bad_arguments_raise_as_in_scipy(name, options):
    for module in (scipy.fft, fft):
        with pytest.raises(ValueError, match=r"ax[ie]s|points"):
            getattr(module, name)(numpy.ones(4), **options)


@pytest.mark.parametrize("name", sorted(set(fft.__all__) & set(scipy.fft.__all__)))
def test_functions_have_scipys_parameters_and_can_be_pickled(name):
    ours, theirs = (inspect.signature(getattr(m, name)).parameters for m in (fft, scipy.fft))
    assert [(p.name, p.default) for p in ours.values()] == [
        (p.name, p.default) for p in theirs.values()
    ]
    assert pickle.loads(pickle.dumps(getattr(fft, name))) is getattr(fft, name)


@pytest.mark.parametrize("name", ["fftfreq", "rfftfreq"])
def test_frequencies(name):
    assert_close(getattr(fft, name)(7, 0.5, xp=gpuarray), getattr(scipy.fft, name)(7, 0.5))
    with pytest.raises(ValueError, match="xp"):
        getattr(fft, name)(7, xp=numpy)


@pytest.mark.parametrize(("real", "primes"), [(False, 2 * 3 * 5 * 7), (True, 2 * 3 * 5)])
def test_fast_lengths_are_the_nearest_with_small_factors(real, primes):
    fast = [0] + [n for n in range(1, 700) if primes**10 % n == 0]
    for n in range(600):
        assert fft.next_fast_len(n, real) == min(m for m in fast if m >= n)
        assert fft.prev_fast_len(n, real) == max(m for m in fast if m <= n)
    assert fft.next_fast_len(10**15 + 1, True) == scipy.fft.next_fast_len(10**15 + 1, True)


@pytest.mark.parametrize(
    ("target", "error"), [(-1, ValueError), (2**62, ValueError), (1.0, TypeError)]
)
def test_bad_fast_lengths(target, error):
    with pytest.raises(error):
        fft.next_fast_len(target)


@pytest.mark.parametrize(
    ("name", "args"), [("rfft", (6,)), ("hfftn", ()), ("idstn", (3,)), ("fht", (0.1, 0.5))]
)
def test_scipy_hands_device_arrays_to_the_back_end(name, args):
    x, function = pair((3, 8), "float64"), getattr(scipy.fft, name)
    expected = function(x.host, *args)
    with scipy.fft.set_backend(fft):
        assert_close(function(x.device, *args), expected)
        assert type(function(x.host, *args)) is numpy.ndarray
    with scipy.fft.set_backend(fft, coerce=True):
        assert_close(function(x.host, *args), expected)


@pytest.mark.parametrize(("name", "keyword"), [("fht", "a"), ("ifht", "A")])
def test_the_back_end_takes_the_array_by_keyword(name, keyword):
    x, function = pair(8, "float64"), getattr(scipy.fft, name)
    with scipy.fft.set_backend(fft):
        result = function(**{keyword: x.device}, dln=0.1, mu=0.5)
    assert_close(result, function(x.host, 0.1, 0.5))


def test_the_transforms_run_without_scipy():
    program = (
        "import sys; sys.modules['scipy'] = None; from gpuarray.scipy import fft; "
        "print(round(float(fft.dct(fft.fht([1., 1.], 0.1, 0, fft.fhtoffset(0.1, 0)))[0]), 9))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "4.0"
