"""Kernels: the tables of operations, code generation, and the two tiers."""
