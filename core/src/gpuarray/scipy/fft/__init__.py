"""`scipy.fft` for device arrays."""
