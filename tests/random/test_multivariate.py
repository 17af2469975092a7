"""The draws of several variables at once, against SciPy's distributions."""

import itertools

import numpy
import pytest
from scipy import stats

import gpuarray as xp
from gpuarray.random import default_rng
from gpuarray.testing import assert_allclose, assert_array_equal
from support.outcomes import assert_follows, assert_frequencies, assert_rows_follow, draws

METHODS = ("svd", "eigh", "cholesky")
MEAN, COV = numpy.array([1, -2, 30]), numpy.array([[4, 1.5, -1], [1.5, 1, 0], [-1, 0, 9]])


def compositions(total, parts):
    return [row for row in itertools.product(range(total + 1), repeat=parts) if sum(row) == total]


def assert_counts_fit(counts, distribution):
    edges = numpy.unique(distribution.ppf(numpy.linspace(0.02, 0.98, 20)))
    found = numpy.bincount(edges.searchsorted(counts.get()), minlength=edges.size + 1)
    assert_frequencies(found, numpy.diff(distribution.cdf(edges), prepend=0, append=1))


@pytest.mark.parametrize("alpha", [[2, 0.5, 7], [0.1, 0.06, 0.08], [1e6, 1e6, 3]])
def test_dirichlet_breaks_a_stick_at_beta_fractions(alpha):
    x = default_rng(1).dirichlet(alpha, 20_000).get()
    assert_allclose(x.sum(1), 1)
    for part, rest, a, b in ((1, [0, 2], alpha[1], alpha[0] + alpha[2]), (2, [0], *alpha[::-2])):
        # Fractions within rounding of 1 would tie, so only the lower half is compared.
        fraction, law = x[:, part] / (x[:, part] + x[:, rest].sum(1)), stats.beta(a, b)
        top = min(law.cdf(0.999), 1)
        levels = numpy.minimum(law.cdf(fraction) / top * 20, 20).astype(int)
        assert_frequencies(numpy.bincount(levels, minlength=21), [top / 20] * 20 + [1 - top])


@pytest.mark.kernels
@pytest.mark.parametrize("scale", [1e-4, 1e-30, 5e-324])
def test_tiny_alphas_choose_a_corner_in_proportion(scale):
    x = default_rng(2).dirichlet(xp.array([1, 0, 2, 5]) * scale, draws(10_000))
    assert_allclose(x.sum(1), 1)
    assert not x[:, 1].any()
    assert_frequencies(xp.bincount(x.argmax(1)).get(), [1 / 8, 0, 2 / 8, 5 / 8])


@pytest.mark.parametrize("p", [[0.3, 0.7], [0.1, 0, 0.4, 0.2, 0.3], [0, 0.25, 0, 0.75, 0, 0]])
def test_multinomial_has_the_joint_distribution(p):
    exact = {row: stats.multinomial.pmf(row, 4, p) for row in compositions(4, len(p))}
    assert_rows_follow(default_rng(3).multinomial(4, p, draws(30_000)), exact)


def test_multinomial_broadcasts_trials_against_rows_of_probabilities():
    n, p = numpy.array([[0], [50], [10**12]]), numpy.array([[0.2, 0.3, 0.5], [0.9, 0.05, 0.05]])
    counts = default_rng(4).multinomial(xp.array(n), p, (draws(5000), 3, 2))
    assert (counts.sum(-1) == xp.array(n)).all()
    for i, j, k in itertools.product((1, 2), range(2), range(3)):
        assert_counts_fit(counts[:, i, j, k], stats.binom(n[i, 0], p[j, k]))


def test_one_multinomial_draw_may_have_many_categories():
    p = numpy.linspace(1, 3, 10_001) / 20_002
    assert_frequencies(default_rng(5).multinomial(10**7, p).get(), p)


@pytest.mark.parametrize("p", [[1e-18, 1], [1e-16, 1 - 1e-16], [3e-15, 0.3, 0.7]])
def test_a_rare_category_keeps_its_chance_beside_a_likely_one(p):
    counts = default_rng(5).multinomial(4 * 10**18, p, 5000)
    assert_counts_fit(counts[:, 0], stats.poisson(4e18 * p[0]))


def test_the_last_category_takes_what_is_left():
    assert default_rng(6).multinomial(7, [0, 0, 0.1]).tolist() == [0, 0, 7]


@pytest.mark.parametrize("method", ["marginals", "count"])
def test_multivariate_hypergeometric_has_the_joint_distribution(method):
    colors = [3, 0, 1, 6, 2]
    exact = {row: stats.multivariate_hypergeom.pmf(row, colors, 5) for row in compositions(5, 5)}
    found = default_rng(7).multivariate_hypergeometric(colors, 5, draws(30_000), method)
    assert_rows_follow(found, exact)


def test_a_huge_urn_gives_binomial_counts():
    colors = xp.array([1, 2, 5]) * 10**14
    counts = default_rng(8).multivariate_hypergeometric(colors, 1000, draws(20_000), "count")
    for k, share in enumerate([1 / 8, 2 / 8, 5 / 8]):
        assert_counts_fit(counts[:, k], stats.binom(1000, share))


@pytest.mark.parametrize("method", METHODS)
def test_multivariate_normal_is_normal_in_every_direction(method):
    x = default_rng(9).multivariate_normal(MEAN, COV, (100, 200), method=method).get()
    centred = x.reshape(-1, 3) - MEAN
    assert_follows((centred * numpy.linalg.solve(COV, centred.T).T).sum(1), stats.chi2(3))
    for direction in numpy.array([[1, 0, 0], [1, -2, 0], [1, 1, 1], [0, 3, -1]]):
        assert_follows(centred @ direction, stats.norm(0, (direction @ COV @ direction) ** 0.5))


@pytest.mark.parametrize("method", ["svd", "eigh"])
def test_the_values_do_not_depend_on_the_signs_of_eigenvectors(method):
    values, vectors = numpy.linalg.eigh(COV)
    normals = default_rng(10).standard_normal((5, 3)).get()
    found = default_rng(10).multivariate_normal(MEAN, COV, 5, method=method)
    assert_allclose(found, MEAN + normals @ (vectors * values**0.5) @ vectors.T, rtol=1e-10)


@pytest.mark.parametrize("method", ["svd", "eigh"])
def test_a_singular_covariance_is_valid_and_an_indefinite_one_is_not(method):
    def draw(corner, **options):
        cov = [[1, corner], [corner, 1]]
        return default_rng(11).multivariate_normal([0, 0], cov, 9, method=method, **options)

    assert_allclose(*draw(1).T, atol=1e-6)
    with pytest.warns(RuntimeWarning, match="semidefinite") as caught:
        warned = draw(1.001)
    assert caught[0].filename == __file__
    with pytest.raises(ValueError, match="semidefinite"):
        draw(1.001, check_valid="raise")
    assert_array_equal(draw(1.001, check_valid="ignore"), warned)
    assert_array_equal(draw(1.001, check_valid="raise", tol=0.01), warned)
