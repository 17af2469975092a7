from collections import namedtuple

import numpy
import pytest

import gpuarray
from gpuarray.testing import assert_like_numpy, assert_same

HOST = numpy.arange(24.0).reshape(4, 6)


@pytest.mark.parametrize(
    ("actual", "desired", "message"),
    [
        (lambda a: a.astype("float32"), HOST, "dtype float32"),
        (lambda a: a[None], HOST, "shape"),
        (lambda a: a.copy("F"), HOST, "strides"),
        (lambda a: a + 1e-9, HOST, "not equal"),
        (lambda a: a[0, :1] * -1, HOST[0, :1], "signs of the zeros"),
        (lambda a: a * numpy.nan, HOST, "nan location"),
        (lambda a: a.get(), HOST, "numpy.ndarray, not a device array"),
        (lambda a: 0.0, HOST[0, 0], "not a device array"),
        (lambda a: [a], (HOST,), "type list"),
        (lambda a: (a, a), (HOST,), "length 2"),
        (lambda a: (a, {"x": -a}), (HOST, {"x": HOST}), r"result\[1\]\['x'\]"),
        (lambda a: {"y": a}, {"x": HOST}, "keys"),
        (lambda a: (a,), namedtuple("Result", "values")(HOST), "type tuple"),
        (lambda a: 1, True, "type"),
        (lambda a: a.shape, (4, 5), "value 6"),
    ],
)
def test_each_kind_of_difference_is_named(actual, desired, message):
    with pytest.raises(AssertionError, match=message):
        assert_same(actual(gpuarray.array(HOST)), desired)


def test_what_is_allowed_to_differ():
    a = gpuarray.array(HOST)
    assert_same(a + 1e-9, HOST, atol=1e-8)
    assert_same(a * (1 + 1e-9), HOST, rtol=1e-8)
    assert_same(a.copy("F"), HOST, strides=False)
    assert_same(a[:1], HOST[:1].copy("F"))
    assert_same(namedtuple("Ours", "x")(a), namedtuple("Theirs", "x")(HOST))
    assert_same((a[0, 1], None, "text", numpy.nan), (1.0, None, "text", -numpy.nan))
    with pytest.raises(AssertionError):
        assert_same(a + 1e-7, HOST, atol=1e-8)


def test_swapped_arguments_are_refused():
    with pytest.raises(TypeError, match="second"):
        assert_same(HOST, gpuarray.array(HOST))


@pytest.mark.parametrize(
    "view",
    [HOST, HOST.T, HOST[::-1, 1::2], numpy.broadcast_to(HOST[0], (3, 6)), HOST[1, 1, ...]],
    ids=["dense", "transposed", "stepped", "broadcast", "0-d"],
)
def test_each_side_gets_a_copy_with_the_same_layout(view):
    def described(xp, a, same, other):
        assert isinstance(a, xp.ndarray) and a is same and a is not view and other == "text"
        assert (a.strides, a.flags.writeable) == (view.strides, view.flags.writeable)
        return a

    assert_same(assert_like_numpy(described, view, view, "text"), view)


def test_arguments_are_compared_afterwards_and_the_callers_are_left_alone():
    host = numpy.zeros(3)
    assert_like_numpy(lambda xp, a: a.fill(1), host)
    assert_like_numpy(lambda xp, a: a.fill(1), gpuarray.zeros(3))
    assert not host.any()
    with pytest.raises(AssertionError, match="argument 0 after the call"):
        assert_like_numpy(lambda xp, a: a.fill(xp is numpy), host)


def test_exceptions_must_agree_in_type():
    assert assert_like_numpy(lambda xp, a: a.sum(axis=2), HOST) is None
    assert assert_like_numpy(lambda xp, a: a**-a, numpy.arange(3)) is None  # found by a kernel
    with pytest.raises(AssertionError, match="raised nothing"):
        assert_like_numpy(lambda xp: 1 / (xp is gpuarray))
    with pytest.raises(AssertionError, match="raised KeyError"):
        assert_like_numpy(lambda xp: {numpy: []}[xp][0])
    with pytest.raises(ZeroDivisionError):
        assert_like_numpy(lambda xp: 1 / (xp is numpy))


@pytest.mark.parametrize("source", ["xp.misspelt", "misspelt"])
def test_a_mistake_in_the_test_does_not_count_as_agreement(source):
    with pytest.raises((AttributeError, NameError)):
        assert_like_numpy(lambda xp: eval(source))
