from gpuarray._runtime.pool cimport Arena
from gpuarray._runtime.stream cimport Stream, Ticket


cdef class Storage:
    cdef readonly size_t nbytes  # PY_SSIZE_T_MAX for adopted memory of unknown size
    cdef readonly int device_id
    cdef bint exported

    cdef char* start
    cdef Stream home  # the stream that it was allocated on
    cdef bint written_at_home
    cdef Ticket born  # the last ticket of `home` before the allocation
    cdef dict visitors  # every other stream that used it -> whether it wrote; None if none
    cdef Arena arena
    cdef void* chunk

    # The one way to get the address. NULL for zero bytes.
    cdef char* acquire(self, Stream stream, bint write) except? NULL

    # Only for overlap and alignment tests.
    cdef size_t address(self) noexcept

    # A MemoryPointer that keeps the storage alive.
    cdef object export(self, Py_ssize_t offset)

    cdef int visit(self, Stream stream, bint write) except -1
    cdef list writers(self)


cdef Storage allocate(size_t nbytes, Stream stream)

# (Storage, byte offset, bytes available from there or -1 if unknown)
cpdef tuple adopt(object memory_pointer)
