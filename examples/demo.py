"""Standardise the columns of a matrix on the device, and check the result against NumPy."""

import numpy

import gpuarray as xp

host = numpy.random.default_rng(0).normal(5.0, 3.0, (4096, 256))

a = xp.asarray(host)
scores = (a - a.mean(axis=0)) / a.std(axis=0)
outliers = int((abs(scores) > 3).sum())

expected = (host - host.mean(axis=0)) / host.std(axis=0)
numpy.testing.assert_allclose(scores.get(), expected, atol=1e-12)
numpy.testing.assert_equal(outliers, (abs(expected) > 3).sum())

print(f"gpuarray {xp.__version__}, back end: {xp.cuda.get_backend_name()}")
print(f"{outliers} of {a.size} values lie beyond three standard deviations, as NumPy agrees")
