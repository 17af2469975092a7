"""The providers of the CPU back end: NumPy and SciPy, working on the arrays' own memory."""
