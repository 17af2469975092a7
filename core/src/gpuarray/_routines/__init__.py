"""NumPy's functions, written on the array core."""
