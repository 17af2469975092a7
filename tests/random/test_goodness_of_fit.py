"""Every sampler against SciPy's distribution, in each of its regimes."""

import math

import numpy
import pytest
from scipy import special, stats

import gpuarray as xp
from support.regimes import CASES

_TAIL = numpy.geomspace(1e-6, 0.01, 9)
LEVELS = numpy.concatenate([_TAIL, numpy.linspace(0.02, 0.98, 49), 1 - _TAIL[::-1]])

SCIPY = {
    "uniform": lambda low, high: stats.uniform(low, high - low),
    "exponential": lambda scale: stats.expon(0, scale),
    "normal": stats.norm,
    "lognormal": lambda mean, sigma: stats.lognorm(sigma, 0, math.exp(mean)),
    "standard_gamma": lambda a: stats.gamma(a) if a < 1e15 else stats.norm(a, math.sqrt(a)),
    "gamma": lambda shape, scale: stats.gamma(shape, 0, scale),
    "chisquare": stats.chi2,
    "beta": stats.beta,
    "f": stats.f,
    "standard_t": stats.t,
    "noncentral_chisquare": stats.ncx2,
    "noncentral_f": stats.ncf,
    "vonmises": lambda mu, k: stats.vonmises(k, mu) if k < 1e9 else stats.norm(mu, k**-0.5),
    "wald": lambda mean, scale: stats.invgauss(mean / scale, 0, scale),
    "standard_cauchy": stats.cauchy,
    "triangular": lambda a, mode, b: stats.triang((mode - a) / (b - a), a, b - a),
    "logistic": stats.logistic,
    "laplace": stats.laplace,
    "gumbel": stats.gumbel_r,
    "pareto": stats.lomax,
    "power": stats.powerlaw,
    "rayleigh": lambda scale: stats.rayleigh(0, scale),
    "weibull": stats.weibull_min,
    "binomial": stats.binom,
    "negative_binomial": stats.nbinom,
    "poisson": stats.poisson,
    "geometric": stats.geom,
    "hypergeometric": lambda good, bad, sample: stats.hypergeom(good + bad, good, sample),
    "logseries": stats.logser,
}


@pytest.fixture
def size():
    """A GPU affords enough to see an error of 0.0003 in a distribution function."""
    return 1 << (26 if xp.is_available() else 18)


@pytest.fixture
def rng(request):
    return xp.random.default_rng(list(request.node.name.encode()))


def p_value(sample, edges, cdf):
    """The lesser of Pearson's, for local errors, and Kolmogorov's, for smooth ones."""
    size, kept, reached = sample.size, [], 0
    for n, level in enumerate(cdf):  # Every bin expects at least 20.
        if min(level - reached, 1 - level) * size >= 20:
            kept.append(n)
            reached = level
    edges, cdf = numpy.asarray(edges)[kept], numpy.asarray(cdf)[kept]
    assert kept
    counts = xp.bincount(xp.searchsorted(xp.asarray(edges), sample), minlength=len(kept) + 1).get()
    pearson = stats.chisquare(counts, size * numpy.diff(cdf, prepend=0, append=1)).pvalue
    gap = abs(counts.cumsum()[:-1] / size - cdf).max()
    return min(pearson, special.kolmogorov(gap * math.sqrt(size)))


def assert_fits(sample, edges, cdf):
    __tracebackhide__ = True
    assert p_value(sample, edges, cdf) > 1e-4


def assert_follows(sample, law):
    __tracebackhide__ = True
    edges = law.ppf(LEVELS)
    assert_fits(sample, edges, law.cdf(edges))


def zipf_cdf(edges, a):
    """SciPy's sums the terms one by one. Ours stops at the largest int64."""
    beyond = special.zeta(a, 2.0**63)
    return 1 - (special.zeta(a, edges + 1) - beyond) / (special.zeta(a, 1) - beyond)


@pytest.mark.parametrize(("name", "parameters"), CASES, ids=str)
def test_a_sampler_follows_its_distribution(rng, size, name, parameters):
    sample = getattr(rng, name)(*parameters, size)
    if name == "zipf":
        edges = numpy.floor(numpy.geomspace(1, 1e12, 120))
        return assert_fits(sample, edges, zipf_cdf(edges, *parameters))
    law = SCIPY[name](*parameters)
    least, most = (-math.pi, math.pi) if name == "vonmises" else law.support()
    assert least <= sample.min() <= sample.max() <= most
    # SciPy inverts some of these by a slow search, and any edges serve.
    edges = numpy.quantile(sample[:4096].get(), LEVELS[7:-7], method="lower")
    if name not in ("vonmises", "logseries"):
        edges = law.ppf(LEVELS)
    assert_fits(sample, edges, law.cdf(edges))


def test_the_test_notices_a_scale_that_is_off_by_two_percent(rng, size):
    assert p_value(rng.normal(0, 1.02, size), stats.norm.ppf(LEVELS), LEVELS) < 1e-4


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_standard_draws_fit_in_both_precisions(rng, size, dtype):
    assert_follows(rng.random(4 * size, dtype), stats.uniform())
    assert_follows(rng.standard_normal(4 * size, dtype), stats.norm())
    assert_follows(rng.standard_exponential(4 * size, dtype), stats.expon())
    assert_follows(rng.standard_gamma(2.5, size, dtype), stats.gamma(2.5))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_normals_of_a_block_are_independent(rng, size, dtype):
    z = rng.standard_normal((size, 4), dtype)
    assert_follows(xp.arctan2(z[:, 0], z[:, 1]), stats.uniform(-math.pi, 2 * math.pi))
    assert_follows((z * z).sum(1), stats.chi2(4))
    assert_follows(z.sum(1), stats.norm(0, 2))


def test_spawned_and_jumped_streams_are_independent(rng, size):
    others = [*rng.spawn(2), xp.random.Generator(rng.bit_generator.jumped())]
    assert_follows(sum(g.standard_normal(size) for g in [rng, *others]), stats.norm(0, 2))


@pytest.mark.parametrize(("dtype", "bits"), [("uint32", 32), ("uint64", 64)])
@pytest.mark.parametrize("on_device", [False, True])
def test_integers_are_unbiased_where_a_quarter_of_the_words_is_rejected(
    rng, size, dtype, bits, on_device
):
    high = 3 << bits - 2
    sample = rng.integers(xp.array(high, dtype) if on_device else high, size=size, dtype=dtype)
    assert_follows(sample % 3, stats.randint(0, 3))
    assert_follows(sample / high, stats.uniform())


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "int64"])
def test_small_integers_are_equally_likely(rng, size, dtype):
    assert_follows(rng.integers(-20, 30, size, dtype, endpoint=True), stats.randint(-20, 31))


@pytest.mark.parametrize(
    ("name", "parameters", "mean", "variance"),
    [
        ("poisson", (9e18,), 9 * 10**18, 9e18),
        ("poisson", (1e13,), 10**13, 1e13),
        ("binomial", (2**63 - 1, 0.75), 3 * 2**61, 3 * 2.0**59),
        ("hypergeometric", (9 * 10**8, 9 * 10**8, 6 * 10**8), 3 * 10**8, 1e8),
    ],
)
def test_huge_counts_are_normal_and_of_either_parity(rng, size, name, parameters, mean, variance):
    sample = getattr(rng, name)(*parameters, size)
    assert_follows(sample - mean + rng.uniform(-0.5, 0.5, size), stats.norm(0, math.sqrt(variance)))
    assert_follows(sample % 2, stats.bernoulli(0.5))


def test_a_huge_noncentrality_gives_a_normal(rng, size):
    assert_follows(rng.noncentral_chisquare(0.5, 1e20, size), stats.norm(1e20, 2e10))


def test_noncentral_f_with_tiny_degrees_of_freedom_is_never_nan(rng):
    sample, edges = rng.noncentral_f(0.002, 0.004, 0, 50_000), numpy.array([1e-250, 1e-100, 1])
    assert not xp.isnan(sample).any()
    assert_fits(sample, edges, special.betainc(0.001, 0.002, edges / (edges + 2)))


def test_zipf_near_one_is_cut_off_at_the_largest_count(rng, size):
    edges = numpy.floor(numpy.geomspace(1, 9e18, 80))
    assert_fits(rng.zipf(1.0001, size), edges, zipf_cdf(edges, 1.0001))


def test_beta_with_tiny_shapes_is_a_coin(rng, size):
    assert_fits(rng.beta(1e-320, 3e-320, size), [0.0], [0.75])


def test_vonmises_wraps_around_the_circle(rng, size):
    sample = rng.vonmises(40.0, 2.0, size)
    assert abs(sample).max() <= math.pi
    edges = numpy.linspace(-3, 3, 41)
    assert_fits(
        (sample - 40 + math.pi) % (2 * math.pi) - math.pi, edges, stats.vonmises.cdf(edges, 2)
    )


def test_each_element_follows_its_own_parameters(rng, size):
    means = [0.5, 12.0, 400.0]
    sample = rng.poisson(xp.array(means), (size, 3))
    for column, mean in zip(sample.T, means, strict=True):
        assert_follows(column, stats.poisson(mean))
