"""Arrays whose elements, offsets and strides do not fit in 32 bits."""

import numpy as np
import pytest

import gpuarray as xp
from support.tiers import jit_mode

pytestmark = pytest.mark.large

SIZE = 2**32 + 2**16


@pytest.fixture(params=["off", "blocking"])
def large(request):
    """Ones, but for a 7 near the end."""
    if xp.cuda.Device().mem_info[0] < 1.5 * SIZE:
        pytest.skip("needs 6 GB of free memory")
    with jit_mode(request.param):
        array = xp.ones(SIZE, "i1")
        array[-3] = 7
        yield array
    del array
    xp.get_default_memory_pool().free_all_blocks()


@pytest.fixture
def roomy_gpu():
    if not xp.is_available() or xp.cuda.Device().mem_info[1] < 8 * SIZE:
        pytest.skip("needs a GPU with 32 GB; on the CPU it takes minutes")


def test_views_reach_past_four_gigabytes(large):
    assert large[-4:].tolist() == [1, 7, 1, 1]
    ends = large[2**16 - 3 :: 2**31]
    assert (ends * 2).tolist() == [2, 2, 14]
    assert ends[::-1].cumsum().tolist() == [7, 8, 9]
    assert (int(ends.sum()), int(ends.argmax())) == (9, 2)
    corners = large.reshape(2, -1)[:, -40:]
    corners += 1
    assert corners.sum(axis=0).tolist() == [4] * 37 + [10, 4, 4]
    assert large[SIZE // 2 - 41 : SIZE // 2 - 39].tolist() == [1, 2]


def test_reductions_scans_and_maps_cover_every_element(roomy_gpu, large):
    assert (int(large.sum()), int(large.argmax())) == (SIZE + 6, SIZE - 3)
    assert float(large.mean()) == (SIZE + 6) / SIZE
    assert large.reshape(-1, 4).sum(axis=0).tolist() == [SIZE // 4 + 6 * (i == 1) for i in range(4)]
    assert large.reshape(2, -1).max(axis=0)[-4:].tolist() == [1, 7, 1, 1]

    expected = np.array([SIZE - 3, SIZE + 4, SIZE + 5, SIZE + 6]).astype("i1")
    np.testing.assert_array_equal(large.cumsum(dtype="i1")[-4:].get(), expected)
    columns = large.reshape(-1, 64).cumsum(axis=0, dtype="i1")
    assert columns[-1, -4:].tolist() == [0, 6, 0, 0]
    assert int(columns[-2, 0]) == -1
    del columns

    large += 1
    large[1:] -= 3  # not aligned, so element by element
    assert large[:2].tolist() + large[-4:].tolist() == [2, -1, -1, 5, -1, -1]
    assert int(xp.count_nonzero(large == -1)) == SIZE - 2
    turned = large.reshape(2**16, -1).T.copy()
    assert (int(turned[-3, -1]), int(turned.sum())) == (5, 9 - SIZE)
