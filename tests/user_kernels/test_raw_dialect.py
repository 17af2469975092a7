"""CUDA C++ means the same on every back end. The kernels are in dialect.cu."""

from pathlib import Path

import numpy as np
import pytest
from scipy import special

import gpuarray as ga
from gpuarray._runtime import backend
from gpuarray.cuda.runtime import CUDARuntimeError
from support.tiers import needs_compiler

SOURCE = Path(__file__).with_name("dialect.cu").read_text()
T = np.arange(64)
LANE, WARP = T % 32, T // 32 * 32


def kernel(name, cooperative=False):
    needs_compiler()
    if backend.active().name == "rocm":
        pytest.skip("these assume warps of 32, and CUDA's cooperative groups")
    module = ga.RawModule(
        code=SOURCE,
        name_expressions=["reverse<double>", "reverse<short>"],
        enable_cooperative_groups=cooperative,
    )
    return module.get_function(name)


def rows(name, count, *arguments):
    out = ga.zeros((count, 64), "i")
    kernel(name)((1,), (64,), (*arguments, out))
    return out.get()


def ballots(flags):
    return np.packbits(flags, bitorder="little").view("i").repeat(32)


def only_on_the_cpu():
    if ga.cuda.is_available():
        pytest.skip("on a GPU this would end the process's use of it")


def test_shuffles_and_votes():
    expected = [
        WARP + 5,
        T // 8 * 8 + 3,
        np.where(T % 16 < 2, T, T - 2),
        np.where(LANE < 29, T + 3, T),
        T ^ 5,
        T & ~8,
        ballots(T % 3 == 0),
        np.where(T < 32, 2, 1),
        np.full(64, 113),
    ]
    np.testing.assert_array_equal(rows("shuffles", 9), expected)


def test_part_of_a_warp_can_meet():
    expected = [
        np.where(T < 8, np.minimum(T + 1, 7), -1),
        np.where(T % 2, WARP + 1, 0x11111111),
        np.where(T < 50, 50, 0),
    ]
    np.testing.assert_array_equal(rows("divergence", 3), expected)


def test_the_active_threads_form_a_group():
    count, out = ga.zeros(1, "i"), ga.zeros(5 * 32, "i")
    kernel("aggregated")((5,), (96,), (count, out))
    assert (count.item(), sorted(out.tolist())) == (160, list(range(0, 480, 3)))


def test_tiles_copy_reduce_and_scan():
    values = (T[::-1] ** 2).reshape(8, 8)
    expected = [
        values,
        values.sum(1, keepdims=True).repeat(8, 1),
        values.cumsum(1) - values,
        values[:, T[:8] ^ 1],
        0x55 + 1000 * (T // 8).reshape(8, 8),
    ]
    np.testing.assert_array_equal(rows("tiles", 5, ga.array(T**2, "i")).reshape(5, 8, 8), expected)


def test_a_cooperative_grid_syncs():
    expected = np.arange(12 * 48, dtype="i")
    a = ga.array(expected)
    kernel("across_blocks", cooperative=True)((4, 3), (8, 6), (a, ga.empty_like(a), 5))
    for _ in range(5):
        expected = np.roll(expected[::-1] + np.arange(a.size), -1)
    np.testing.assert_array_equal(a.get(), expected)


def test_a_cooperative_grid_must_fit_on_the_device():
    with pytest.raises(CUDARuntimeError, match=r"(?i)cooperative"):
        kernel("across_blocks", cooperative=True)((10**6,), (256,), (None, None, 0))


def test_atomics():
    arrays = ga.zeros(6, "i"), ga.zeros(2, "I"), ga.zeros(1, "f"), ga.zeros(1)
    kernel("atomics")((50,), (47,), arrays)
    whole, counters, single, wide = (each.tolist() for each in arrays)
    assert whole[:4] + whole[5:] == [-4700, 2349, -2344, 127, 1]
    assert (counters, single, wide) == ([50, 50], [1175], [2350 * 2349 / 2])


def test_the_functions_that_the_c_library_lacks():
    x = np.linspace(-0.999, 0.999, 64)
    out = ga.zeros((13, 64))
    kernel("mathematics")((1,), (64,), (ga.array(x), out))
    expected = [
        *(special.erfinv(x), special.erfcinv(1 + x), special.erfcinv(10 ** (-300 * abs(x)))),
        *(special.erfcx(25 * x), special.ndtr(x), special.ndtri(abs(x))),
        *(special.sindg(1260 * x), special.cosdg(1260 * x), (x + 1) ** -0.5),
        *(x, abs(x), x**3, x.astype("f").clip(0, 1)),
    ]
    np.testing.assert_allclose(out.get(), expected, rtol=2e-13, atol=1e-14)


def test_intrinsics_and_vector_types():
    out = ga.zeros(15, "i")
    kernel("bits")((1,), (15,), (0x12345678, 1e20, out))
    assert out.tolist() == [
        *(13, 3, 4, 0x1E6A2C48, 0x12345678**2 >> 32, 0x78563412),
        *(2, -3, 2**31 - 1, 0x3F800000, 0x11, 12, 16, 16, 4),
    ]


@pytest.mark.parametrize(("name", "dtype"), [("reverse<double>", "d"), ("reverse<short>", "h")])
def test_each_block_has_its_own_dynamic_shared_memory(name, dtype):
    host = np.arange(300 * 100).astype(dtype).reshape(300, 100)
    data = ga.array(host)
    kernel(name)((300,), (100,), (data,), shared_mem=100 * data.itemsize)
    np.testing.assert_array_equal(data.get(), host[:, ::-1])


def test_more_shared_memory_must_be_asked_for():
    last, out, size = kernel("last_cell"), ga.zeros(1, "f"), 60 << 10
    last.max_dynamic_shared_size_bytes = 1024
    with pytest.raises(ValueError, match=r"1024 bytes .* not 61440.*max_dynamic_shared_size_bytes"):
        last((1,), (1,), (out, size // 4 - 1), shared_mem=size)
    last.max_dynamic_shared_size_bytes = size
    last.preferred_shared_memory_carveout = 100
    last((1,), (1,), (out, size // 4 - 1), shared_mem=size)
    assert out.item() == 14
    assert last.attributes["max_dynamic_shared_size_bytes"] == size
    assert (last.preferred_shared_memory_carveout, last.max_threads_per_block) == (100, 1024)
    on_a_gpu = ga.cuda.is_available()
    assert (last.num_regs > 0, kernel("tiles").shared_size_bytes) == (on_a_gpu, 256 * on_a_gpu)
    with pytest.raises(CUDARuntimeError, match="to 1073741824"):
        last.max_dynamic_shared_size_bytes = 1 << 30
    with pytest.raises(AttributeError):
        last.num_regs = 3


def test_the_cpu_finds_a_write_beyond_dynamic_shared_memory():
    only_on_the_cpu()
    with pytest.raises(CUDARuntimeError, match="raise shared_mem"):
        kernel("reverse<double>")((1,), (8,), (ga.zeros(8),), shared_mem=8)


def test_the_cpu_finds_a_grid_that_syncs_without_a_cooperative_launch():
    only_on_the_cpu()
    with pytest.raises(CUDARuntimeError, match="enable_cooperative_groups"):
        kernel("across_blocks")((2,), (4,), (ga.zeros(8, "i"), ga.zeros(8, "i"), 1))


LOOSE = r"""
extern __shared__ double pool[];
extern "C" { extern __shared__ double pool[]; }
namespace other { extern __shared__ double pool[]; }
__device__ int never_returns_a_value(double* out) {
  for (int n = 0; n < 2; ++n) out[n] = pool[n] + other::pool[n];
}
extern "C" __global__ void loose(double* out, double x) {
  extern __shared__ double first[], second[];
  first[0] = 1, second[1] = 2;
  never_returns_a_value(out);
  out[2] = umin(-1, 3) + llmax(-1, 1ll << 40) + ullmin(-1, 4);
  out[3] = cyl_bessel_i0(x), out[4] = cyl_bessel_i1(x), out[5] = cyl_bessel_i1(x / 100);
}
"""


def test_what_nvidias_compiler_lets_pass_runs():
    needs_compiler()
    out = ga.zeros(6)
    ga.RawKernel(LOOSE, "loose")((1,), (1,), (out, -50.0), shared_mem=16)
    expected = [2, 4, 2**40 + 7, special.i0(-50), special.i1(-50), special.i1(-0.5)]
    np.testing.assert_allclose(out.get(), expected, rtol=1e-13)


FAULTS = r"""
extern "C" __global__ void faulty(int which) {
  assert(which != 1 || threadIdx.x < 40);
  if (which == 2) __trap();
  if (which == 3) __syncwarp(1);
  if (which == 4 && threadIdx.x == 0) __syncwarp();
  __syncthreads();
  if (which == 6) printf("%d", which / (int)threadIdx.x);
  if (which == 5 && threadIdx.x + blockIdx.x == 0) printf("%d and %.1f\n", which, 0.5f);
}
"""


@pytest.mark.parametrize(
    ("which", "words"),
    [
        *((1, r"kernel.cu:3: assert\(which != 1"), (2, "__trap"), (3, "leaves it out")),
        *((4, "deadlock"), (6, "divided an integer by zero")),
    ],
)
@pytest.mark.parametrize("cooperative", [False, True])
def test_on_the_cpu_a_fault_fails_the_launch_and_no_more(which, words, cooperative):
    only_on_the_cpu()
    needs_compiler()
    faulty = ga.RawKernel(FAULTS, "faulty", enable_cooperative_groups=cooperative)
    with pytest.raises(CUDARuntimeError, match=words):
        faulty((3,), (64,), (which,))
    faulty((3,), (64,), (0,))


def test_printf_has_printed_by_the_next_synchronisation(capfd):
    needs_compiler()
    ga.RawKernel(FAULTS, "faulty")((3,), (64,), (5,))
    ga.cuda.Device().synchronize()
    assert capfd.readouterr().out == "5 and 0.5\n"
