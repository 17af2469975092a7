"""The awkward arrays that every call is tried on.

A call's source may use these names:

    a, b   two arrays of the case's form and dtype
    m, k   a mask, and integers that are 0 or 1, in that form
    w      positive float64 weights in that form
    o      the only array that may be written. On the device it is `a` itself. NumPy gets a separate
           copy, since we promise the result of reading every input first.
    v      four ascending finite values of the dtype
    i, q   three indices, and three fractions
    n, t   the first extent of `a` (1 if it has none), and its dtype
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy

from support.arrays import sample

EVERY_KIND = "bool uint8 int32 float16 float32 float64 complex64"


class Case(NamedTuple):
    form: str
    dtype: str
    stored: tuple[int, ...]
    view: str
    """Source that makes the array from `x`, which has the shape `stored`."""
    fill: Callable | None


def _form(name, dtypes, stored, view="x", fill=None):
    return [Case(name, dtype, stored, view, fill) for dtype in dtypes.split()]


def _infinities(values):
    return numpy.where(values.real < 0, -numpy.inf, numpy.inf)


def _some_nans(values):
    return numpy.where(values.real * 4 % 3 == 0, numpy.nan, values)


CASES = [
    *_form("vector", EVERY_KIND, (7,)),
    *_form("matrix", EVERY_KIND, (3, 4)),
    *_form("cube", "int32 float32", (3, 3, 3)),
    *_form("one element", "int32 complex64", (1,)),
    # Too large to be downloaded as a few scalars.
    *_form("long vector", "int64 float64", (170,)),
    *_form("large matrix", "int32 float64", (13, 13)),
    *_form("empty", "bool int32 float32 complex64", (0,)),
    *_form("no rows", "int32 float64", (0, 3)),
    *_form("no columns", "bool float16", (3, 0)),
    *_form("0-d", "bool int32 float16 complex64", ()),
    *_form("scalar", "int32 float32", (), "x[()]"),
    *_form("all NaN", "float32 complex64", (4,), fill=lambda values: numpy.nan),
    *_form("all NaN matrix", "float16 float64", (2, 3), fill=lambda values: numpy.nan),
    *_form("some NaN", "float32", (4, 5), fill=_some_nans),
    *_form("all infinite", "float16 float64", (4,), fill=lambda values: numpy.inf),
    *_form("both infinities", "float32", (2, 3), fill=_infinities),
    *_form("reversed", "uint8 float64", (14,), "x[::-2]"),
    *_form("strided", "bool int32 float32 complex64", (7, 8), "x[1::2, ::-2]"),
    *_form("transposed", "float64", (4, 3), "x.T"),
    *_form("broadcast", "int32 float32", (4,), "xp.broadcast_to(x, (3, 4))"),
    *_form("broadcast vector", "float64", (1,), "xp.broadcast_to(x, 5)"),
    *_form("other types", "int8 uint64 complex128", (2, 3)),
    *_form("host array", "int32 float32", (3, 4), "numpy.asarray(x.tolist(), x.dtype).T"),
    *_form("host list", "int64 float64", (5,), "x.tolist()"),
    *_form("host number", "float64", (), "x.tolist()"),
]
FORMED = frozenset("abmkwo")
ARRAYS = FORMED | set("viq")


@functools.cache
def stored_values(name, case):
    """What lies in the memory under the array `name`."""
    if name in "abo":
        values = sample(case.stored, case.dtype, seed=2 if name == "b" else 1)
        if case.fill:
            values[...] = case.fill(values)
        return values
    bits = sample(case.stored, "uint8", seed=3) % 2
    return numpy.asarray(
        {
            "m": bits.astype(bool),
            "k": bits.astype("int64"),
            "w": bits + 0.5,
            "v": numpy.array([0, 1, 2, 4]).astype(case.dtype),
            "i": [-1, 0, 2],
            "q": [0, 0.3, 1],
        }[name]
    )


def make(xp, name, case):
    """A new array `name`, and the array of all the memory under it."""
    memory = xp.array(stored_values(name, case))
    return (
        eval(case.view, {"numpy": numpy, "xp": xp, "x": memory}) if name in FORMED else memory
    ), memory


@functools.cache
def plain_values(case):
    """The names that are not arrays."""
    shape = numpy.shape(make(numpy, "a", case)[0])
    return {"n": shape[0] if shape else 1, "t": case.dtype}
