"""The incomplete gamma and beta functions, the distributions built on them, and the inverses."""

import numpy
import pytest
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

from support.special_values import assert_like_scipy, grid, ours, scipys, with_current_scipy

SHAPES = (0.2, 1, 2.5, 9, 20, 150, 4000)
POINTS = (1e-5, 0.4, 1, 3, 17, 140, 4100)
UNITS = (1e-6, 0.05, 0.4, 0.5, 0.97)
COUNTS = (0, 1, 7.5, 130)
TRIALS = (131, 300)
RATES = (0.3, 2)

ARGUMENTS = {
    name: axes
    for names, axes in {
        "gammainc gammaincc chdtr chdtrc": (SHAPES, POINTS),
        "gammaincinv gammainccinv chdtri stdtrit": (SHAPES, UNITS),
        "betainc betaincc betaincinv betainccinv fdtri": (SHAPES, SHAPES, UNITS),
        "bdtr bdtrc bdtri nbdtr nbdtrc nbdtri": (COUNTS, TRIALS, UNITS),
        "btdtria": (UNITS, SHAPES, UNITS[1:]),
        "btdtrib": (SHAPES, UNITS, UNITS[1:]),
        "fdtr fdtrc": (SHAPES, SHAPES, POINTS),
        "gdtr gdtrc": (RATES, SHAPES, POINTS),
        "gdtria": (UNITS, SHAPES, POINTS),
        "gdtrib": (RATES, UNITS, POINTS),
        "gdtrix": (RATES, SHAPES, UNITS),
        "chdtriv pdtrik": (UNITS, POINTS),
        "pdtr pdtrc": (COUNTS, POINTS),
        "pdtri": (COUNTS, UNITS),
        "stdtr": (SHAPES, (-1e6, -30, -1, -1e-3, 0, 2)),
        "stdtridf": ((1e-3, 0.1, 0.3), (-40, -4)),
        "kolmogorov": (numpy.linspace(0.01, 6, 60),),
        "kolmogi": ((1e-30, *UNITS, 1 - 1e-6),),
    }.items()
    for name in names.split()
}
# SciPy has placeholders, or values for arguments out of range, at the edges of these.
OTHER_EDGES = {"nbdtri", "btdtria", "btdtrib", "stdtrit", "stdtridf"}
thorough = pytest.mark.thorough


@pytest.mark.parametrize("name", ARGUMENTS)
def test_float64(name):
    assert_like_scipy(name, *grid(*ARGUMENTS[name]), rtol=1e-7, atol=1e-250)


@thorough
@with_current_scipy
@pytest.mark.parametrize("name", ARGUMENTS)
def test_float32_is_float64_rounded(name):
    arguments = grid(*ARGUMENTS[name], dtype="float32")
    found = ours(name, *arguments)
    assert found.dtype == scipys(name, *arguments).dtype
    assert_array_equal(found, ours(name, *(a.astype("float64") for a in arguments)).astype("f"))


@thorough
@pytest.mark.parametrize(
    ("name", "arguments"), [("bdtr", (2.0, 9, 0.3)), ("nbdtr", (2, 9, 0.3)), ("pdtri", (2, 0.3))]
)
def test_counts_may_be_integers(name, arguments):
    assert_like_scipy(name, *arguments)


@with_current_scipy
@pytest.mark.parametrize("name", [name for name in ARGUMENTS if name not in OTHER_EDGES])
def test_the_ends_of_the_domain_are_scipys(name):
    inverse = "inv" in name or "dtri" in name
    edges = (-1, 0, 0.3, 1, 2.5) if inverse else (-inf, -1, 0, 0.3, 1, 2.5, inf)
    arguments = grid(*[edges] * len(ARGUMENTS[name]))
    assert_like_scipy(name, *arguments, rtol=1e-9)


@pytest.mark.parametrize("name", ARGUMENTS)
def test_nan_in_any_argument_gives_nan(name):
    arguments = numpy.array([axis[1] for axis in ARGUMENTS[name]], "float64")
    rows = numpy.where(numpy.eye(len(arguments)), nan, arguments)
    assert numpy.isnan(ours(name, *rows.T)).all()


@pytest.mark.parametrize("name", ["gammainc", "betainc", "fdtr"])
def test_the_tails_of_any_positive_parameters_sum_to_one(name):
    sizes = (1e-310, 1e-100, 1e-9, 0.9, 12, 1e3, 1e17, 1e100, 1.7e308)
    last = (1e-300, 1e-17, 0.5, 1 - 1e-16) if name == "betainc" else sizes
    arguments = grid(*[sizes] * (len(ARGUMENTS[name]) - 1), last)
    lower, upper = ours(name, *arguments), ours(f"{name}c", *arguments)
    assert (lower >= 0).all()
    assert (upper >= 0).all()
    assert_allclose(lower + upper, 1, 1e-15)


def test_huge_parameters_give_the_normal_distribution():
    z, a = numpy.array([-30.0, -5, -1, 0, 2]), 2.0**80
    expected = scipys("ndtr", z)
    assert_allclose(ours("gammainc", a, a + z * 2.0**40), expected, 1e-7)
    assert_allclose(ours("betainc", a / 2, a / 2, 0.5 + z * 2.0**-41), expected, 1e-12)
    assert_allclose(ours("stdtr", a, z), expected, 1e-12)


def test_a_small_tail_next_to_a_tiny_parameter_keeps_its_digits():
    x = numpy.array([1e-9, 0.3, 0.9])
    assert_allclose(ours("gammaincc", 1e-30, x), 1e-30 * scipys("exp1", x), 1e-14)
    assert_allclose(ours("betaincc", 1e-30, 1.0, x), -1e-30 * numpy.log(x), 1e-14)


@pytest.mark.parametrize("name", ["gammainc", "gammaincc", "betainc", "betaincc"])
def test_an_inverse_lies_between_the_points_on_either_side(name):
    shapes = [(0.01, 0.7, 30, 1e5, 1e12)] * (len(ARGUMENTS[name]) - 1)
    *parameters, p = grid(*shapes, (1e-300, 1e-40, 1e-3, 0.5, 0.9))
    x = ours(f"{name}inv", *parameters, p)
    end = 1 if len(parameters) == 2 else inf
    sides = (x * (1 - 1e-13), numpy.minimum(x * (1 + 1e-13) + 1e-320, end))
    least, most = numpy.sort([ours(name, *parameters, side) for side in sides], axis=0)
    inside = (x > 1e-300) & (x < end)
    assert inside.mean() > 0.5
    assert (least[inside] <= p[inside] * (1 + 1e-14)).all()
    assert (most[inside] >= p[inside] * (1 - 1e-14)).all()


def test_students_tail_outlasts_the_square_of_t():
    assert_allclose(ours("stdtr", 1.0, -1e200), 1e-200 / numpy.pi, 1e-15)
    assert_allclose(ours("stdtrit", 1.0, 1e-200 / numpy.pi), -1e200, 1e-15)


def test_a_student_distribution_with_next_to_no_freedom_is_flat():
    assert_array_equal(ours("stdtr", 1e-310, [-inf, -1e200, 1e200]), [0, 0.5, 0.5])


def test_the_ends_of_fdtri_outlast_the_ratio_of_its_degrees_of_freedom():
    assert_array_equal(ours("fdtri", [1e-300, 1e200], [1e12, 1e-200], [0.0, 1]), [0, inf])


def test_betaincc_outlasts_the_ratio_of_its_parameters():
    # For a tiny a and a huge b, it is a exp1(b x).
    assert_allclose(ours("betaincc", 1e-200, 1e200, 5e-201), 1e-200 * scipys("exp1", 0.5), 1e-14)


def test_students_quantile_at_the_ends_and_the_middle():
    assert_array_equal(ours("stdtrit", 3.0, [0, 0.5, 1, 1.5]), [-inf, 0, inf, nan])


def test_degrees_of_freedom_that_do_not_exist_are_nan():
    assert numpy.isnan(ours("stdtridf", [0.3, 0.3, 0.99, 0], [1.0, 0, 1, -1])).all()


def test_a_parameter_runs_to_its_limit_at_a_certain_probability():
    assert_array_equal(ours("btdtria", [0, 1, 0.5], 2.0, [0.5, 0.5, 1.5]), [inf, 0, nan])
    assert_array_equal(ours("btdtrib", 2.0, [0, 1, 0.5], [0.5, 0.5, 0]), [0, inf, nan])
