"""Owners of memory that comes straight from the back end."""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from cpython.object cimport PyObject
from cython.operator cimport dereference, predecrement
from libc.stdint cimport uintptr_t
from libcpp.map cimport map

from gpuarray._runtime.backend cimport check, table
from gpuarray._runtime.stream cimport Stream, Ticket, thread_state
from gpuarray._runtime.table cimport ga_backend

from gpuarray._runtime.backend import allocate_pinned

cdef enum:
    CROWD = 8  # from this many streams on, pinned memory forgets the spent ones

cdef int holds = 0
cdef list postponed = []


cdef int free_memory(const ga_backend* api, int device, uintptr_t address, bint pinned) except -1:
    if holds:
        postponed.append((device, address, pinned))
        return 0
    with nogil:
        (api.pinned_free if pinned else api.memory_free)(device, <void*>address)
    return 0


def hold_frees(bint hold):
    """Start or end a time in which frees are put off: they wait, and that would ruin a capture."""
    global holds
    holds += 1 if hold else -1
    while postponed and not holds:
        device, address, pinned = postponed.pop()
        free_memory(table(), device, address, pinned)


def frees_are_held():
    """Whether a capture is under way anywhere."""
    return holds > 0


@cython.final
cdef class DeviceAllocation:
    """Device memory. Freeing it waits for the device."""

    cdef readonly uintptr_t address
    cdef const ga_backend* api
    cdef int device

    def __cinit__(self, int device, size_t nbytes):
        cdef void* address
        cdef int status
        self.api = table()
        self.device = device
        if nbytes:
            with nogil:
                status = self.api.memory_allocate(device, nbytes, &address)
            check(status, "allocate device memory")
            self.address = <uintptr_t>address

    def __dealloc__(self):
        if self.address:
            free_memory(self.api, self.device, self.address, False)


cdef map[uintptr_t, PyObject*] pinned_by_address


cdef Ticket ticket_after(Stream stream, Ticket issued) noexcept:
    """A ticket for the work that was queued while `issued` was the last."""
    return issued + 1 if stream.issued > issued else stream.mark()


@cython.final
@cython.no_gc
cdef class PinnedAllocation:
    """Pinned host memory that knows which copies are still using it."""

    cdef readonly uintptr_t address
    cdef readonly size_t nbytes
    cdef const ga_backend* api
    cdef int device
    cdef dict copies  # stream -> the last ticket that it had issued before its last copy
    cdef int graphs  # that copy to or from it

    def __cinit__(self, size_t nbytes):
        self.api = table()
        self.device = thread_state().device_id
        self.nbytes = nbytes
        self.copies = {}
        if nbytes:
            self.address = allocate_pinned(self.device, nbytes)
            pinned_by_address[self.address] = <PyObject*>self

    def __dealloc__(self):
        cdef Stream stream
        if self.address:
            pinned_by_address.erase(self.address)
            for stream, issued in self.copies.items():
                stream.wait_for(ticket_after(stream, issued))
            free_memory(self.api, self.device, self.address, True)

    def is_idle(self):
        """Whether its copies are over. Asking marks their streams, which a copy is spared."""
        cdef Stream stream
        cdef bint idle = not self.graphs
        for stream, issued in self.copies.copy().items():
            idle &= stream.reached(ticket_after(stream, issued))
        if idle:
            self.copies.clear()
        return idle


@cython.final
@cython.no_gc
cdef class Lease:
    """Keeps pinned memory from reuse while a graph holds this."""

    cdef PinnedAllocation memory

    def __cinit__(self, PinnedAllocation memory not None):
        self.memory = memory
        memory.graphs += 1

    def __dealloc__(self):
        self.memory.graphs -= 1


cdef PinnedAllocation owner_of(uintptr_t address):
    cdef map[uintptr_t, PyObject*].iterator after = pinned_by_address.upper_bound(address)
    if after == pinned_by_address.begin():
        return None
    cdef PinnedAllocation owner = <PinnedAllocation>dereference(predecrement(after)).second
    return owner if address - owner.address < owner.nbytes else None


def is_our_pinned(uintptr_t address):
    return owner_of(address) is not None


def note_host_copy(uintptr_t address, Stream stream not None):
    """Whether `address` is in our pinned memory. That is not reused until `stream` catches up."""
    cdef PinnedAllocation owner = owner_of(address)
    cdef Stream other
    if owner is not None:
        if stream.capture is not None:
            stream.capture.kept.append(Lease(owner))
        else:
            if len(owner.copies) >= CROWD and stream not in owner.copies:
                for other in owner.copies.copy():
                    if other.is_spent():
                        owner.copies.pop(other, None)
            owner.copies[stream] = stream.issued
    return owner is not None


cdef class HostBuffer:
    """Gives the buffer protocol to a class with `ptr` and `size()`, which Python 3.11 cannot."""

    def __getbuffer__(self, Py_buffer* view, int flags):
        cdef uintptr_t address = self.ptr
        PyBuffer_FillInfo(view, self, <void*>address, self.size(), False, flags)
