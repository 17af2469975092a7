import re

import pytest

import gpuarray as xp
from gpuarray._core.deferred_checks import normalize_indices, raise_later_if
from gpuarray._core.index_arrays import Mode
from gpuarray._core.indexing import element_positions
from gpuarray._runtime.faults import index_code


def raised_once(kind, message):
    with pytest.raises(kind, match=message) as caught:
        xp.cuda.Device().synchronize()
    xp.cuda.Device().synchronize()
    return caught.value


@pytest.mark.parametrize("bad", [4, -5, 2**62, -(2**63)])
def test_a_read_out_of_range_gives_zero(bad):
    result = xp.ones((2, 4))[:, xp.array([-4, bad, 3])]
    raised_once(
        IndexError, rf"index {bad} is out of bounds for axis 1 with size 4, in a\[index\]\n"
    )
    assert result.tolist() == [[1, 0, 1]] * 2


@pytest.mark.parametrize("value", [7, [7, 8, 7]])
def test_a_write_out_of_range_is_skipped(value):
    whole = xp.zeros(6, int)
    whole[1:4][xp.array([0, 3, 2])] = value
    raised_once(IndexError, r"index 3 .* axis 0 with size 3, in a\[index\] = value")
    assert whole.tolist() == [0, 7, 0, 7, 0, 0]


def test_the_first_fault_wins():
    a = xp.ones(3)
    a.take(xp.array([5]))
    a[:2][xp.array([9])]
    raised_once(IndexError, "index 5 .* size 3, in take")


@pytest.mark.kernels
def test_the_details_of_many_faults_belong_together():
    rows = xp.arange(5000) + 100
    xp.ones((2, 3))[rows, -rows]
    error = raised_once(IndexError, "out of bounds")
    index, axis, size = map(int, re.findall(r"-?\d+", str(error)))
    assert (index > 0, axis, size) in [(True, 0, 2), (False, 1, 3)]
    assert 100 <= abs(index) < 5100


@pytest.mark.parametrize(
    ("call", "kind", "expected"),
    [
        (lambda i: xp.ones(3)[i[1]], IndexError, 0),
        (lambda i: xp.ones((3, 0))[i], IndexError, [[], []]),
        (lambda i: xp.ones((2, 2, 2))[i, 0 * i, 0 * i], IndexError, [1, 0]),
        (lambda i: xp.ones((2, 2)).T.take(i), IndexError, [1, 0]),
        (lambda i: xp.take_along_axis(xp.ones(3), i, 0), IndexError, [1, 0]),
        (lambda i: element_positions(xp.ones((2, 3)), (i, 1)), IndexError, [4, -1]),
        (lambda i: xp.choose(i, [5, 6]), ValueError, [6, 0]),
        (lambda i: xp.ravel_multi_index((i, 1), (2, 3)), ValueError, [4, -1]),
        (lambda i: xp.unravel_index(i, (2, 3))[1], ValueError, [1, 0]),
    ],
)
def test_no_call_waits_to_check_its_indices(call, kind, expected):
    result = call(xp.array([1, 9]))
    raised_once(kind, " 9 ")
    assert result.tolist() == expected


def test_masked_assignment_of_one_value_does_not_wait():
    a = xp.ones((2, 3))
    a[xp.array([9])]  # any wait would raise this
    a[a > 0] = 2
    a[:, a[0] > 0] = a[0, 0] + 1
    a[xp.array([True, False])] = [4, 5, 6]
    a[a[:, 0].argmin(), 0] = 0
    raised_once(IndexError, "index 9")
    assert a.tolist() == [[4, 5, 6], [0, 3, 3]]


def test_any_condition_can_be_raised_later():
    a = xp.arange(3000).reshape(3, -1).T
    raise_later_if(a < 0, ZeroDivisionError, "negative")
    xp.cuda.Device().synchronize()
    raise_later_if(a == 2999, ZeroDivisionError, "too large")
    raised_once(ZeroDivisionError, "too large")


@pytest.mark.parametrize(
    ("mode", "expected"), [(Mode.WRAP, [2, 1, 0, 2]), (Mode.CLIP, [0, 1, 2, 0])]
)
def test_indices_are_normalized(mode, expected):
    indices = xp.array([-1, 1, 3, -7], "int8")
    assert normalize_indices(indices, 3, index_code("test"), mode).tolist() == expected
