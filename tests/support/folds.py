"""Inputs for the tests of reductions and scans."""

import numpy
import pytest
from hypothesis import strategies as st

import gpuarray
from support.arrays import Pair, sample

numpy_may_warn = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# A shape and an axis for each way of dividing the work: short rows, long rows, few columns, many
# columns, and each of those split over blocks.
LAYOUTS = (
    ((300, 3), 1),
    ((7, 333), 1),
    ((70_001,), 0),
    ((50, 301), 0),
    ((40_001, 3), 0),
    ((700, 5, 17), 0),
)


def both(values, dtype=None):
    """These values on each side."""
    host = numpy.array(values, dtype)
    return Pair(host, gpuarray.array(host))


def factors(shape, dtype, seed=0):
    """Values whose products are exact in any order: odd integers, or units with a few twos."""
    dtype, random = numpy.dtype(dtype), numpy.random.default_rng(seed)
    if dtype.kind in "iu":
        return numpy.asarray(sample(shape, dtype, seed) | dtype.type(1))
    if dtype.kind == "b":
        values = numpy.ones(shape)
    else:
        values = numpy.array(
            random.choice([1, -1, 1j] if dtype.kind == "c" else [1.0, -1.0], shape)
        )
    if values.size:
        values.flat[random.integers(0, values.size, 5)] = 0 if dtype.kind == "b" else 2
    return values.astype(dtype)


def with_nans(values):
    """Like `values`, but a fifth of the elements are NaN if the dtype has one."""

    def fill(shape, dtype, seed=0):
        result = values(shape, dtype, seed)
        if result.dtype.kind in "fc":
            result[numpy.random.default_rng(seed + 1).random(shape) < 0.2] = numpy.nan
        return result

    return fill


def one_axis(rank):
    """None or an axis, counted from either end."""
    return st.sampled_from([None, *range(-rank, rank)])


def with_one_in_range(axis, a):
    """A drawn axis, which the pair `a` often lacks, and then one that it has."""
    return [axis] if axis is None else dict.fromkeys([axis, axis % max(a.host.ndim, 1)])


def any_axes(rank):
    """None, an axis, or a tuple of axes in any order."""
    subsets = st.tuples(st.permutations(range(rank)), st.integers(0, rank))
    return one_axis(rank) | subsets.map(lambda drawn: tuple(drawn[0][: drawn[1]]))


def misaligned(host):
    """A copy of a contiguous `host` on the device, one byte off its alignment."""
    raw = numpy.concatenate([numpy.zeros(1, "u1"), host.reshape(-1).view("u1")])
    return gpuarray.array(raw)[1:].view(host.dtype).reshape(host.shape)
