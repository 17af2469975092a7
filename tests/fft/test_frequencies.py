"""The frequencies of bins, and shifts, against NumPy's."""

from support.arrays import assert_expression, expressions


@expressions("""
    [xp.fft.fftfreq(n) for n in (1, 2, 7, 8)]
    [xp.fft.rfftfreq(n) for n in (1, 2, 7, 8)]
    xp.fft.fftfreq(np.int64(9), 0.3), xp.fft.rfftfreq(9, np.float32(0.3))
    xp.fft.fftfreq(5, d[0]), xp.fft.rfftfreq(5, d[0])
    xp.fft.fftfreq(5, 2, device=d.device), xp.fft.rfftfreq(5, device=d.device)
    xp.fft.fftfreq(4.0)
    xp.fft.rfftfreq(4.0)
    xp.fft.fftfreq(-2)
    xp.fft.fftfreq(0)
    xp.fft.rfftfreq(4, 0)
    xp.fft.fftshift(f), xp.fft.ifftshift(f), xp.fft.fftshift(f.T)
    xp.fft.fftshift(f, -1), xp.fft.ifftshift(f, [1]), xp.fft.fftshift(f, (1, 1))
    xp.fft.fftshift([1, 2, 3]), xp.fft.ifftshift(b[:5]), xp.fft.fftshift(i[:0])
    xp.fft.fftshift(f, 2)
    np.fft.fftshift(z)
""")
def test_like_numpy(source):
    assert_expression(source)
