"""LAPACK's drivers for linear systems."""
