"""One stream's graph of deferred work, with the lock and the accounts that go with it.

Note "Reentry"
--------------
Computing a node allocates, may compile, and launches. Any of those can release the GIL, so other
threads wait at the lock. The first two can also run Python code in this thread: a finalizer, a
signal handler or a user's allocator. That may raise, or use arrays. So a computation prepares
all that it needs, checks that the graph has not changed, and only then launches and commits.
Nothing is recorded from inside one.
"""

from cpython.object cimport PyObject
from cpython.pythread cimport (
    PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock, PyThread_get_thread_ident,
    PyThread_release_lock,
)
from cpython.ref cimport Py_XDECREF
from libcpp.unordered_set cimport unordered_set

from gpuarray._runtime.backend cimport launch_cost_of
from gpuarray._runtime.storage cimport allocate_from, without_memory

import os

from gpuarray._runtime.storage import default_pool

cdef enum:
    DEEPEST_REENTRY = 8  # each may have planners on the stack

cdef uint64_t stamps = 0
cdef unordered_set[size_t] windows  # the address of each
cdef object the_default_pool = default_pool


cdef uint64_t new_stamp() noexcept:
    global stamps
    stamps += 1
    return stamps


cdef class Window(Backlog):
    def __cinit__(self, Stream stream not None):
        self.stream = stream
        self.launch_cost = launch_cost_of(stream.device_id)
        self.reset_lock()
        windows.insert(<size_t><PyObject*>self)

    def __dealloc__(self):
        windows.erase(<size_t><PyObject*>self)
        if self.lock != NULL:
            PyThread_free_lock(self.lock)

    cdef int reset_lock(self) except -1:
        self.depth = self.waiters = self.is_locked = 0
        self.lock = PyThread_allocate_lock()
        if self.lock == NULL:
            raise MemoryError
        return 0

    cdef void enter(self) noexcept:
        """While no other thread wants it, the GIL is lock enough."""
        cdef unsigned long thread = PyThread_get_thread_ident()
        if self.owner != thread and self.depth or self.waiters and not self.depth:
            if not self.is_locked and not self.waiters:  # on behalf of the owner
                self.is_locked = PyThread_acquire_lock(self.lock, 1)
            self.waiters += 1
            with nogil:
                PyThread_acquire_lock(self.lock, 1)
            self.waiters -= 1
            self.is_locked = True
        self.owner = thread
        self.depth += 1

    cdef void leave(self) noexcept:
        self.depth -= 1
        if self.depth == 0 and self.is_locked:
            self.is_locked = False
            PyThread_release_lock(self.lock)
        self.drain()

    cdef void drain(self) noexcept:
        """Give up the storage that the graph has dropped. This can run any code."""
        cdef PyObject* storage
        while not self.graph.dropped.empty():
            storage = self.graph.dropped.back()
            self.graph.dropped.pop_back()
            Py_XDECREF(storage)
        if self.graph.count == 0 and self.depth == 0:
            self.fresh_bytes = self.largest = 0
            self.keeper = None
            if self.allocator is not None and self.allocator[1] is not the_default_pool:
                self.allocator = None  # so that a user's pool can go

    cdef void admit(self, Node* node, Storage storage) noexcept:
        node.window = <PyObject*>self
        self.graph.append(node)
        if storage is not None:
            node.storage, node.slot = <PyObject*>storage, &storage.node
            storage.node, storage.written_at_home = node, True
            self.ledger.owed += node.bytes
            self.ledger.most_owed = max(self.ledger.most_owed, self.ledger.owed)

    cdef void disown(self, Node* node) noexcept:
        pay(self.ledger, node)
        self.graph.disown(node)

    cdef Storage allocate(self, Node* node):
        if self.depth > DEEPEST_REENTRY:
            raise RecursionError(
                "The allocator keeps reading an array that it has yet to give memory for. "
                "Call gpuarray.evaluate on that array before the allocator can see it."
            )
        return allocate_from(self.allocator, node.bytes, self.stream)

    cdef int commit(self, Node* node, Storage filled) except -1:
        cdef Storage storage
        if node.storage == NULL:
            storage = without_memory(node.bytes, self.stream)
        else:
            storage = <Storage>node.storage
            pay(self.ledger, node)
        storage.take_over(filled)
        self.graph.mark_stored(node, <PyObject*>storage, &storage.node, storage.start)
        self.epoch += 1
        self.fresh_bytes += node.bytes
        if self.stream.capture is not None:
            storage.use(self.stream, True)
        return 0

    cdef bint can_move(self, Storage storage) noexcept:
        return (
            storage.chunk != NULL and storage.arena.ledger is self.ledger
            and self.allocator[1] is not None and not storage.arena.reserved
            and storage.home is self.stream and storage.visitors is None
        )


cdef inline void pay(Ledger ledger, Node* node) noexcept:
    ledger.owed -= node.bytes
    if ledger.owed == 0:
        ledger.most_owed = ledger.taken = 0


def _forget_other_threads():
    cdef Window window
    for address in windows:
        window = <Window><PyObject*>address
        if window.owner != <unsigned long>PyThread_get_thread_ident() or window.waiters:
            window.reset_lock()


os.register_at_fork(after_in_child=_forget_other_threads)
