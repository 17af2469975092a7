"""A checked call of each kind of kernel that is compiled at run time."""

import numpy
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray
from gpuarray._core.kernel import kernels_in_use
from gpuarray._kernels import tiers
from gpuarray._user_kernels import building
from support.tiers import jit_mode

HOST = numpy.arange(12, dtype="f4")


def built_in():
    with jit_mode("blocking"):
        assert_array_equal((gpuarray.asarray(HOST.astype("i2")) + 3).get(), HOST + 3)
        assert list(kernels_in_use().values()) == [False], "it ran on the generic kernel"


def fused():
    with jit_mode("blocking"):
        result = gpuarray.fuse(lambda x: x * x - x)(gpuarray.asarray(HOST))
        assert_array_equal(result.get(), HOST * HOST - HOST)


def first_use():
    tiers.at_first_use.cache_clear()
    with jit_mode("off"):
        result = gpuarray.scipy.special.expit(gpuarray.asarray(HOST)[::2])
        assert_allclose(result.get(), 1 / (1 + numpy.exp(-HOST[::2])), 1e-6)


def raw(value=1):
    """Each value's kernel has the same name and parameters, so only the result tells them apart."""
    building._loaded.clear()
    x = gpuarray.zeros(1, "i")
    gpuarray.RawKernel(f'extern "C" __global__ void f(int* x) {{ *x = {value}; }}', "f")(1, 1, (x,))
    assert x.item() == value


def other_raw():
    raw(2)


def dedicated():
    result = gpuarray.nn.softmax(gpuarray.asarray(HOST))
    assert_allclose(result.get(), numpy.exp(HOST) / numpy.exp(HOST).sum(), 1e-5)


def elementwise():
    halve = gpuarray.ElementwiseKernel("T x", "T y", "y = x / 2", "halve")
    assert_array_equal(halve(gpuarray.asarray(HOST)).get(), HOST / 2)


def fft_callback():
    load = "__device__ float2 one(void*, size_t, void*, void*) { return make_float2(1, 0); }"
    with gpuarray.fft.config.set_cufft_callbacks(load):
        assert_allclose(gpuarray.fft.fft(gpuarray.zeros(4, "F")).get(), [4, 0, 0, 0], atol=1e-6)


REPEATABLE = (built_in, fused, first_use, raw, other_raw)
"""These forget what the process holds, so each call goes to the disk."""

EVERY_KIND = (*REPEATABLE, dedicated, elementwise, fft_callback)
