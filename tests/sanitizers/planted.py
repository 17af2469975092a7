"""Faults for the sanitizers to find. test_planted_faults.py runs each test as a whole run would.

None asserts anything, so only a sanitizer's report shows the fault.
"""

import subprocess
import sys

import numpy as np

import gpuarray as ga
from gpuarray import cuda
from gpuarray._core.dedicated import Written, on_demand

USERS = r"""
extern "C" __global__ void planted_user_overrun(char* x, int n) { x[n] = 1; }
extern "C" __global__ void planted_user_overflow(int* x) { x[0] += 2147483647; }
extern "C" __global__ void planted_race(int* x) {
  __shared__ int seen[64];
  seen[threadIdx.x] = threadIdx.x;
  x[threadIdx.x] = seen[63 - threadIdx.x];
}
extern "C" __global__ void planted_divergence(int* x) {
  if (threadIdx.x < 17) __syncwarp(0xffff);
  x[threadIdx.x] = 1;
}
"""

# Written as the kernels of gpuarray.scipy are. It has a barrier, so on the CPU it runs on fibers.
OURS = """
template <int Offset, int Term>
struct Planted {
  struct Params { i32* x; };
  struct Shared {};
  static constexpr int threads = 32, min_blocks = 1;
  static constexpr bool cooperative = true;
  static GA_INLINE void run(const Params& p, Thread thread, Shared&) {
    thread.barrier();
    if (thread.index() == 31) p.x[Offset] += Term;
  }
};
"""


def unchecked(address, count):
    """An array over memory of unknown size."""
    return ga.ndarray(count, "f4", cuda.MemoryPointer(cuda.UnownedMemory(address, 0, None), 0))


def test_nothing():
    assert ga.arange(1000).sum() == 499500


def test_precompiled_overrun():
    x = ga.zeros(128, "f4")  # fills a chunk of a pool
    ga.negative(unchecked(x.data.ptr, 129)).get()


def test_use_after_free():
    address = ga.zeros(5, "f4").data.ptr
    unchecked(address, 1).fill(1)
    cuda.Device().synchronize()


def test_run_time_overrun():
    x = ga.zeros(5, "i4")
    on_demand("portability.cuh", "Planted<5, 0x10>", 32, prelude=OURS)(1, Written(x))
    x.get()


def test_run_time_overflow():
    x = ga.ones(5, "i4")
    on_demand("portability.cuh", "Planted<0, 2147483647>", 32, prelude=OURS)(1, Written(x))
    x.get()


def test_user_overrun():
    x = ga.zeros(5, "i1")
    ga.RawKernel(USERS, "planted_user_overrun")((1,), (1,), (x, np.int32(5)))
    x.get()


def test_user_overflow():
    ga.RawKernel(USERS, "planted_user_overflow")((1,), (1,), (ga.ones(1, "i4"),))


def test_race():
    x = ga.zeros(64, "i4")
    ga.RawKernel(USERS, "planted_race")((1,), (64,), (x,))
    x.get()


def test_divergence():
    x = ga.zeros(32, "i4")
    ga.RawKernel(USERS, "planted_divergence")((1,), (32,), (x,))
    x.get()


def test_overflow_in_a_child():
    code = f"import runpy; runpy.run_path({__file__!r})['test_user_overflow']()"
    subprocess.run([sys.executable, "-c", code], capture_output=True)


def test_overrun_in_a_child():
    code = "import gpuarray, runpy; gpuarray.cuda.set_allocator(None); "
    code += f"runpy.run_path({__file__!r})['test_precompiled_overrun']()"
    subprocess.run([sys.executable, "-c", code], capture_output=True)
