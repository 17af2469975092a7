"""Runs the tests that SciPy installs against gpuarray.scipy; see docs/scipy_tests.md."""
