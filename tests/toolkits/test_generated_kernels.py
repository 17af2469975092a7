"""What ElementwiseKernel, ReductionKernel and the transpiler write compiles with each toolkit."""

import math

import numpy
import pytest

import gpuarray as ga
from gpuarray import jit
from gpuarray._user_kernels.building import image_for
from gpuarray.fft._callback_kernels import read_code, source_for

MIXED = ("T x, float16 h, bool m, raw int8 r, T s", "T y, complex64 z")
CODE = "y = m ? x * s + h : r[i]; z = complex<float>(y, 1) * 2.0f"


def mapped(view, **keywords):
    kernel = ga.ElementwiseKernel(*MIXED, CODE, "probed", **keywords)
    x, h, m = (view(ga.ones((32, 32), code)) for code in "fe?")
    kernel(x, h, m.copy(order="C"), ga.ones(1024, "b"), 2)
    return kernel


def packed(view):
    kernel = ga.ElementwiseKernel("T x, bool m", "T y", "y = m ? x : 0", "probed")
    kernel(view(ga.ones((32, 32), "B")), view(ga.ones((32, 32), "?")))
    return kernel


def reduced():
    kernel = ga.ReductionKernel("T x", "T y", "x * _J", "a + b", "y = a", "0", "probed")
    kernel(ga.ones((300, 40)), axis=0)
    return kernel


def translated():
    @jit.rawkernel()
    def probed(x, halves):
        room = jit.shared_memory(x.dtype, 32)
        room[jit.laneid()] = math.sin(x[jit.grid(1)]) // 3
        jit.syncthreads()
        jit.atomic_add(halves, 0, jit.shfl_xor_sync(0xFFFFFFFF, room[0], 1))

    probed[1, 32](ga.ones(32), ga.ones(1, "e"))
    return probed


KERNELS = {
    "packed line": lambda: packed(lambda a: a),
    "packed rows": lambda: packed(lambda a: a[:, :16]),
    "strided line": lambda: mapped(lambda a: a),
    "tiled": lambda: mapped(lambda a: a.T),
    "loop": lambda: mapped(lambda a: a, after_loop=";"),
    "reduction": reduced,
    "jit": translated,
}


@pytest.mark.parametrize("name", KERNELS)
def test_a_generated_kernel_compiles(compiler, target, name):
    assert b"probed" in image_for(compiler, target, KERNELS[name]().cached_code).code


def test_the_pass_of_an_fft_callback_compiles(compiler, target):
    load = """
    #include <cufftXt.h>
    __device__ cufftComplex turn(void* data, size_t offset, void*, void*) {
      return cuCmulf(((cufftComplex*)data)[offset], make_cuComplex(0, sinf(GAIN)));
    }
    __device__ cufftCallbackLoadC d_loadCallbackPtr = turn;
    """
    source = source_for(read_code("load", load, None, ["-DGAIN=2"]), numpy.dtype("F"))
    assert b"ga_callback_pass" in image_for(compiler, target, source, ["--fmad=false"]).code
