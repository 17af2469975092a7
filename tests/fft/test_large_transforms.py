"""Transforms of more than 2**32 elements."""

import numpy
import pytest

import gpuarray
from support.arrays import pair
from support.fourier import assert_close

pytestmark = pytest.mark.large

SHAPE = (2**22 + 8, 1024)


@pytest.fixture(autouse=True)
def _roomy_gpu():
    pool = gpuarray.get_default_memory_pool()
    pool.free_all_blocks()
    if not gpuarray.is_available() or gpuarray.cuda.Device().mem_info[0] < 13 * 2**32:
        pytest.skip("needs a GPU with 56 GB free")
    yield
    pool.free_all_blocks()


def test_a_complex_batch_in_place():
    a, ends = gpuarray.zeros(SHAPE, "complex64"), pair((2, 1024), "complex64")
    a[:: SHAPE[0] - 1] = ends.device
    gpuarray.fft.ifft(a, out=a)
    assert_close(a[:: SHAPE[0] - 1], numpy.fft.ifft(ends.host))
    assert not a[1:-1:1001].any()


def test_a_real_batch():
    a, ends = gpuarray.zeros(SHAPE, "float32"), pair((2, 1024), "float32")
    a[:: SHAPE[0] - 1] = ends.device
    spectrum = gpuarray.fft.rfft(a)
    assert_close(spectrum[:: SHAPE[0] - 1], numpy.fft.rfft(ends.host))
