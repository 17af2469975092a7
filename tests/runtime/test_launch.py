import struct

import numpy as np
import pytest

from gpuarray import cuda
from gpuarray._runtime import backend
from gpuarray._runtime.launch import Module, launch_packed
from gpuarray._runtime.stream import fault_record, resolve_stream
from support.device_bytes import filled, in_thread, read

SOURCE = """
#include "fault.cuh"
using namespace ga;
struct Count {
  struct Params { u32* out; Fault* fault; };
  struct Shared {};
  static constexpr u32 threads = 32, min_blocks = 1;
  static constexpr bool cooperative = false;
  static GA_INLINE void run(const Params& p, Thread t, Shared&) {
    p.out[t.block() * threads + t.index()] = t.block() * threads + t.index();
    if (p.fault) p.fault->raise(FaultCode::all_nan_slice);
  }
};
GA_KERNEL(count, Count)
"""


@pytest.fixture(scope="module")
def module():
    compiler = backend.active().compiler()
    if compiler is None:
        pytest.skip("needs a run-time compiler")
    image = compiler.compile(SOURCE, backend.properties(0).target)
    return in_thread(lambda: Module.load(0, image))


@pytest.mark.parametrize("blocks", [0, 3])
def test_a_kernel_runs_on_the_blocks_it_is_given(module, pool, blocks):
    out = filled(pool, 0, 512)
    arguments = struct.pack("PP", out.ptr, 0)
    launch_packed(module.function("count"), blocks, 32, arguments, resolve_stream(None))
    expected = np.where(np.arange(128) < 32 * blocks, np.arange(128), 0)
    np.testing.assert_array_equal(read(out, 512).view(np.uint32), expected)


def test_a_kernel_can_record_a_fault(module, pool, first):
    out, queue = filled(pool, 0, 512), resolve_stream(first)
    arguments = struct.pack("PP", out.ptr, fault_record(queue))
    with pytest.raises(ValueError, match="All-NaN"):
        launch_packed(module.function("count"), 4, 32, arguments, queue)
        first.synchronize()
    first.synchronize()


def test_what_is_missing_is_named(module, tmp_path):
    with pytest.raises(cuda.runtime.CUDARuntimeError, match="find kernel 'absent'"):
        module.function("absent")
    with pytest.raises(cuda.runtime.CUDARuntimeError, match="nothing-here"):
        Module.open(0, str(tmp_path / "nothing-here"))
