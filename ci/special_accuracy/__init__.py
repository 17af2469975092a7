"""Measures `gpuarray.scipy.special` against mpmath, and writes docs/special_accuracy.md."""
