import re
from pathlib import Path

import pytest

from gpuarray import cuda
from gpuarray._runtime import faults
from support.device_bytes import delay, filled, queue_fault, read

NEGATIVE_POWER = "Integers to negative integer powers are not allowed"


def test_every_code_in_the_header_has_its_own_exception():
    header = (Path(__file__).parents[2] / "core" / "cuda" / "fault.cuh").read_text()
    codes = re.findall(r"= ([1-9]\d*)", re.search(r"enum class FaultCode.*?}", header, re.S)[0])
    messages = {str(faults.exception(int(code))) for code in codes}
    assert len(messages) == len(codes) > 0
    assert not any("unknown" in message for message in messages)


@pytest.mark.parametrize(
    "wait",
    [
        pytest.param(lambda stream, block: stream.synchronize(), id="stream"),
        pytest.param(lambda stream, block: cuda.Device().synchronize(), id="device"),
        pytest.param(lambda stream, block: stream.record().synchronize(), id="event"),
        pytest.param(lambda stream, block: read(block, 1), id="download"),
        pytest.param(lambda stream, block: block.ptr, id="export"),
    ],
)
def test_a_fault_is_raised_once_and_the_stream_stays_usable(pool, first, wait):
    block = filled(pool, 0, 8)
    delay(first)
    queue_fault(first)
    block.memset_async(1, 8, first)
    with pytest.raises(ValueError, match=NEGATIVE_POWER):
        wait(first, block)
    wait(first, block)
    cuda.Device().synchronize()
    assert (read(block, 8) == 1).all()


def test_a_fault_does_not_reach_other_streams_or_memory_that_was_only_read(pool, first, second):
    source, target = filled(pool, 1, 8), filled(pool, 0, 8)
    target.copy_from_device_async(source, 8, first)
    queue_fault(first, 2)
    second.synchronize()
    assert source.ptr and (read(source, 8) == 1).all()
    with pytest.raises(ValueError, match="All-NaN slice encountered"):
        first.synchronize()


def test_a_fault_outlives_its_stream(first):
    queue_fault(cuda.Stream(non_blocking=True))
    queue_fault(first, 2)
    with pytest.raises(ValueError, match=NEGATIVE_POWER):
        cuda.Device().synchronize()
    with pytest.raises(ValueError, match="All-NaN"):
        cuda.Device().synchronize()
    cuda.Device().synchronize()
