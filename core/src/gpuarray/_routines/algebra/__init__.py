"""Products and factors of matrices, which `gpuarray` and its submodules share."""
