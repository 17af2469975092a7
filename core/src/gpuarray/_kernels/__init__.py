"""Kernels: the tables of operations, code generation, compilation and the disk cache."""
