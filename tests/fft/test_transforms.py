"""The fourteen transforms against NumPy's."""

import itertools

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray
import gpuarray._providers as providers
from gpuarray.fft import _schedule
from gpuarray.fft._entry import transform
from support.arrays import (
    DTYPES,
    NUMPY,
    assert_expression,
    expressions,
    pair,
    pairs,
    sample,
    shapes,
)
from support.fourier import assert_close

ONE_AXIS = ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
SEVERAL_AXES = ("fftn", "ifftn", "rfftn", "irfftn")
NORMS = (None, "backward", "ortho", "forward")


def dtype_for(name, precision="D"):
    return precision.lower() if name.startswith(("rfft", "ihfft")) else precision


def check(name, a, *arguments, **options):
    """The same values, dtype and memory order as NumPy's, and the input as it was."""
    expected = getattr(numpy.fft, name)(a.host, *arguments, **options)
    result = getattr(gpuarray.fft, name)(a.device, *arguments, **options)
    assert_close(result, expected)
    numpy.testing.assert_array_equal(a.device.get(), a.host)
    if min(a.host.shape + expected.shape) > 1 and all(a.host.strides):
        assert result.strides == expected.strides
    assert not gpuarray.may_share_memory(result, a.device)


@pytest.fixture
def harsh_library(monkeypatch):
    """A library that needs aligned, Hermitian input, and destroys whatever input it may."""
    execute, create, kinds = providers.fft.execute, providers.fft.create, {}

    def remembering(*geometry):
        plan, scratch = create(*geometry)
        kinds[id(plan)] = _schedule.Geometry(*geometry)
        return plan, scratch

    def destroying(plan, source, target, forward):
        assert source.data.ptr % 16 == target.data.ptr % 16 == 0
        kind, _, lengths, batch, _ = kinds[id(plan)]
        if kind == "C2R":
            shape = (batch, *lengths[:-1], -1)
            spectrum = source.get()
            in_memory = numpy.argsort([-step for step in source.strides], kind="stable")
            spectrum = spectrum.transpose(in_memory).reshape(shape)
            planes = spectrum[..., [0, -1][: 2 - lengths[-1] % 2]]
            axes = tuple(range(1, len(lengths)))
            mirrored = numpy.roll(numpy.flip(planes, axes), 1, axes) if axes else planes
            numpy.testing.assert_array_equal(planes, mirrored.conj())
        execute(plan, source, target, forward)
        if source.data.ptr != target.data.ptr:
            source[...] = numpy.nan

    gpuarray.fft.config.clear_plan_cache()
    monkeypatch.setattr(providers.fft, "create", remembering)
    monkeypatch.setattr(providers.fft, "execute", destroying)
    monkeypatch.setattr(providers.fft, "keeps_input", lambda: False)


@pytest.mark.parametrize("name", ONE_AXIS)
@settings(max_examples=25)
@given(data=st.data())
def test_one_axis_in_any_layout(name, data):
    dtypes = [each for each in DTYPES if dtype_for(name) == "D" or "complex" not in each]
    dtypes.remove("float16")  # for which NumPy rounds the factor of `norm` to half precision
    a = data.draw(pairs(shapes(1, 3, 2, 5), st.sampled_from(dtypes)))
    axis = data.draw(st.integers(-a.host.ndim, a.host.ndim - 1))
    check(
        name, a, data.draw(st.none() | st.integers(1, 7)), axis, data.draw(st.sampled_from(NORMS))
    )


@pytest.mark.parametrize("name", SEVERAL_AXES)
@settings(max_examples=40)
@given(data=st.data())
def test_any_axes_in_any_layout(name, data):
    a = data.draw(pairs(shapes(1, 5, 1, 4), dtype_for(name, data.draw(st.sampled_from("FD")))))
    rank = a.host.ndim
    axes = data.draw(st.lists(st.integers(-rank, rank - 1), min_size=1, max_size=5))
    if name == "rfftn" and NUMPY < (2, 1):  # it took the axes in another order, which repeats show
        axes = list({axis % rank: axis for axis in axes}.values())
    s = [data.draw(st.sampled_from([-1, -1, 1, 2, 3, 6])) for _ in axes]
    check(name, a, s, axes, data.draw(st.sampled_from(NORMS)))


@pytest.mark.kernels
@pytest.mark.parametrize("name", SEVERAL_AXES)
@pytest.mark.parametrize("precision", "FD")
def test_every_order_of_axes(name, precision):
    a = pair((6, 5, 8), dtype_for(name, precision))
    for count in (1, 2, 3):
        for axes in itertools.permutations(range(3), count):
            check(name, a, axes=axes, norm="ortho")


@pytest.mark.parametrize("name", ["fft2", "ifft2", "rfft2", "irfft2", *SEVERAL_AXES])
def test_default_axes(name):
    check(name, pair((2, 3, 4, 3, 2), dtype_for(name)))


@pytest.mark.parametrize("name", ONE_AXIS)
@pytest.mark.parametrize("n", [1000, 4099, 2 * 3 * 5 * 7 * 11, 1 << 16])
def test_long_and_awkward_lengths(name, n):
    check(name, pair((2, n), dtype_for(name, "F")), n)


@pytest.mark.kernels
@pytest.mark.parametrize("precision", "FD")
@pytest.mark.parametrize("n", [2, 3, 7, 13, 19, 30, 96, 176, 512, 729, 1000, 1024, 2800])
def test_lengths_along_a_middle_axis(precision, n):
    a = pair((2, n, 300 if n < 10 else 3 + n % 3), precision)
    check("fft", a, axis=1)
    check("ifft", a, axis=1)
    assert_close(gpuarray.fft.fft(a.device, axis=1, out=a.device), numpy.fft.fft(a.host, axis=1))


@pytest.mark.parametrize("name", SEVERAL_AXES)
@pytest.mark.parametrize("shape", [(2048, 3), (1 << 17, 2), (1031, 2), (1200, 6, 3), (19, 1200, 2)])
def test_long_axes_that_are_not_the_fastest(name, shape):
    check(name, pair(shape, dtype_for(name, "F")), axes=range(len(shape) - 1))


@pytest.mark.kernels
@pytest.mark.usefixtures("harsh_library")
@pytest.mark.parametrize("name", SEVERAL_AXES)
def test_the_library_gets_what_it_needs_and_never_the_input(name):
    whole = pair(1 + 4 * 3 * 6, dtype_for(name, "F"))
    for part in slice(1, None), slice(-1):
        a = type(whole)(*(x[part].reshape(4, 3, 6) for x in whole))
        for axes in (2,), (0,), (0, 1), (1, 2), (0, 1, 2), (2, 0):
            check(name, a, axes=axes)
            check(name, a, (5,) * len(axes), axes)


@pytest.mark.parametrize("name", ["irfft", "hfft"])
@pytest.mark.parametrize("n", [2, 8, 64, 1024, 4098])
def test_imaginary_parts_that_a_real_signal_cannot_have_are_ignored(name, n):
    clean = sample((3, n // 2 + 1), "complex64")
    clean.imag[:, [0, -1]] = 0
    dirty = clean.copy()
    dirty.imag[:, [0, -1]] = numpy.nan
    assert_close(getattr(gpuarray.fft, name)(dirty), getattr(numpy.fft, name)(clean))


@pytest.mark.parametrize("name", ONE_AXIS)
def test_empty_and_misaligned_inputs(name):
    dtype = numpy.dtype(dtype_for(name))
    check(name, pair((0, 4), dtype))
    zeros = getattr(gpuarray.fft, name)(gpuarray.empty((2, 0), dtype), 4)
    assert zeros.size
    assert not zeros.any()
    shifted = gpuarray.zeros(1 + 6 * dtype.itemsize, "u1")[1:].view(dtype)
    shifted[...] = values = sample(6, dtype)
    assert_close(getattr(gpuarray.fft, name)(shifted), getattr(numpy.fft, name)(values))


@pytest.mark.parametrize("name", ONE_AXIS + SEVERAL_AXES)
@pytest.mark.parametrize("layout", ["dense", "fortran", "stepped", "offset", "single"])
def test_out_receives_the_result(name, layout):
    a = pair((3, 4, 6), dtype_for(name))
    for place in range(3):
        options = {"axis": place} if name in ONE_AXIS else {"axes": (place - 1, place)}
        expected = getattr(numpy.fft, name)(a.host, norm="ortho", **options)
        shape, dtype = expected.shape, expected.dtype
        out = {
            "dense": gpuarray.empty(shape, dtype),
            "fortran": gpuarray.empty(shape, dtype, "F"),
            "stepped": gpuarray.empty((*shape, 2), dtype)[..., 1],
            "offset": gpuarray.empty(1 + expected.size, dtype)[1:].reshape(shape),
            "single": gpuarray.empty(shape, "F" if dtype.kind == "c" else "f"),
        }[layout]
        assert getattr(gpuarray.fft, name)(a.device, norm="ortho", out=out, **options) is out
        assert_close(out, expected.astype(out.dtype))


@pytest.mark.parametrize("axis", range(3))
def test_out_may_overlap_the_input(axis):
    host, device = pair((5, 4, 6), "complex128")
    gpuarray.fft.ifft(device[:-1], axis=axis, out=device[1:])
    host[1:] = numpy.fft.ifft(host[:-1], axis=axis)
    assert_close(device, host)
    assert gpuarray.fft.ifft(device, axis=axis, out=device) is device
    assert_close(device, numpy.fft.ifft(host, axis=axis))


def test_overwrite_works_in_place_unless_the_input_is_read_only():
    host, device = pair((4, 6), "complex64")
    locked = device.view()
    locked.flags.writeable = False
    assert_close(transform("fft", locked, None, None, None, overwrite=True), numpy.fft.fft2(host))
    assert transform("fft", device, None, None, None, overwrite=True) is device
    assert_close(device, numpy.fft.fft2(host))


@pytest.mark.parametrize("axes", [(1, 2), (2, 0), (0, 1, 2)])
def test_hermitian_transforms_of_several_axes(axes):
    z, x = pair((3, 4, 5), "complex128"), pair((3, 4, 5), "float64")
    expected = numpy.fft.irfftn(z.host.conj(), axes=axes, norm="forward")
    assert_close(transform("hfft", z.device, None, axes, None), expected)
    expected = numpy.fft.rfftn(x.host, axes=axes, norm="forward").conj()
    assert_close(transform("ihfft", x.device, None, axes, None), expected)


@expressions("""
    xp.fft.fft([1, 2, 3, 4])
    xp.fft.fft(np.arange(4.0))
    np.fft.rfft2(f)
    h = d[:3].astype("e"); xp.fft.fft(h), xp.fft.rfft(h), xp.fft.irfft(h), xp.fft.hfft(h)
    xp.fft.fft(d, np.int8(4), np.int64(0))
    xp.fft.fftn(f, axes=())
    xp.fft.fftn(f, np.array([2, 4]), np.array([1, 0]))
    xp.fft.fftn(f, axes=(1, 1, 0))
    xp.fft.rfftn(f, axes=(1, 1))
    xp.fft.fftn(f[:0], (2, 4, 3), (0, 1, 1))
    xp.fft.irfftn(f, axes=(1, 1))
    xp.fft.fft(f[:1], out=xp.empty((2, 3), "F"))
    xp.fft.fft(d, 0)
    xp.fft.fft(d, -1)
    xp.fft.fft(d, 4.0)
    xp.fft.fft(d[:0])
    xp.fft.irfft(z[:1])
    xp.fft.fft(d, 4, 1)
    xp.fft.fft(xp.array(1.0))
    xp.fft.fft2(d)
    xp.fft.rfft(z)
    xp.fft.rfftn(f, axes=())  # before 2.6
    xp.fft.fft(d, norm="both")
    xp.fft.fftn(f, (2, 3), (0,))
    xp.fft.fftn(f, (2, -2), (0, 1))
    xp.fft.fft(z, out=z[:3])
    xp.fft.fft(z, out=d)
    xp.fft.fft(z, out=[])
    xp.fft.fft(z, out=xp.broadcast_to(z, (6,)))
""")
def test_arguments_and_errors_are_numpys(source):
    assert_expression(source, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize(("s", "axes"), [((4,), None), ((None, 4), (0, 1))])
def test_what_numpy_deprecates_warns_and_works(s, axes):
    a = pair((3, 5), "complex128")
    with pytest.warns(DeprecationWarning, match="`s`") as caught:
        result = gpuarray.fft.irfftn(a.device, s, axes)
    assert caught[0].filename == __file__
    with pytest.warns(DeprecationWarning, match="`s`"):
        assert_close(result, numpy.fft.irfftn(a.host, s, axes))
