cimport cython

from gpuarray._runtime.stream cimport Stream


cdef struct Block:
    void* chunk
    char* address


@cython.final
cdef class Ledger:
    cdef readonly size_t used, total
    cdef public size_t limit
    cdef size_t promised
    cdef int device
    cdef size_t ceiling  # what `total` could grow to when that was last measured; 0 if unknown
    # The bytes of deferred results: now, and at most since there were none. `taken` have been
    # handed out in that time.
    cdef size_t owed, most_owed, taken
    cdef void* reserve

    cdef size_t capacity(self) except? 0
    cdef bint is_tight(self, size_t request) except -1


@cython.final
cdef class Arena:
    cdef Stream stream
    cdef Ledger ledger
    cdef void* lists
    cdef dict owners
    cdef list waiting
    cdef bint orphaned
    cdef bint reserved  # for a graph, which may use any of it at any time

    cdef bint take(self, size_t size, bint carve_large, Block* block) except -1
    cdef int give_back(self, void* chunk, object other_streams) except -1
    cdef int collect(self, bint wait) except -1
    cdef int trim(self) except -1


@cython.final
cdef class Pool:
    cdef object source
    cdef dict arenas
    cdef dict ledgers
    cdef Arena recent

    cpdef Ledger ledger(self, int device)
    cdef Arena arena(self, Stream stream)
    cdef Arena graph_arena(self, Stream stream)
    cdef list arenas_on(self, int device)
    cdef Arena take(self, size_t nbytes, Stream stream, Block* block)
    cdef int refill(self, Arena arena, size_t size, Block* block) except -1
    cdef bint inherit(self, Arena arena, size_t size, Block* block) except -1
    cdef bint grow(self, Arena arena, size_t size, Block* block) except -1
