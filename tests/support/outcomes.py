"""Tests of samples whose possible outcomes can be listed."""

import numpy
from scipy import stats

import gpuarray

LEAST_P_VALUE = 1e-5


def draws(on_cpu):
    """The size of a sample. A GPU affords more."""
    return on_cpu * (32 if gpuarray.is_available() else 1)


def assert_frequencies(counts, probabilities):
    """Pearson's test, with the rare outcomes in one class. An impossible one must not occur."""
    __tracebackhide__ = True
    counts, probabilities = numpy.ravel(counts), numpy.ravel(probabilities)
    assert not counts[probabilities == 0].any()
    expected = counts.sum() * probabilities
    rare = expected < 10
    rare[numpy.where(rare, numpy.inf, expected).argmin()] = True
    counts, expected = ([*each[~rare], each[rare].sum()] for each in (counts, expected))
    assert stats.chisquare(counts, expected).pvalue > LEAST_P_VALUE


def assert_rows_follow(rows, probabilities):
    """`probabilities` maps each possible row of small whole numbers, as a tuple, to its chance."""
    __tracebackhide__ = True
    outcomes = numpy.array(list(probabilities))
    shape = outcomes.max(0) + 1
    codes = numpy.ravel_multi_index(gpuarray.asnumpy(rows).T, shape)
    table = numpy.zeros(shape)
    table[tuple(outcomes.T)] = list(probabilities.values())
    assert_frequencies(numpy.bincount(codes, minlength=table.size), table)


def assert_follows(sample, distribution):
    """Kolmogorov's test against one of SciPy's continuous distributions."""
    __tracebackhide__ = True
    values = gpuarray.asnumpy(sample)
    assert stats.kstest(values, distribution.cdf, method="asymp").pvalue > LEAST_P_VALUE
