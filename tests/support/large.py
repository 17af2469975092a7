"""Arrays of billions of elements whose contents, and sums of those, are known in closed form."""

import numpy

import gpuarray as xp

SIDE = 2**16
WRAP = SIDE**2
PERIOD = 251  # A prime, so a position that is cut to 31 or 32 bits finds another value.

_WINDOW = 3000


class Sawtooth:
    """`array[i]` is `(i + phase) % PERIOD`, as uint8.

    Short copies fill it, so it does not depend on the kernels for large arrays.
    """

    def __init__(self, size, phase):
        self.size, self.phase = size, phase
        self.array = array = xp.empty(size, "u1")
        array[:PERIOD].set(self.at(numpy.arange(PERIOD)))
        done = PERIOD
        while done < size:
            count = min(done, PERIOD << 22, size - done)
            array[done : done + count] = array[:count]
            done += count

    def at(self, position):
        return ((numpy.asarray(position) + self.phase) % PERIOD).astype("u1")

    def first(self, value):
        """Where `value` first occurs."""
        return (numpy.asarray(value, "i8") - self.phase) % PERIOD

    def total(self, start, count, step=1):
        """The sum of `count` elements, `step` apart."""
        turn = numpy.arange(PERIOD)
        sums = numpy.zeros((PERIOD, PERIOD + 1), "i8")
        sums[:, 1:] = self.at(turn[:, None] + turn * step).cumsum(1, "i8")
        return count // PERIOD * sums[start % PERIOD, -1] + sums[start % PERIOD, count % PERIOD]

    def counts(self, size=None):
        """How often each value occurs among the first `size` elements."""
        return -((self.first(numpy.arange(PERIOD)) - (size or self.size)) // PERIOD)


def assert_follows(result, formula, rtol=0):
    """Compares a dense array with `formula(*coordinates)`, which NumPy computes.

    It looks at the ends, around each multiple of 2**29 elements, and between those. A window is
    contiguous, so no kernel takes part in its download.
    """
    order = "C" if result.flags.c_contiguous else "F"
    assert result.flags.forc
    flat, step = result.ravel(order), min(WRAP // 16, max(result.size // 16, 1))
    centres = {*range(0, result.size, step), *range(0, result.size, WRAP // 8), result.size}
    for centre in sorted(centres):
        start, stop = max(centre - _WINDOW, 0), min(centre + _WINDOW, result.size)
        found = flat[start:stop].get()
        expected = formula(*numpy.unravel_index(numpy.arange(start, stop), result.shape, order))
        if rtol or not (found == expected).all():
            expected = numpy.broadcast_to(expected, found.shape)
            numpy.testing.assert_allclose(found, expected, rtol, err_msg=f"from element {start}")


def is_feasible():
    """Whether there is a GPU, which visits 2**32 elements in milliseconds."""
    return xp.is_available()


def no_memory():
    """Within this block a large allocation fails, so a refusal that comes late shows."""
    pool = xp.cuda.MemoryPool()
    pool.set_limit(2**24)
    return xp.cuda.using_allocator(pool.malloc)
