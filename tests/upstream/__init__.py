"""A pytest plugin that runs NumPy's installed tests against gpuarray: see docs/numpy_tests.md."""
