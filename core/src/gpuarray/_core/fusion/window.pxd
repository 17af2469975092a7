from cpython.pythread cimport PyThread_type_lock
from libc.stdint cimport int64_t, uint64_t

from gpuarray._core.fusion.graph cimport Graph, Node
from gpuarray._runtime.pool cimport Ledger
from gpuarray._runtime.storage cimport Storage
from gpuarray._runtime.stream cimport Backlog, Stream


cdef class Window(Backlog):
    cdef Graph graph
    cdef Stream stream
    cdef tuple allocator  # of every pending node
    cdef Ledger ledger
    cdef int64_t launch_cost
    cdef uint64_t epoch  # changes whenever a node is stored
    cdef size_t largest  # result that was recorded since the graph was empty
    cdef int64_t fresh_bytes  # of the leaves that were added since orphans were last counted

    cdef int depth, waiters
    cdef unsigned long owner
    cdef PyThread_type_lock lock
    cdef bint is_locked

    cdef void enter(self) noexcept
    cdef void leave(self) noexcept
    cdef void drain(self) noexcept
    cdef int reset_lock(self) except -1

    # Gives a draft its place in the graph and, unless that is None, its storage.
    cdef void admit(self, Node* node, Storage storage) noexcept

    # Parts a pending node from its storage.
    cdef void disown(self, Node* node) noexcept

    cdef Storage allocate(self, Node* node)

    # A pending node's elements are now in the memory of `filled`, which gives that up.
    cdef int commit(self, Node* node, Storage filled) except -1

    # Whether the window may give away the memory of this storage, which is not pending.
    cdef bint can_move(self, Storage storage) noexcept


# A number that no pass over any graph has used.
cdef uint64_t new_stamp() noexcept
