"""`numpy.fft` for device arrays."""
