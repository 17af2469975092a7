"""One array of indices, with the axis that it indexes."""

cimport cython

from gpuarray._core.element cimport size_of
from gpuarray._core.elementwise cimport copy_of
from gpuarray._core.host cimport from_host
from gpuarray._core.strided cimport address_bits

import numpy

from gpuarray._runtime.faults import failure

cdef enum:
    # Up to this many, Python's loops take less time than NumPy's calls, or than a launch.
    FEW = 64
    # Beyond this many, the device finds repeats sooner than the host.
    SORTED_ON_HOST = 2048


@cython.final
cdef class Index:
    """Integers on the host or the device, for an axis of `extent` elements `step` apart."""

    def __init__(self, values, Py_ssize_t extent, Py_ssize_t step, int axis, int mode):
        describe(self, values, extent, step, axis, mode)

    cdef int prepare(self, int code, Stream stream) except -1:
        """Checks what the host can check, and leaves `values` fit for a kernel."""
        if self.host is not None:
            self.host = checked(self, code)
            self.values = from_host(self.host, None, c"K", stream)
        elif self.extent == 0 and self.mode != SKIP:
            raise failure(code, "(any)", self.axis, 0)
        elif not is_aligned(self.values):
            self.values = copy_of(self.values, self.values.type, c"K", stream)
        return 0

    cdef bint is_distinct(self) except -1:
        if self.distinct or self.host is None or self.mode == CLIP:
            return self.distinct
        if self.host.size > min(self.extent, <Py_ssize_t>SORTED_ON_HOST):
            return False
        if self.host.size <= FEW:
            return len({i % self.extent for i in self.host.ravel().tolist()}) == self.host.size
        ordered = numpy.sort(self.host.astype(numpy.intp) % self.extent, axis=None)
        return (ordered[1:] != ordered[:-1]).all()


cdef inline void describe(
    Index index, object values, Py_ssize_t extent, Py_ssize_t step, int axis, int mode
) noexcept:
    if isinstance(values, Strided):
        index.values = <Strided>values
    else:
        index.host = values
    index.extent, index.step, index.axis, index.mode = extent, step, axis, mode


cdef Index new_index(object values, Py_ssize_t extent, Py_ssize_t step, int axis, int mode):
    cdef Index index = Index.__new__(Index)
    describe(index, values, extent, step, axis, mode)
    return index


cdef object checked(Index index, int code):
    host = index.host
    if host.dtype.kind == "u" and host.itemsize == 8:
        host = host.astype(numpy.intp)  # NumPy wraps these around too
    if index.extent != 0 and (index.mode == WRAP or index.mode == CLIP):
        return host
    lowest = -index.extent if index.mode == RAISE else 0
    if host.size > FEW and lowest <= int(host.min()) and int(host.max()) < index.extent:
        return host
    for value in host.ravel().tolist():
        if not lowest <= value < index.extent:
            raise failure(code, value, index.axis, index.extent)
    return host


cdef bint is_aligned(Strided array) noexcept:
    return address_bits(array) & (size_of(array.type) - 1) == 0
