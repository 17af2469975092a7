"""Pairs of a NumPy array and a device array, and the comparison of results from the two."""

import contextlib
import math
import warnings
from typing import NamedTuple

import numpy
import pytest
from hypothesis import strategies as st

import gpuarray
from gpuarray.testing import assert_same
from gpuarray.testing._against_numpy import public_type
from support.statements import evaluate

INTEGERS = ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
FLOATS = ("float16", "float32", "float64")
COMPLEXES = ("complex64", "complex128")
DTYPES = ("bool", *INTEGERS, *FLOATS, *COMPLEXES)
NUMPY = tuple(int(part) for part in numpy.__version__.split(".")[:2])
# How NumPy 2.6 starts its warnings about calls that we take in silence. The results must agree.
_WARNINGS_OF_NUMPY_ALONE = (
    "numpy.dot received arrays with a.ndim >= 2",
    "np.append converted Python numeric scalars",
    "Passing several requirements as one string",
    "N-D transforms with no axes",
)


class Pair(NamedTuple):
    """The same values under the same strides."""

    host: numpy.ndarray
    device: gpuarray.ndarray

    def __repr__(self):
        return f"Pair({self.host!r}, strides={self.host.strides})"


def sample(shape, dtype, seed=0):
    """Small values of both signs, in quarters if the dtype has fractions, so sums are exact."""
    dtype, random = numpy.dtype(dtype), numpy.random.default_rng(seed)
    low, high = {"b": (0, 2), "u": (0, 20)}.get(dtype.kind, (-19, 20))
    values = random.integers(low, high, shape)
    if dtype.kind == "c":
        values = values + 1j * random.integers(low, high, shape)
    return numpy.asarray(values if dtype.kind in "biu" else values / 4).astype(dtype)


def pair(shape, dtype="float32", seed=0):
    """A C-contiguous pair."""
    host = sample(shape, dtype, seed)
    return Pair(host, gpuarray.array(host))


def shapes(min_rank=0, max_rank=4, min_extent=0, max_extent=5):
    """Shapes, of which few are empty."""
    extents = [*range(max(min_extent, 1), max_extent + 1)] * 3 + [0] * (min_extent == 0)
    return st.lists(st.sampled_from(extents), min_size=min_rank, max_size=max_rank).map(tuple)


def _chosen(draw, choices):
    return draw(choices) if isinstance(choices, st.SearchStrategy) else choices


@st.composite
def pairs(draw, shape=None, dtype=None, *, broadcast=True, values=sample):
    """Transposed, stepped, reversed, offset and broadcast views of one buffer on each side.

    `shape` and `dtype` are values or strategies. Without `broadcast` the views can be written.
    `values(shape, dtype, seed)` fills the buffer.
    """
    shape = _chosen(draw, shapes() if shape is None else shape)
    dtype = _chosen(draw, st.sampled_from(DTYPES) if dtype is None else dtype)
    repeats = broadcast and draw(st.integers(0, 4)) == 4
    stored = [1 if repeats and draw(st.booleans()) else extent for extent in shape]
    dense = draw(st.booleans())
    steps = [1 if dense else draw(st.sampled_from([1, 1, -1, 2, -2, 3])) for _ in shape]
    margins = [0 if dense else draw(st.integers(0, 1)) for _ in shape]
    order = draw(st.permutations(range(len(shape))))
    whole = [stored[axis] * abs(steps[axis]) + margins[axis] for axis in order]
    offset = draw(st.sampled_from([0, 0, 1, 3]))
    buffer = values((offset + math.prod(whole),), dtype, draw(st.integers(0, 99)))

    def view(xp):
        a = xp.array(buffer)[offset:].reshape(whole).transpose([*map(int, numpy.argsort(order))])
        a = a[(*(slice(margin, None) for margin in margins), ...)]
        a = a[(*(slice(None, None, step) for step in steps), ...)]
        return xp.broadcast_to(a, shape) if repeats else a

    return Pair(view(numpy), view(gpuarray))


def assert_like_numpy(function, *operands, **tolerances):
    """`gpuarray.testing.assert_like_numpy`, where each `Pair` gives its own side, uncopied."""
    __tracebackhide__ = True

    def on_one_side(xp):
        side = "host" if xp is numpy else "device"
        return function(xp, *(getattr(x, side) if isinstance(x, Pair) else x for x in operands))

    return gpuarray.testing.assert_like_numpy(on_one_side, **tolerances)


@contextlib.contextmanager
def ignoring_numpys_own_warnings(xp):
    """If `xp` is NumPy, hides the warnings that we are documented not to give."""
    with warnings.catch_warnings():
        if xp is numpy:
            warnings.filterwarnings("ignore", ".* encountered in ", RuntimeWarning)
            warnings.filterwarnings("ignore", "|".join(_WARNINGS_OF_NUMPY_ALONE))
        yield


def assert_expression(source, **tolerances):
    """Python source over `xp` must give the same in NumPy and here, or raise the same.

    Its last statement is the result: an array, a tuple of them or a plain value. Each side has its
    own `f` (float32, 2 by 3), `d` (float64, 6), `i` (int32, 6), `u` (uint8), `b` (bool) and `z`
    (complex64), and none of these may change if the source raises.
    """
    __tracebackhide__ = True
    given = {
        "f": sample((2, 3), "float32", 1),
        "d": sample(6, "float64", 2),
        "i": sample(6, "int32", 3),
        "u": sample(6, "uint8", 4),
        "b": sample(6, "bool", 1),
        "z": sample(6, "complex64", 6),
    }

    def run(xp):
        arrays = {name: xp.array(values) for name, values in given.items()}
        names = {"xp": xp, "np": numpy, **arrays}
        try:
            with ignoring_numpys_own_warnings(xp):
                return evaluate(source, names)
        except Exception as error:
            for name, values in given.items():
                assert xp is numpy or (arrays[name].get() == values).all(), f"{name} was written"
            return error

    def check(ours, theirs):
        if isinstance(theirs, Exception):
            assert not isinstance(theirs, (NameError, SyntaxError, AttributeError)), theirs
            assert isinstance(ours, public_type(theirs)), f"got {ours!r}, expected {theirs!r}"
        elif isinstance(ours, Exception):
            raise ours
        elif isinstance(theirs, (tuple, list)):
            for each in zip(ours, theirs, strict=True):
                check(*each)
        elif isinstance(ours, gpuarray.ndarray) or isinstance(theirs, numpy.ndarray):
            assert_same(ours, theirs, **tolerances)
        else:
            assert (type(ours), repr(ours)) == (type(theirs), repr(theirs))

    check(run(gpuarray), run(numpy))


def expressions(text):
    """Parametrize `source` with each line. One that ends in `# 2.3` needs that NumPy or later.

    One that ends in `# before 2.6` needs an earlier one: test_kept_rules.py states our answer.
    """
    cases = []
    for line in text.strip().splitlines():
        source, _, note = line.strip().partition("  # ")
        version = note.removeprefix("before ")
        is_older = bool(version) and tuple(map(int, version.split("."))) > NUMPY
        differs = is_older if version == note else not is_older
        skip = pytest.mark.skipif(differs, reason=f"NumPy changed this in {version}")
        cases.append(pytest.param(source, marks=skip))
    return pytest.mark.parametrize("source", cases)
