"""The memory that views share, and the record of the streams that have used it."""

cimport cython
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport uintptr_t

from gpuarray._runtime.pool cimport Block, Pool
from gpuarray._runtime.stream cimport (
    ThreadState, relieve_backlogs, stream_on, this_thread_id, thread_state,
)

from gpuarray._runtime.backend import check_usable

cdef enum:
    ALIGNMENT = 16  # of the widest element
    CROWD = 32  # from this many visitors on, the spent ones are forgotten

cdef Ticket NOT_RECYCLED = <Ticket>-1  # `born` of memory that no allocator gave us

cdef Pool the_default_pool = Pool(None)
default_pool = the_default_pool

cdef tuple process_allocator = (None, the_default_pool)

cdef object pointer_module = None
cdef Deferral hooks


cdef void set_deferral(Deferral deferral) noexcept:
    global hooks
    hooks = deferral


cdef object pointers():
    """pointer.py is built on this module, so it is imported when first needed."""
    global pointer_module
    if pointer_module is None:
        import gpuarray._runtime.pointer as pointer_module
    return pointer_module


@cython.no_gc
@cython.freelist(64)
cdef class Storage:
    """A chunk of a pool."""

    def __dealloc__(self):
        if self.node != NULL:
            hooks.abandon(self.node)
        if self.chunk != NULL:
            self.arena.give_back(self.chunk, self.visitors)

    cdef char* acquire(self, Stream stream, bint write) except? NULL:
        if self.node != NULL and (write or self.start == NULL):
            hooks.settle(self, stream, write)
        if self.parent is not None:
            self.parent.acquire(stream, write)
        self.use(stream, write)
        return self.start

    cdef int use(self, Stream stream, bint write) except -1:
        if not self.fixed and self.thread != this_thread_id():
            self.fixed = True
        if stream is not self.home:
            self.visit(stream, write)
        else:
            self.written_at_home |= write
        if stream.capture is not None and self.start != NULL:
            self.fixed = True
            stream.capture.touched[self] = write or stream.capture.touched.get(self, False)
        return 0

    cdef void take_over(self, Storage other) noexcept:
        self.start = other.start
        if other.chunk != NULL:
            self.arena, self.chunk = other.arena, other.chunk
            other.chunk = NULL
            other.start = NULL
        else:
            self.parent = other
        # Whoever comes from another stream must wait for the work that filled it.
        self.born = self.home.issued
        self.home.allocated_since_mark = True

    cdef int visit(self, Stream stream, bint write) except -1:
        cdef Stream other
        if stream.device_id != self.device_id:
            raise ValueError(
                f"The memory is on device {self.device_id}, but the work is for device "
                f"{stream.device_id}. Work runs on the current device, where all its arrays must "
                f"be: run it inside `with gpuarray.cuda.Device({self.device_id}):`, or copy the "
                f"array with `.to_device({stream.device_id})`."
            )
        if self.start == NULL or stream.capture is not None:  # a graph visits at each launch
            return 0
        if self.visitors is None:
            visitors = {}  # may run the garbage collector, and so another thread
            if self.visitors is None:
                self.visitors = visitors
        if stream in self.visitors:
            if write:
                self.visitors[stream] = True
            return 0
        # The chunk's previous owner may still have work queued at home. The user cannot know that,
        # so cannot be asked to wait for it.
        if self.born != NOT_RECYCLED and not self.home.finished_since(self.born):
            stream.follow(
                self.home, self.born + 1 if self.home.issued > self.born else self.home.mark()
            )
        self.visitors[stream] = write
        if len(self.visitors) >= CROWD:
            for other in self.visitors.copy():
                if other.is_spent():
                    self.visitors.pop(other, None)
        return 0

    cdef list writers(self):
        found = [self.home] if self.written_at_home else []
        if self.visitors is not None:
            found += [stream for stream, wrote in self.visitors.copy().items() if wrote]
        return found

    cdef int raise_writers_fault(self) except -1:
        cdef Stream stream
        for stream in self.writers():
            stream.await_faults()
        return 0

    cdef size_t address(self) noexcept:
        return <size_t>self.start

    cdef object export(self, Py_ssize_t offset):
        module = pointers()
        return module.MemoryPointer(module.StorageMemory(self), offset)

    def expose(self):
        """The address, for code that we cannot see."""
        self.peek()
        self.raise_writers_fault()
        check_usable()
        self.exported = True
        return <uintptr_t>self.acquire(stream_on(self.device_id), True)

    def peek(self):
        """The address, only to be shown or compared."""
        self.fixed = True
        if self.node != NULL and self.start == NULL:
            hooks.settle(self, self.home, False)
        return <uintptr_t>self.start


@cython.final
@cython.no_gc_clear
cdef class BorrowedStorage(Storage):
    """Memory that `owner` keeps alive."""

    cdef object owner
    cdef bint has_arrays  # false if it exists only for one call of a MemoryPointer method
    cdef object __weakref__

    def __del__(self):
        cdef Stream stream
        # The owner knows of one stream at most, and may reuse the memory at once.
        if self.has_arrays and self.parent is None and self.visitors is not None:
            for stream in self.visitors.copy():
                stream.wait_for(stream.mark())


cdef inline void place(Storage storage, char* start, size_t nbytes, Stream home) noexcept:
    storage.start = start
    storage.nbytes = nbytes
    storage.device_id = home.device_id
    storage.home = home
    storage.thread = this_thread_id()
    storage.born = home.issued
    home.allocated_since_mark = True


cdef Storage without_memory(size_t nbytes, Stream stream):
    cdef Storage storage = Storage.__new__(Storage)
    place(storage, NULL, nbytes, stream)
    return storage


cpdef Storage from_pool(Pool pool, size_t nbytes, Stream stream):
    cdef Storage storage = Storage.__new__(Storage)
    cdef Block block
    block.address = NULL
    if nbytes:
        storage.arena = pool.take(nbytes, stream, &block)
        storage.chunk = block.chunk
    place(storage, block.address, nbytes, stream)
    return storage


cdef object call_on(Stream stream, object function, size_t nbytes):
    """Deferred work is queued from any thread, but an allocator goes by what is current."""
    cdef ThreadState state = thread_state()
    cdef int device = state.device_id
    state.device_id, state.stream = stream.device_id, stream
    try:
        return function(nbytes)
    finally:
        state.device_id = device
        state.stream = None


cpdef Storage from_function(function, size_t nbytes, Stream stream):
    """Storage from a user's allocator."""
    cdef BorrowedStorage storage = BorrowedStorage.__new__(BorrowedStorage)
    cdef Storage whole
    cdef Py_ssize_t offset, available
    pointer = call_on(stream, function, nbytes)
    whole, offset, available = adopt(pointer)
    if 0 <= available and <size_t>available < nbytes:
        raise ValueError(f"The allocator was asked for {nbytes} bytes, but gave {available}")
    whole.peek()
    if whole.start == NULL or <uintptr_t>(whole.start + offset) % ALIGNMENT:
        raise ValueError(
            f"The allocator gave address {<uintptr_t>whole.start + offset:#x}, which is not a "
            f"positive multiple of {<int>ALIGNMENT}"
        )
    storage.owner = pointer
    storage.has_arrays = True
    if not isinstance(whole, BorrowedStorage) or whole.parent is not None:
        storage.parent = whole
    place(storage, whole.acquire(stream, False) + offset, nbytes, stream)
    whole.exported = True  # two storages now reach the same bytes
    return storage


cdef tuple current_allocator():
    cdef tuple allocator = <tuple>thread_state().allocator
    return process_allocator if allocator is None else allocator


cdef Ledger ledger_of(tuple allocator, int device):
    return (the_default_pool if allocator[1] is None else <Pool>allocator[1]).ledger(device)


cdef Storage allocate(size_t nbytes, Stream stream):
    return allocate_from(current_allocator(), nbytes, stream)


cdef Storage allocate_from(tuple allocator, size_t nbytes, Stream stream):
    if allocator[1] is not None:
        return from_pool(<Pool>allocator[1], nbytes, stream)
    if nbytes == 0:
        return from_pool(the_default_pool, 0, stream)
    # How much such an allocator has left is unknown, so nothing large waits behind it.
    cdef Ledger ledger = ledger_of(allocator, stream.device_id)
    if ledger.owed and ledger.most_owed > ledger.capacity() // 16:
        relieve_backlogs(stream.device_id)
    return from_function(allocator[0], nbytes, stream)


def borrow(owner, uintptr_t address, Py_ssize_t nbytes, int device):
    """Storage for memory from outside. A negative size is unknown."""
    cdef BorrowedStorage storage = BorrowedStorage.__new__(BorrowedStorage)
    place(storage, <char*>address, PY_SSIZE_T_MAX if nbytes < 0 else nbytes, stream_on(device))
    storage.owner = owner
    storage.exported = True
    storage.born = NOT_RECYCLED
    return storage


cpdef tuple adopt(object memory_pointer):
    cdef Storage storage
    cdef Py_ssize_t offset
    if not isinstance(memory_pointer, pointers().MemoryPointer):
        raise TypeError(
            f"Expected a gpuarray.cuda.MemoryPointer, not {type(memory_pointer).__name__}"
        )
    storage = memory_pointer.mem._storage()
    offset = memory_pointer._offset
    if isinstance(storage, BorrowedStorage):
        (<BorrowedStorage>storage).has_arrays = True
    if storage.nbytes == <size_t>PY_SSIZE_T_MAX:
        return storage, offset, -1
    if offset < 0 or <size_t>offset > storage.nbytes:
        raise ValueError(
            f"The pointer is at byte {offset}, outside its memory of {storage.nbytes} bytes"
        )
    return storage, offset, storage.nbytes - offset


def get_process_allocator():
    return process_allocator


def set_process_allocator(function, Pool pool):
    global process_allocator
    process_allocator = (function, pool)
