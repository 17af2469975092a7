from libc.stdint cimport uint64_t

from gpuarray._runtime.pool cimport Arena, Ledger
from gpuarray._runtime.stream cimport Stream, Ticket


cdef class Storage:
    cdef readonly size_t nbytes  # PY_SSIZE_T_MAX for adopted memory of unknown size
    cdef readonly int device_id
    cdef bint exported
    cdef bint fixed  # its address must not change. See the note "Versions" in fusion/recording.pyx.
    cdef uint64_t thread  # the one that made it
    cdef void* node  # in the graph of deferred work, if it is pending or something pending reads it

    cdef char* start  # NULL while it is pending
    cdef Stream home  # the stream that it was allocated on
    cdef bint written_at_home
    cdef Ticket born  # the last ticket of `home` before the allocation
    cdef dict visitors  # every other stream that used it -> whether it wrote; None if none
    cdef Arena arena
    cdef void* chunk
    cdef Storage parent  # the storage that it lies in, if any

    # The one way to get the address. NULL for zero bytes.
    cdef char* acquire(self, Stream stream, bint write) except? NULL

    # The bookkeeping of `acquire`, without forcing deferred work.
    cdef int use(self, Stream stream, bint write) except -1

    # Moves the memory of `other` here. This one must have none.
    cdef void take_over(self, Storage other) noexcept

    # Only for overlap and alignment tests. It is 0 for storage that is pending.
    cdef size_t address(self) noexcept

    # A MemoryPointer that keeps the storage alive.
    cdef object export(self, Py_ssize_t offset)

    cdef int visit(self, Stream stream, bint write) except -1
    cdef list writers(self)

    # Raises a fault that a stream met while writing it. Waits for those that may yet meet one.
    cdef int raise_writers_fault(self) except -1


cdef struct Deferral:
    # Computes storage that is pending and, before a write, whatever still reads it.
    int (*settle)(Storage storage, Stream stream, bint write) except -1
    # Storage that is pending is being destroyed.
    void (*abandon)(void* node) noexcept


cdef void set_deferral(Deferral deferral) noexcept

# This thread's: the user's function, and the pool that it is the `malloc` of, or None.
cdef tuple current_allocator()

# The ledger that deferred results of an allocator are counted in.
cdef Ledger ledger_of(tuple allocator, int device)

cdef Storage allocate(size_t nbytes, Stream stream)
cdef Storage allocate_from(tuple allocator, size_t nbytes, Stream stream)

# Storage that has no memory yet.
cdef Storage without_memory(size_t nbytes, Stream stream)

# (Storage, byte offset, bytes available from there or -1 if unknown)
cpdef tuple adopt(object memory_pointer)
