"""Signatures, shapes, dtypes and errors of the univariate methods, against NumPy's."""

import inspect
import itertools
import math

import numpy
import pytest

import gpuarray as xp
from gpuarray._core.construction import stands_for_scalar
from gpuarray.random._univariate import Univariate
from support.arrays import expressions
from support.regimes import REGIMES

FLOATS = [-math.inf, -1.0, -0.0, 0.0, 5e-324, 0.5, 1.0, 1.5, 1e19, 1e308, math.inf, math.nan]
COUNTS = [-1, 0, 1, 50, 10**9, 2**63 - 1]


def outcome(call, *arguments):
    """The shape and dtype of the result, or the type of the error."""
    try:
        with numpy.errstate(all="ignore"):
            result = call(*arguments)
        result = result.get() if isinstance(result, xp.ndarray) else numpy.asarray(result)
    except (ValueError, TypeError, OverflowError) as error:
        return type(error)
    return result.shape, result.dtype


def extremes(value):
    return COUNTS if isinstance(value, int) else FLOATS


def test_the_signatures_start_as_numpys_do():
    for name in (name for name in vars(Univariate) if not name.startswith("_")):
        try:
            theirs = inspect.signature(getattr(numpy.random.default_rng(), name)).parameters
        except ValueError:
            pytest.skip("this NumPy hides its signatures")
        ours = inspect.signature(getattr(xp.random.default_rng(), name)).parameters
        found = [(p.name, p.default) for p in ours.values()]
        assert found[: len(theirs)] == [(p.name, p.default) for p in theirs.values()]


@pytest.mark.parametrize("name", REGIMES)
def test_numpy_and_we_refuse_the_same_parameters_on_either_side(name):
    ours, theirs = (getattr(module.random.default_rng(0), name) for module in (xp, numpy))
    good = REGIMES[name][0]
    for place, usual in enumerate(good):
        for value in extremes(usual):
            before, after = good[:place], good[place + 1 :]
            # With no elements NumPy only checks: some of its samplers would not return.
            expected = outcome(theirs, *before, value, *after, 0)
            if not isinstance(expected, type):
                expected = (1,), expected[1]
            for form in (value, [value], numpy.array([value]), xp.array([value]), xp.array(value)):
                assert outcome(ours, *before, form, *after, 1) == expected, (place, form)


@pytest.mark.parametrize("name", [name for name in REGIMES if name != "standard_cauchy"])
def test_no_combination_of_parameters_keeps_a_sampler_from_ending(name):
    columns = zip(*itertools.product(*map(extremes, REGIMES[name][0])), strict=True)
    arrays = [xp.array(column) for column in columns]
    drawn = getattr(xp.random.default_rng(0), name)(*arrays, (20, arrays[0].size))
    with pytest.raises((ValueError, OverflowError)):
        drawn.get()
    assert drawn.dtype.kind == "f" or drawn.min() >= 0


@pytest.mark.parametrize(
    ("name", "parameters", "value"),
    [
        *[("normal", (3, 0), 3), ("uniform", (2, 2), 2), ("exponential", (0,), 0)],
        *[("gamma", (0,), 0), ("gamma", (math.inf,), math.inf), ("gamma", (math.nan,), math.nan)],
        *[("gamma", (1e300,), 1e300), ("beta", (1e308, 1e308), 0.5), ("weibull", (0,), 0)],
        *[("vonmises", (1, math.inf), 1), ("vonmises", (1, 1e308), 1), ("wald", (2, 1e300), 2)],
        *[("vonmises", (1, math.nan), math.nan), ("noncentral_chisquare", (1, math.nan), math.nan)],
        *[("binomial", (7, 1), 7), ("binomial", (7, 0), 0), ("binomial", (0, 0.5), 0)],
        *[("poisson", (0,), 0), ("negative_binomial", (3, 1), 0), ("logseries", (0,), 1)],
        *[("geometric", (1,), 1), ("geometric", (1e-300,), 2**63 - 1), ("zipf", (math.inf,), 1)],
        *[("hypergeometric", (40, 50, 90), 40), ("hypergeometric", (0, 50, 20), 0)],
        *[("hypergeometric", (50, 0, 20), 20), ("hypergeometric", (0, 0, 0), 0)],
    ],
)
def test_a_degenerate_distribution_gives_its_one_value(name, parameters, value):
    drawn = getattr(xp.random.default_rng(0), name)(*parameters, size=500)
    numpy.testing.assert_array_equal(drawn.get(), numpy.full(500, value))


@expressions("""
    g.random(())
    g.random((2, 0, 3), "f4")
    g.random(numpy.array([2, 3]))
    g.random(-1)
    g.random(2.0)
    g.random(dtype="f2")
    g.random(out=xp.empty((2, 3), order="F"))
    g.random((2, 3), "f4", xp.empty((2, 3), "f4"))
    g.random(3, out=xp.empty(4))
    g.random(out=xp.empty(4, "f4"))
    g.random(out=xp.empty(4)[::2])
    g.random(out=xp.broadcast_to(xp.empty(4), 4))
    g.standard_normal(out=xp.empty(33, "u1")[1:].view("f8"))
    g.standard_exponential(3, "f4", "inv")
    g.standard_gamma([1, 2], dtype="f4")
    g.standard_gamma([1, 2], out=xp.empty((3, 2)))
    g.standard_gamma([1, 2], out=xp.empty(3))
    g.standard_gamma(1, out=xp.empty((2, 2), order="F"))
    g.standard_gamma(1, dtype=int)
    g.normal(xp.zeros((3, 1), "i1"), [1, 2])
    g.normal(xp.zeros(3, "f2"), 1, (2, 3))
    g.normal([xp.zeros(3), xp.ones(3)])
    g.normal(xp.zeros((2, 3)), 1, 3)
    g.normal(xp.zeros(2), xp.ones(3))
    g.normal(xp.zeros(0))
    g.normal(numpy.float32(1), True)
    g.normal(xp.zeros(2, complex))
    g.normal(1j)
    g.normal(None)
    g.binomial(xp.ones(2), 0.5)
    g.binomial(xp.ones(2, "u4"), [[0.5], [0.1]])
    g.binomial(10.0, 0.5, 2)
    g.binomial(2**63, 0.5)
    g.binomial(xp.ones(3).sum(), 0.5)
    g.hypergeometric(xp.ones(3, "u1").sum(), 2, 1)
    g.negative_binomial(xp.array([2**62]), 0.1)
    g.hypergeometric(xp.array([3, 4]), [1, 1], 5)
    g.triangular(1, 0, xp.array([2, 3]))
    g.triangular([1], [1], [1])
    g.uniform(-1e308, 1e308)
    g.integers(5)
    g.integers(0)
    g.integers(0, endpoint=True)
    g.integers(3, 3, 0)
    g.integers(1.5, 4.5, 3)
    g.integers(math.nan)
    g.integers(3, dtype=float)
    g.integers(3, dtype=bool)
    g.integers(-1, 3, dtype="u1")
    g.integers(256, size=2, dtype="u1")
    g.integers(256, dtype="u1", endpoint=True)
    g.integers([0, 1], [[2**64], [2]], dtype="u8")
    g.integers([0], [2**64 + 1], dtype="u8")
    g.integers(xp.array([0]), [2**64], dtype="u8")
    g.integers(xp.array([2**63], "u8"), 2**64, dtype="u8")
    g.integers(xp.array([-1]), xp.array([2**63], "u8"))
    g.integers(xp.array([2**63 - 1]), 2**63)
    g.integers(xp.array([0, 5]), 5)
    g.integers(xp.array([0, 5]), 5, endpoint=True)
    g.integers([0, 5], 5)
    g.integers(xp.array([300]), dtype="u1")
    g.integers(xp.array([-1], "i1"), 4, dtype="u8")
    g.integers(xp.array([1.5]), xp.array([4.5], "f4"))
    g.integers(xp.array([math.nan]))
    g.integers(xp.array([False, True]), 2, dtype=bool)
    g.integers([0, 1], 5, 3)
""")
def test_a_call_gives_numpys_shape_and_dtype_or_its_error(source):
    ours, theirs = (
        outcome(eval, source, {**globals(), "xp": module, "g": module.random.default_rng(0)})
        for module in (xp, numpy)
    )
    assert ours == theirs


def test_one_value_stands_for_a_scalar_unless_a_size_is_given():
    rng = xp.random.default_rng(0)
    for draw in (rng.random, rng.normal, rng.poisson, rng.bit_generator.random_raw):
        assert stands_for_scalar(draw())
        assert not stands_for_scalar(draw(size=()))
    assert stands_for_scalar(rng.integers(xp.array(3)))


def test_parameters_of_any_layout_reach_their_own_elements():
    rng, host = xp.random.default_rng(0), numpy.arange(60).reshape(3, 4, 5)
    for view in (lambda a: a.T, lambda a: a[::-1, :, ::2], lambda a: a[:, :1].astype("i2")):
        expected, given = view(host), view(xp.array(host))
        numpy.testing.assert_array_equal(rng.normal(given, 0).get(), expected)
        numpy.testing.assert_array_equal(rng.binomial(given, 1).get(), expected)
        numpy.testing.assert_array_equal(rng.integers(given, given + 1).get(), expected)


@pytest.mark.parametrize("dtype", ["u1", "f2", "f8"])
def test_a_sum_of_any_real_dtype_is_a_count(dtype):
    rng, total = xp.random.default_rng(0), xp.full(3, 2.5).astype(dtype).sum()
    assert rng.binomial(total, 1) == rng.multinomial(total, [1])[0] == int(total)


def test_out_is_returned_and_may_overlap_the_parameter():
    shapes = xp.arange(1.0, 3001.0)
    expected = xp.random.default_rng(0).standard_gamma(shapes[::-1]).get()
    assert xp.random.default_rng(0).standard_gamma(shapes[::-1], out=shapes) is shapes
    numpy.testing.assert_array_equal(shapes.get(), expected)


def test_cupys_dtype_gives_float32():
    rng = xp.random.default_rng(0)
    for drawn in (rng.uniform(0.25, 0.5, 99, "f4"), rng.beta(900, 1500, 99, dtype="f4")):
        assert drawn.dtype == "f4"
        assert 0.25 <= drawn.min() < drawn.max() <= 0.5
    widest = rng.uniform(-3e38, 3e38, 99, "f4")
    assert -3e38 <= widest.min() < 0 < widest.max() <= 3e38


def test_a_bad_device_parameter_raises_at_the_next_wait_and_spoils_only_its_element():
    drawn = xp.random.default_rng(0).normal(5, xp.array([0, -1, 0]))
    with pytest.raises(ValueError, match="scale must be non-negative"):
        drawn.get()
    numpy.testing.assert_array_equal(drawn.get(), [5, math.nan, 5])


@expressions("""
    g.normal(0, [1, -2.5])
    g.uniform(3, -2.5)
    g.integers(7, -2.5 * 10)
    g.standard_exponential(method=-2.5)
    g.bytes(-25)
""")
def test_a_refused_call_names_the_value_and_leaves_the_state(source):
    g = xp.random.default_rng(0)
    before = g.bit_generator.state
    with pytest.raises(ValueError, match=r"-2\.?5"):
        eval(source, {"g": g})
    assert g.bit_generator.state == before
