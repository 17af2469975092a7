"""Eigenvalues, singular values, and what follows from them."""
