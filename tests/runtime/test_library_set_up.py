"""What a library queues on the null stream while it sets up, on a GPU or the lagging back end."""

import collections

import numpy
import pytest

from gpuarray import cuda
from gpuarray._providers.vendor import fft
from support.device_bytes import delay, filled

SIZE = 4096


@pytest.mark.parametrize("non_blocking", [False, True])
def test_a_new_fft_plan_has_its_tables_before_any_stream_can_run_it(
    monkeypatch, pool, non_blocking
):
    tables, seen = filled(pool, 0, SIZE), numpy.zeros(SIZE, "u1")
    cuda.Device().synchronize()
    # As the library's own memory is, this is unknown to the pool's ordering of streams.
    uploaded, read = (
        cuda.MemoryPointer(cuda.UnownedMemory(tables.ptr, SIZE, tables), 0) for _ in range(2)
    )

    def make_plan(*arguments):
        delay(cuda.Stream.null)
        uploaded.memset_async(7, SIZE, cuda.Stream.null)
        return 0

    monkeypatch.setattr(fft, "_CREATE", lambda: 1)
    monkeypatch.setattr(fft, "_SET_AUTO_ALLOCATION", lambda *arguments: None)
    monkeypatch.setattr(fft, "_MAKE_PLAN", make_plan)
    monkeypatch.setattr(fft, "_EXECUTE", {"R2C": collections.defaultdict(object)})
    with cuda.Stream(non_blocking=non_blocking):
        fft.create("R2C", numpy.dtype("D"), (81,), 64, False)
    with cuda.Stream(non_blocking=True) as overtaking:
        read.copy_to_host_async(seen.ctypes.data, SIZE, overtaking)
        overtaking.synchronize()
    assert (seen == 7).all()
