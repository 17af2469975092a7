import pytest

from gpuarray import cuda
from gpuarray.cuda import runtime


def test_devices_compare_and_hash_by_number():
    assert cuda.Device() == cuda.Device(0) == cuda.Device(cuda.Device(0))
    assert cuda.Device(0) < cuda.Device(1) <= cuda.Device(1) != cuda.Device(0)
    assert cuda.Device(0) != 0
    assert len({cuda.Device(0), cuda.Device(0)}) == 1
    assert int(cuda.Device(3)) == 3


@pytest.mark.parametrize("number", [-1, 1000, 2**70])
def test_a_missing_device_is_refused_and_the_current_one_stays(number):
    with pytest.raises(runtime.CUDARuntimeError, match=f"no device {number}"), cuda.Device(number):
        pass
    assert runtime.getDevice() == 0


def test_a_device_is_its_own_context_value():
    device = cuda.Device(0)
    with device as entered, device:
        assert entered is device
    assert device.use() is device


def test_memory_info_is_free_then_total():
    free, total = runtime.memGetInfo()
    assert 0 < free <= total == cuda.Device().mem_info[1]


def test_only_a_gpu_counts_as_available():
    on_cpu = cuda.get_backend_name() == "cpu"
    assert cuda.is_available() is not on_cpu
    assert (cuda.Device().compute_capability == "00") is on_cpu
    assert runtime.getDeviceCount() >= 1
