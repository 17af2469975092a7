"""The functions of `numpy.linalg` that are built from products, reductions and factorisations."""
