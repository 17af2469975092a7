"""The functions of `numpy.linalg` that rest on an LU, Cholesky or QR factorisation."""
