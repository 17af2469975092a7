"""Load and store callbacks. Each source and dtype costs a compilation, so they are few."""

from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest

import gpuarray
from gpuarray._runtime import backend
from gpuarray._user_kernels import building
from gpuarray.fft._callback_kernels import compiled, read_code
from gpuarray.fft._entry import transform
from gpuarray.fft.config import set_cufft_callbacks
from support.arrays import pair
from support.fourier import assert_close

WEIGH = """
#include <cufftXt.h>
__device__ cufftComplex weigh(void* data, size_t offset, void* info, void* shared) {
  return cuCmulf(((cufftComplex*)data)[offset], make_cuComplex(((float*)info)[offset], 0));
}
__device__ cufftCallbackLoadC d_loadCallbackPtr = weigh;
"""
MAGNITUDES = """
// void decoy(void* a, size_t b, float c, void* d, void* e) {}
__device__ void magnitudes(void* data, unsigned long long offset, cufftComplex element,
                           void* info, void* shared) {
  ((cufftComplex*)data)[offset] = make_float2(cuCabsf(element), *(float*)info);
}
"""
REAL = """
__device__ double sine(void* data, size_t offset, void*, void*) {
  return sin(((double*)data)[offset]) * GAIN;
}
__device__ double other(void* data, size_t offset, void*, void*) { return 0; }
__device__ void reverse(void* data, size_t offset, cufftDoubleReal element, void*, void*) {
  ((double*)data)[offset ^ 1] = element;
}
"""


@pytest.fixture(autouse=True)
def _compiler():
    if backend.active().compiler() is None:
        pytest.skip("there is no run-time compiler")


@pytest.mark.parametrize("as_pointer", [False, True])
def test_a_load_callback_reads_its_data(as_pointer):
    a, weights = pair((30, 20), "complex64"), pair((30, 20), "float32", 1)
    data = {"cb_load_data": weights.device.data} if as_pointer else {}
    with set_cufft_callbacks(WEIGH, None, None if as_pointer else weights.device, **data):
        for name in "fft", "ifft2", "irfft":
            result = getattr(gpuarray.fft, name)(a.device)
            assert_close(result, getattr(numpy.fft, name)(a.host * weights.host))
    assert_close(gpuarray.fft.fft(a.device), numpy.fft.fft(a.host))


def test_offsets_count_through_the_resized_input_with_a_single_axis_last():
    a, weights = pair((3, 5), "float32"), pair((5, 4), "float32", 1)
    with set_cufft_callbacks(WEIGH, cb_load_aux_arr=weights.device):
        padded, both = gpuarray.fft.fft(a.device, 4, 0), gpuarray.fft.fft2(a.device, (5, 4))
    assert_close(padded, numpy.fft.fft(a.host * weights.host.T[:3], 4, 0))
    assert_close(both, numpy.fft.fft2(a.host[:, :4] * weights.host[:3], (5, 4)))


def test_a_store_callback_comes_before_the_norm():
    a, weights = pair((4, 8), "complex64"), pair((4, 8), "float32", 1)
    out, extra = gpuarray.empty((4, 8), "complex64"), gpuarray.array([0, 3], "float32")[1:]
    with set_cufft_callbacks(WEIGH, MAGNITUDES, weights.device, cb_store_data=extra, cb_ver="jit"):
        gpuarray.fft.ifft(a.device, out=out)
    assert_close(out, abs(numpy.fft.ifft(a.host * weights.host)) + 3j / 8)


def test_real_sides_names_and_macros():
    a, options = pair(10, "float64"), {"nvrtc_options": ["-DGAIN=3"]}
    with set_cufft_callbacks(REAL, cb_load_name="sine", **options):
        spectrum = gpuarray.fft.rfft(a.device)
        with set_cufft_callbacks(cb_store=REAL, **options):
            back = gpuarray.fft.irfft(spectrum)
    assert_close(back, 3 * numpy.sin(a.host)[numpy.arange(10) ^ 1])


def test_macros_and_literals_of_the_source_stay_the_users():
    source = r"""
    #define offset 1
    #define block 2
    static_assert(sizeof("#include <cufft.h>") == 19 && '"' == 34 && sizeof(R"(")") == 2, "/*");
    static_assert(sizeof(NOTE) == 5, "//"); __device__ float f(void* a, size_t k, void*, void*) {
      return TWICE(((float*)a)[k]) + offset + block + params + source;  /* {0} */
    } // \
    """.rstrip()
    options = ["-DTWICE(x)=2 * (x)", "-Dparams=3", "-Dsource=4", "-Dtype", '-DNOTE="/*{}"']
    a = pair(8, "float32")
    with set_cufft_callbacks(source, nvrtc_options=options):
        assert_close(gpuarray.fft.rfft(a.device), numpy.fft.rfft(2 * a.host + 10))


@pytest.mark.parametrize("value", ["1\n#if 0", "1\r#if 0", "1\\", "1\\ ", "/*", 'R"(', "\0"])
def test_a_macro_cannot_reach_past_its_line(value):
    with pytest.raises(ValueError, match="one whole line"):
        set_cufft_callbacks(WEIGH, nvrtc_options=[f"-DN={value}"])


def test_other_threads_and_other_functions_do_not_see_callbacks():
    a = pair(8, "complex64")
    with set_cufft_callbacks(WEIGH, None, gpuarray.zeros(8, "f")), ThreadPoolExecutor(1) as pool:
        assert_close(pool.submit(gpuarray.fft.fft, a.device).result(), numpy.fft.fft(a.host))
        result = transform("fft", a.device, None, None, None, internal=True)
        assert_close(result, numpy.fft.fft(a.host))
        with pytest.raises(ValueError, match="repeated"):
            gpuarray.fft.fftn(a.device, axes=(0, 0))


@pytest.mark.parametrize(
    ("source", "dtype", "message"),
    [
        (WEIGH.replace("cuCmulf", "misspelt"), "F", r"cb_load[:(]4\b.*misspelt"),
        (WEIGH, "D", "for complex128 must be like cufftDoubleComplex f"),
    ],
    ids=["mistake", "dtype"],
)
def test_a_compile_error_names_the_line_or_the_signature(source, dtype, message):
    with set_cufft_callbacks(source), pytest.raises(RuntimeError, match=message):
        gpuarray.fft.fft(gpuarray.ones(4, dtype))


def test_a_callback_is_kept_on_disk(monkeypatch, tmp_path):
    monkeypatch.setenv("GPUARRAY_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("GPUARRAY_CACHE_SIZE", raising=False)
    request = (read_code("load", WEIGH, None, ()), numpy.dtype("F"), gpuarray.cuda.Device().id)
    for _ in range(2):
        monkeypatch.setattr(building, "_loaded", {})
        compiled.__wrapped__(*request)
        monkeypatch.setattr(building, "_compile", None)


def test_bad_arguments_raise_at_once():
    data = gpuarray.ones(4)
    for error, message, options in [
        (ValueError, "or both", {}),
        (TypeError, "C\\+\\+ source", {"cb_load": print}),
        (ValueError, "has none", {"cb_load": MAGNITUDES}),
        (ValueError, "sine.*other", {"cb_load": REAL}),
        (ValueError, "name of a function", {"cb_load": REAL, "cb_load_name": "a b"}),
        (ValueError, "no source", {"cb_load": WEIGH, "cb_store_aux_arr": data}),
        (ValueError, "not both", {"cb_load": WEIGH, "cb_load_aux_arr": data, "cb_load_data": data}),
        (TypeError, "MemoryPointer", {"cb_load": WEIGH, "cb_load_data": numpy.ones(4)}),
        (ValueError, "contiguous", {"cb_load": WEIGH, "cb_load_data": data[::2]}),
        (ValueError, "null character", {"cb_load": WEIGH + "\0"}),
        (TypeError, "list of options", {"cb_load": WEIGH, "nvrtc_options": "-DN=4"}),
        (ValueError, "cb_ver", {"cb_load": WEIGH, "cb_ver": "new"}),
        (ValueError, "macros", {"cb_load": WEIGH, "nvrtc_options": ["--use_fast_math"]}),
    ]:
        with pytest.raises(error, match=message):
            set_cufft_callbacks(**options)
