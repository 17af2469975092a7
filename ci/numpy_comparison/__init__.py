"""Compares gpuarray's names and parameters with NumPy's, for docs/numpy_comparison.md."""
