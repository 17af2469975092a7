"""NumPy on the GPU."""
