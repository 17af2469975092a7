import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray
from support.arrays import assert_expression, assert_like_numpy, expressions

numbers = st.integers(-40, 40) | st.integers(-400, 400).map(lambda n: n / 10)
dtypes = st.sampled_from([None, None, "int8", "int64", "float16", "float32", "complex128"])


@pytest.mark.kernels
@settings(max_examples=200)
@given(numbers, numbers, st.sampled_from([1, -1, 3, 0.1, -0.3, 2.5]), dtypes)
def test_arange_gives_numpys_bits(start, stop, step, dtype):
    assert_like_numpy(lambda xp: xp.arange(start, stop, step, dtype=dtype))


@settings(max_examples=200)
@given(numbers, numbers, st.integers(0, 40), st.booleans(), dtypes)
def test_linspace_gives_numpys_bits(start, stop, num, endpoint, dtype):
    assert_like_numpy(lambda xp: xp.linspace(start, stop, num, endpoint, dtype=dtype))


@expressions("""
    xp.arange(5), xp.arange(2.5), xp.arange(-1), xp.arange(stop=3), xp.arange(5, step=2)
    xp.arange(1, 5, None)
    xp.arange(np.int8(3)), xp.arange(np.uint64(3)), xp.arange(np.float32(3)), xp.arange(True)
    xp.arange(np.float32(0), np.float32(1), np.float32(0.1))
    xp.arange(np.uint8(1), np.uint8(9), np.uint8(2)), xp.arange(b.sum()), xp.arange(d[0], 9)
    xp.arange(2**62, 2**62 + 3), xp.arange(2**63, 2**63 + 3, dtype='u8'), xp.arange(300, dtype='u1')
    xp.arange(0, 2**62, 2**60 + 1), xp.arange(5, 0, -1, dtype='u1'), xp.arange(2, dtype=bool)
    xp.arange(-0.0, 2), xp.arange(0, 1, np.inf), xp.arange(0, -1, np.inf)
    xp.arange(0, 1e-300, 1e300)
    xp.arange(0, 4 + 4j, 1 + 1j), xp.arange(70000, dtype='f2')
    xp.arange(2**24 - 2, 2**24 + 5, dtype='f4')
    xp.arange()
    xp.arange(3, dtype=bool)
    xp.arange(0, 5, 0)
    xp.arange(np.nan)
    xp.arange(np.inf)
    xp.arange(1e30)
    xp.arange(2**56)
    xp.arange(300, 305, dtype='u1')
    xp.arange(None)
    xp.linspace(0, 1), xp.linspace(0, 1, 5, retstep=True), xp.linspace(0, 1, 1, retstep=True)
    xp.linspace(np.float32(0), 1, 7), xp.linspace(np.float16(0), np.float16(1), 7)
    xp.linspace(0, 1j, 4)
    xp.linspace(d[0], d[1], 5), xp.linspace(f[0, 0], 9, 5), xp.linspace(i[0], u[0], 4, retstep=True)
    xp.linspace(d, 9, 4), xp.linspace([0, 1], [[2], [3]], 3, axis=-1), xp.linspace(f, f, 3, axis=1)
    xp.linspace([0, 1], [1, 1], 11), xp.linspace([0, 1], [0.7, 1], 7)
    xp.linspace(0, 5e-324, 5), xp.linspace(1, 1, 3), xp.linspace(0, np.inf, 3)
    xp.linspace(True, 3, 3)
    xp.linspace(np.int8(-100), np.int8(100), 3), xp.linspace(0, 2**63, 3)
    xp.linspace(0, 1, -1)
    xp.linspace(0, 1, 2.0)
    xp.linspace(0, 1, axis=1)
    xp.linspace(d, f)
""")
def test_matches_numpy(source):
    assert_expression(source)


@expressions("""
    xp.logspace(0, 3, 7), xp.logspace(0, 3, 4, False, 2), xp.logspace(0, 1, 3, dtype='f4')
    xp.logspace(0, 2, 3, base=[2, 3]), xp.logspace([0, 1], 2, 3, base=[[2], [3]], axis=-1)
    xp.logspace(f[0], 2, 3), xp.logspace(0, 2, 3, base=np.float32(2)), xp.logspace(0, 1, 0)
    xp.geomspace(1, 1000, 4), xp.geomspace(-1, -8, 4, False), xp.geomspace(1j, 8j, 4)
    xp.geomspace(2, 3, 1)
    xp.geomspace([1, 2], 16, 5, axis=1), xp.geomspace(abs(d) + 1, 9, 3), xp.geomspace(1, 2, 0)
    xp.geomspace(-1 + 0j, 1 + 0j, 5), xp.geomspace(1, 8, 4, dtype='f4'), xp.geomspace(-1, 1, 3)
    xp.geomspace(np.float32(1), np.float32(8), 4)
    xp.geomspace(0, 1)
    xp.geomspace(1, d * 0)
""")
def test_powers_match_numpy(source):
    assert_expression(source, rtol=1e-6, atol=1e-15)


@pytest.mark.parametrize("end", [numpy.inf, -numpy.inf, complex(numpy.inf, 0)])
@pytest.mark.parametrize("place", [numpy.asarray, gpuarray.asarray, lambda end: end])
def test_linspace_stays_at_equal_infinite_ends(end, place):
    values, step = gpuarray.linspace(place(end), place(end), 3, retstep=True)
    assert (values.tolist(), step) == ([end] * 3, 0)


def test_equal_infinite_ends_leave_the_other_lines_of_linspace_alone():
    values = gpuarray.linspace([numpy.inf, 0], [numpy.inf, 1], 3, axis=1)
    assert values.tolist() == [[numpy.inf] * 3, [0, 0.5, 1]]
