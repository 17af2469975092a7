"""Launches, shared memory, warps, atomics and groups."""

import numpy
import pytest

import gpuarray
from gpuarray import jit


def test_every_thread_knows_its_place():
    @jit.rawkernel()
    def kernel(out):
        x, y, z = jit.grid(3)
        block, whole = jit.cg.this_thread_block(), jit.cg.this_grid()
        mine = out[z, y, x]
        mine[0] = whole.thread_rank()
        mine[1] = whole.block_rank() * block.size() + block.thread_rank()
        mine[2] = jit.blockIdx.y * jit.blockDim.y + block.thread_index().y
        mine[3] = jit.gridsize(3)[2] * 1000 + whole.num_blocks() * jit.gridDim.x
        mine[4] = whole.size()

    out = gpuarray.zeros((4, 9, 8, 5), int)
    kernel((2, 3, 2), (4, 3, 2), (out,))
    ranks = numpy.arange(288).reshape(2, 3, 2, 2, 3, 4).transpose(0, 3, 1, 4, 2, 5).reshape(4, 9, 8)
    expected = numpy.broadcast_arrays(ranks, ranks, numpy.arange(9)[:, None], 4024, 288)
    numpy.testing.assert_array_equal(out.get(), numpy.stack(expected, -1))


def test_a_kernel_is_compiled_once_for_each_set_of_types():
    @jit.rawkernel()
    def scale(x, factor=2):
        """Scales."""
        for i in jit.range(jit.grid(1), x.size, jit.gridsize(1), unroll=2):
            x[i] *= factor

    with pytest.warns(UserWarning, match="first launched"):
        assert scale.cached_codes == {}
    x = gpuarray.ones(10)
    scale[2, 3](x + 0)
    scale[(2,), (3,)](x)
    stream = gpuarray.cuda.Stream()
    scale(1, 1, [x[:4]], stream=stream)
    stream.synchronize()
    assert "#pragma unroll(2)" in scale.cached_code
    scale[1, 4](x[::-3], 0.5)
    assert x.tolist() == [2, 4, 4, 2, 2, 2, 1, 2, 2, 1]
    assert len(scale.cached_codes) == 2
    assert (scale.__name__, scale.__doc__) == ("scale", "Scales.")


def test_indices_beyond_32_bits_are_exact():
    @jit.rawkernel()
    def kernel(huge, n, out):
        if jit.blockIdx.x == jit.gridDim.x - 1:
            out[0], out[1], out[2] = huge.size, huge[n, 1], jit.blockIdx.x * 2047
            for i in range(n, n + 2):
                out[3] += i

    huge, out = gpuarray.broadcast_to(gpuarray.array([5, 6]), (2**33, 2)), gpuarray.zeros(4, int)
    kernel[2**20 + 1000, 1](huge, 2**32, out)
    assert out.tolist() == [2**34, 6, (2**20 + 999) * 2047, 2**33 + 1]


def test_a_block_shares_memory():
    @jit.rawkernel()
    def kernel(x, last):
        tile = jit.shared_memory(x.dtype, (4, 8), alignment=32)
        flat = jit.shared_memory(numpy.int32, None)
        row, column = jit.threadIdx.y, jit.threadIdx.x
        tile[row, column] = x[row, column]
        flat[last - (row * 8 + column)] = row
        jit.syncthreads()
        x[row, column] = tile[-1 - row][7 - column] + flat[last - 31 + row * 8 + column]

    start = numpy.arange(32).reshape(4, 8) * (1 + 1j)
    for nbytes in (128, 60_000):
        x = gpuarray.asarray(start)
        kernel[1, (8, 4)](x, nbytes // 4 - 1, shared_mem=nbytes)
        numpy.testing.assert_array_equal(x.get(), start[::-1, ::-1] + [[3], [2], [1], [0]])
    with pytest.raises(ValueError, match="shared_mem=100000000"):
        kernel[1, (8, 4)](x, 31, shared_mem=10**8)


def test_kernels_with_the_same_code_do_not_take_each_others_shared_memory():
    def function(out, last):
        cells = jit.shared_memory(numpy.int8, None)
        cells[last] = 7
        out[0] += cells[last]

    first, second, out = jit.rawkernel()(function), jit.rawkernel()(function), gpuarray.zeros(1)
    for kernel, nbytes in [(second, 8), (first, 60_000), (second, 50_000), (first, 60_000)]:
        kernel[1, 1](out, nbytes - 1, shared_mem=nbytes)
    assert out.item() == 28


def test_lanes_exchange_values_of_any_size():
    @jit.rawkernel()
    def kernel(out, *arrays):
        lane = jit.threadIdx.x
        for n, x in enumerate(arrays):
            if lane == 3:
                chosen = x[lane]
            out[n, 0, lane] = jit.shfl_sync(0xFFFFFFFF, chosen, 3, width=32)
            out[n, 1, lane] = jit.shfl_up_sync(0xFFFFFFFF, x[lane], 2, width=8)
            out[n, 2, lane] = jit.shfl_down_sync(0xFFFFFFFF, x[lane], 1, width=32)
            out[n, 3, lane] = jit.shfl_xor_sync(0xFFFFFFFF, x[lane], 5)
            out[n, 4, lane] = jit.shfl_xor_sync(0xFFFFFFFF, lane - 9, 1) + jit.laneid()
        if lane < 4:
            jit.syncwarp(mask=0xF)

    lane, out = numpy.arange(32), gpuarray.zeros((5, 5, 32), complex)
    kernel[1, 32](out, *(gpuarray.arange(32).astype(code) for code in "beflD"))
    up, down = numpy.where(lane % 8 < 2, lane, lane - 2), numpy.minimum(lane + 1, 31)
    expected = [numpy.full(32, 3), up, down, lane ^ 5, (lane ^ 1) - 9 + lane]
    numpy.testing.assert_array_equal(out.get(), [expected] * 5)


def test_atomics_lose_no_update():
    @jit.rawkernel()
    def kernel(counters, tickets, *arrays):
        t = jit.grid(1)
        tickets[jit.atomic_add(counters, 0, 1)] = 1
        jit.atomic_inc(counters, 1, 9)
        jit.atomic_dec(counters, -1, 9)
        for x in arrays:
            jit.atomic_add(x, (0, 0), 1)
            jit.atomic_sub(x[0], 1, 1)
            jit.atomic_min(x, (0, 2), t + 3)
            jit.atomic_max(x, (0, 3), t)
            jit.atomic_exch(x, (0, 4), 7)
            jit.atomic_cas(x, (1, 0), 100, 42)
            jit.atomic_cas(x, (1, 1), 99, 42)
            if x.dtype.kind in "iu":
                jit.atomic_and(x, (1, 2), 0x3F)
                jit.atomic_or(x, (1, 3), t & 3)
                jit.atomic_xor(x, (1, 4), t == 5)

    counters, tickets = gpuarray.zeros(3, "I"), gpuarray.zeros(96, int)
    dtypes = [*"BhiIlLefd", pytest.importorskip("ml_dtypes").bfloat16]
    arrays = [gpuarray.full((2, 5), 100, dtype) for dtype in dtypes]
    kernel[3, 32](counters, tickets, *arrays)
    assert (counters.tolist(), tickets.tolist()) == ([96, 6, 4], [1] * 96)
    for x in arrays:
        bits = [36, 103, 101] if x.dtype.kind in "iu" else [100] * 3
        assert x.tolist() == [[196, 4, 3, 100, 7], [42, 100, *bits]], x.dtype


def test_a_block_copies_together():
    @jit.rawkernel()
    def kernel(x, out):
        block, t = jit.cg.this_thread_block(), jit.threadIdx.x
        staged = jit.shared_memory(numpy.int16, 96)
        jit.cg.memcpy_async(block, staged, 0, x, 8, 64, aligned_size=16)
        jit.cg.memcpy_async(block, staged, 32, x, 2, 64)
        jit.cg.memcpy_async(block, staged, 64, x, 1, 64)
        jit.cg.wait_prior(block, 2)
        out[0, t] = staged[31 - t]
        jit.cg.wait(block)
        out[1, t], out[2, t] = staged[63 - t], staged[95 - t]
        jit.cg.sync(block)

    out = gpuarray.zeros((3, 32), int)
    kernel[1, 32](gpuarray.arange(40, dtype="h"), out)
    numpy.testing.assert_array_equal(out.get(), numpy.add.outer([8, 2, 1], range(31, -1, -1)))


def test_a_grid_can_wait_for_all_its_blocks():
    @jit.rawkernel()
    def kernel(x, out):
        grid = jit.cg.this_grid()
        x[grid.thread_rank()] = grid.thread_rank()
        grid.sync()
        out[grid.thread_rank()] = x[grid.size() - 1 - grid.thread_rank()] * grid.is_valid()

    x, out = gpuarray.zeros((2, 64), int)
    kernel[2, 32](x, out)
    assert out.tolist() == list(range(63, -1, -1))


def test_slices_divide_dynamic_shared_memory():
    @jit.rawkernel()
    def kernel(out, n):
        whole, i = jit.shared_memory(numpy.int32, None), jit.threadIdx.x
        first, rest = whole[:n], whole[n:]
        last = rest[n : 2 * n]
        first[i], rest[i], last[i] = i, 10 + i, 20 + i
        jit.syncthreads()
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = first[i], whole[n + i], last[-1], len(last)

    out = gpuarray.zeros((4, 4), int)
    kernel[1, 4](out, 4, shared_mem=48)
    assert out.tolist() == [[i, 10 + i, 23, 4] for i in range(4)]
    with pytest.raises(TypeError, match="length of dynamic shared memory"):
        jit.rawkernel()(lambda: jit.shared_memory(numpy.int32, None)[-2:])[1, 1]()
