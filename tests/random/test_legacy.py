"""`RandomState` and the module's functions, against `Generator`, whose distributions are tested."""

import copy
import pickle
import subprocess
import sys
import threading

import numpy
import pytest

import gpuarray as xp
from gpuarray import random
from gpuarray.random import Generator, Philox, RandomState
from gpuarray.testing import assert_allclose, assert_array_equal

PARAMETERS = {
    "standard_cauchy standard_exponential standard_normal random": (),
    "chisquare exponential pareto poisson power rayleigh standard_gamma standard_t": (2.5,),
    "weibull zipf": (2.5,),
    "geometric logseries": (0.3,),
    "beta f gamma gumbel laplace logistic lognormal noncentral_chisquare normal": (1.5, 4.0),
    "uniform vonmises wald": (1.5, 4.0),
    "binomial negative_binomial": (9, 0.3),
    "hypergeometric noncentral_f triangular": (3, 4, 6),
    "dirichlet": ([1, 2],),
    "multivariate_normal": ([1, 2], [[2, 1], [1, 2]]),
}
DISTRIBUTIONS = {name: given for names, given in PARAMETERS.items() for name in names.split()}


@pytest.fixture(autouse=True)
def global_state():
    yield
    random.reset_states()


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_a_distribution_is_the_generators_and_takes_a_dtype(name):
    given = DISTRIBUTIONS[name]
    expected = getattr(Generator(Philox(1)), name)(*given, size=(3, 5))
    random.set_bit_generator(Philox(1))
    assert_array_equal(getattr(random, name)(*given, (3, 5)), expected, strict=True)
    narrow = f"{expected.dtype.kind}4"
    assert getattr(random, name)(*given, size=2, dtype=narrow).dtype == narrow
    with pytest.raises(TypeError, match="dtype"):
        getattr(random, name)(*given, dtype=complex)


@pytest.mark.parametrize(
    ("legacy", "modern"),
    [
        ("rand(2, 3)", "random((2, 3))"),
        ("rand()", "random()"),
        ("randn(4, dtype='f4')", "standard_normal(4, 'f4')"),
        ("random_sample(3, 'f4')", "random(3, 'f4')"),
        ("randint(5, size=20)", "integers(5, size=20)"),
        ("randint(-3, [1, 9], dtype='i1')", "integers(-3, [1, 9], dtype='i1')"),
        ("random_integers(3, size=20)", "integers(1, 4, 20)"),
        ("random_integers(-1, 1, 20)", "integers(-1, 2, 20)"),
        ("tomaxint(5)", "integers(2**63, size=5)"),
        ("normal(scale=3, size=4, loc=1)", "normal(1, 3, 4)"),
        ("gamma(2, size=4)", "gamma(2, 1, 4)"),
        (
            "choice([5, 6, 7], 2, False, [0.2, 0.3, 0.5])",
            "choice([5, 6, 7], 2, False, [0.2, 0.3, 0.5])",
        ),
        ("permutation(9)", "permutation(9)"),
        ("multinomial(9, [0.5, 0.5], 4)", "multinomial(9, [0.5, 0.5], 4)"),
    ],
)
def test_a_call_is_the_generators_under_another_name(legacy, modern):
    found = eval(f"rng.{legacy}", {"rng": RandomState(Philox(2))})
    assert_array_equal(found, eval(f"rng.{modern}", {"rng": Generator(Philox(2))}), strict=True)


def test_bytes_and_shuffle_are_the_generators():
    legacy, modern, a = RandomState(Philox(3)), Generator(Philox(3)), xp.arange(9)
    assert legacy.bytes(11) == modern.bytes(11)
    legacy.shuffle(a)
    assert_array_equal(a, modern.permutation(9))


def test_the_legacy_ranges_of_parameters_apply():
    assert_allclose(RandomState(4).uniform(5, 3, 9), 5 - 2 * RandomState(4).rand(9))
    assert 0 < random.hypergeometric(10**12, 10**12, 100) < 100


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("hypergeometric(1, 1, 0)", ValueError),
        ("dirichlet([0, 1])", ValueError),
        ("choice([[1]])", ValueError),
        ("normal(0, -1)", ValueError),
        ("seed(-1)", ValueError),
        ("seed([])", ValueError),
        ("seed([[1]])", ValueError),
        ("seed(1.5)", TypeError),
        ("beta(1)", TypeError),
        ("beta(1, 1, a=1)", TypeError),
        ("beta(1, 1, shape=1)", TypeError),
        ("beta(1, 1, 1, float, 1)", TypeError),
        ("set_state(5)", TypeError),
    ],
)
def test_what_numpy_refuses_is_refused(source, error):
    for library in (numpy, xp):
        with pytest.raises(error):
            eval(f"rng.{source}", {"rng": library.random.RandomState(0)})


def test_numpys_objects_are_refused():
    for legacy in (True, False):
        with pytest.raises(ValueError, match="NumPy's states"):
            random.set_state(numpy.random.RandomState(0).get_state(legacy))
    for function, value in [
        (RandomState, numpy.random.MT19937(0)),
        (random.set_bit_generator, numpy.random.MT19937(0)),
        (random.set_random_state, numpy.random.RandomState(0)),
    ]:
        with pytest.raises(TypeError):
            function(value)


@pytest.mark.parametrize("seed", [0, 2**40, [1, 2], numpy.arange(3)])
def test_a_seed_starts_again_and_differs_from_default_rngs(seed):
    random.rand(3)
    random.seed(seed)
    first = random.rand(5)
    assert_array_equal(first, RandomState(xp.array(seed)).rand(5))
    assert (first != random.default_rng(seed).random(5)).all()


def test_a_seed_gives_the_same_values_for_ever():
    assert RandomState(2024).randint(1000, size=4).tolist() == [15, 642, 883, 752]


@pytest.mark.parametrize("legacy", [True, False])
def test_a_state_goes_on_from_where_it_was_taken(legacy):
    random.set_bit_generator(Philox(5, counter=2**127 + 2**70))
    state, expected = random.get_state(legacy), random.randn(5)
    random.seed()
    random.set_state(state)
    assert isinstance(state, tuple if legacy else dict)
    assert_array_equal(random.randn(5), expected)


def test_a_state_tuple_has_the_promised_format():
    stored = ("Philox4x32-10", [1, 2, 3, 4, 5, 6], 1, 0, 0.0)
    random.set_state(stored)
    position = {"key": 2 << 32 | 1, "counter": 6 << 96 | 5 << 64 | 4 << 32 | 3}
    assert random.get_state(legacy=False)["state"] == position
    name, words, *rest = random.get_state()
    assert (name, words.tolist(), *rest) == stored
    assert words.dtype == numpy.uint32


@pytest.mark.parametrize(
    ("name", "parameter", "blocks"),
    [("normal", 1, 2), ("exponential", 1, 2), ("normal", [1], 4), ("lognormal", 1, 4)],
)
def test_float32_takes_the_promised_number_of_blocks(name, parameter, blocks):
    state = RandomState(0)
    getattr(state, name)(parameter, size=8, dtype="f4")
    assert state.get_state(legacy=False)["state"]["counter"] == blocks


def test_a_warning_names_the_callers_line():
    with pytest.warns(RuntimeWarning, match="semidefinite") as caught:
        random.multivariate_normal([0], [[-1]])
    assert caught[0].filename == __file__


def test_copies_and_pickles_go_on_alike():
    original = RandomState(6)
    original.rand(3)
    saved, twin = pickle.dumps(original), copy.deepcopy(original)
    expected = original.rand(4)
    assert_array_equal(pickle.loads(saved).rand(4), expected)
    assert_array_equal(twin.rand(4), expected)
    assert b"_legacy" not in saved
    assert pickle.loads(pickle.dumps(random.normal)) is random.normal


def test_the_global_state_can_be_replaced():
    state = RandomState(7)
    random.set_random_state(state)
    assert random.get_random_state() is state
    assert random.get_bit_generator() is random.default_rng(state).bit_generator
    assert_array_equal(random.ranf(3), RandomState(7).rand(3))


def test_threads_share_one_state_and_never_a_value():
    found, barrier = [], threading.Barrier(8)

    def work():
        barrier.wait()
        found.append((random.get_random_state(), [random.rand(4).get() for _ in range(50)]))

    threads = [threading.Thread(target=work) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    states, values = zip(*found, strict=True)
    assert len(set(states)) == 1
    assert numpy.unique(values).size == 8 * 50 * 4


def test_importing_and_seeding_touch_no_device():
    script = (
        "import os; os.environ['GPUARRAY_BACKEND'] = 'rocm'; from gpuarray import random;"
        "assert random._legacy_functions._Global.state is None; random.seed(1); random.get_state()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
