"""The BLAS routines of levels 1, 2 and 3, by their own names."""
