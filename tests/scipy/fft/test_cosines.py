"""The cosine and sine transforms against SciPy's."""

import itertools

import numpy
import pytest
import scipy.fft
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray
from gpuarray.scipy import fft
from support.arrays import pair, pairs, shapes
from support.fourier import assert_close

NAMES = ("dct", "idct", "dst", "idst")
TYPES = (1, 2, 3, 4)
NORMS = (None, "backward", "ortho", "forward")


def check(name, x, *args, **options):
    expected = getattr(scipy.fft, name)(x.host, *args, **options)
    result = getattr(fft, name)(x.device, *args, **options)
    assert_close(result, expected)
    assert result.flags.c_contiguous
    numpy.testing.assert_array_equal(x.device.get(), x.host)


@pytest.mark.parametrize("type", TYPES)
@pytest.mark.parametrize("name", NAMES)
def test_every_norm_at_short_lengths(name, type):
    for n in range(2 if type == 1 and "c" in name else 1, 9):
        x = pair((2, n), "float64", n)
        for norm, orthogonalize in itertools.product(NORMS, (None, False, True)):
            check(name, x, type, norm=norm, orthogonalize=orthogonalize)


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("type", TYPES)
@pytest.mark.parametrize("shape", [(1, 5000, 1), (3, 1001, 2), (5, 66, 11)])
def test_lines_that_span_several_blocks(shape, type, dtype):
    for name in ("dct", "dst"):
        check(name, pair(shape, dtype), type, axis=1)


@settings(max_examples=80)
@given(st.data(), pairs(shapes(1, 3)), st.sampled_from(NAMES), st.sampled_from(TYPES))
def test_any_dtype_layout_and_padding(data, x, name, type):
    axes = data.draw(st.lists(st.integers(0, x.host.ndim - 1), min_size=1, unique=True))
    lengths = [data.draw(st.integers(2, 7)) for _ in axes]
    check(f"{name}n", x, type, lengths, axes, data.draw(st.sampled_from(NORMS)))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "options", [{}, {"s": 3}, {"s": (-1, 7)}, {"axes": 0}, {"axes": numpy.array([2, 0])}]
)
def test_defaults_of_the_axes_and_lengths(name, options):
    check(f"{name}n", pair((3, 4, 5), "complex64"), **options)


def test_long_lines_across_the_fast_axis_are_transposed(monkeypatch):
    monkeypatch.setattr(fft._cosines, "_LARGE_BYTES", 0)
    check("idst", pair((2, 2000, 4, 3), "float32"), n=2048, axis=1)
    check("dct", pair((2048, 5), "complex64"), axis=0)


@pytest.mark.parametrize("name", NAMES)
def test_orthogonalize_applies_to_both_parts_of_complex_values(name):
    z, options = pair((2, 5), "complex128"), {"norm": "ortho", "orthogonalize": False}
    re, im = (getattr(scipy.fft, name)(part, **options) for part in (z.host.real, z.host.imag))
    assert_close(getattr(fft, name)(z.device, **options), re + 1j * im)


def test_no_axes_is_no_transform():
    check("dctn", pair(3, "float32"), axes=())


def test_a_misaligned_input_is_read():
    x = pair(6, "float32")
    shifted = gpuarray.zeros(25, "uint8")[1:].view("float32")
    shifted[...] = x.device
    assert_close(fft.dct(shifted), scipy.fft.dct(x.host))


def test_a_plan_in_force_is_not_used_for_the_inner_transform():
    x = pair(12, "float64")
    with fft.get_fft_plan(gpuarray.zeros(5, "complex64")):
        check("dct", x)


@pytest.mark.parametrize(
    ("name", "shape", "options", "error"),
    [
        ("dct", 4, {"type": 5}, ValueError),
        ("idst", 4, {"norm": "unit"}, ValueError),
        ("dct", 4, {"n": 0}, ValueError),
        ("dct", 4, {"n": -1}, ValueError),
        ("dct", 0, {}, ValueError),
        ("dct", 1, {"type": 1}, RuntimeError),
        ("dst", 4, {"axis": 1}, IndexError),
        ("dst", (), {}, IndexError),
        ("dct", 4, {"workers": 0}, ValueError),
        ("dctn", 4, {"axes": 1}, ValueError),
        ("dctn", 4, {"axes": (0, -1)}, ValueError),
        ("dctn", 4, {"s": (2, 2)}, ValueError),
        ("dctn", 4, {"s": 2.0}, ValueError),
        ("dctn", 4, {"s": -2}, ValueError),
        ("dctn", (4, 4), {"s": (2, 2), "axes": 0}, ValueError),
    ],
)
def test_bad_arguments_raise_as_in_scipy(name, shape, options, error):
    for module in (scipy.fft, fft):
        with pytest.raises(error):
            getattr(module, name)(numpy.ones(shape), **options)
