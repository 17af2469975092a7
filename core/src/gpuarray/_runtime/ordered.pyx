"""Storage from an allocator that works in the order of a stream.

Such memory exists from a point in one stream, and is freed at a point in one stream. `Storage`
orders other streams after the first, as it does for a pool's chunk. Here the second is ordered
after every stream that used the memory, on the device, so that the host never waits.

Each device has a spare stream for when the memory's own cannot take the call: it is being captured,
its later work would have to wait for other streams, or it is not current here and so might be
destroyed at any moment, if it has not been already.
"""

cimport cython
from cpython.pylifecycle cimport Py_IsInitialized
from libc.stdint cimport uintptr_t

from gpuarray._runtime.backend cimport check
from gpuarray._runtime.pool cimport Ledger, Pool
from gpuarray._runtime.storage cimport Storage
from gpuarray._runtime.stream cimport (
    Stream, after_queueing, current_stream, relieve_backlogs, stream_on, this_thread_id,
)
from gpuarray._runtime.table cimport GA_STREAM_NULL, ga_stream

import os

from gpuarray._runtime import loss
from gpuarray._runtime.errors import CUDARuntimeError
from gpuarray._runtime.storage import default_pool
from gpuarray._runtime.stream import OwnedStream

cdef dict spares = {}  # device -> OwnedStream
cdef int forks = 0


def note_fork():
    global forks
    forks += 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=note_fork)


@cython.final
@cython.no_gc
cdef class Origin:
    """What a free needs. The garbage collector cannot see in here, so it never clears that."""

    cdef object source  # a provider's OrderedPool
    cdef Stream spare
    cdef int forks  # a child process must leave its parent's memory alone


@cython.final
@cython.no_gc_clear
cdef class OrderedStorage(Storage):
    """One allocation of a stream-ordered pool."""

    cdef Origin origin

    def __dealloc__(self):
        cdef Stream last = self.home, other
        if self.start == NULL or self.origin.forks != forks or not Py_IsInitialized():
            return
        try:
            if self.visitors or last.frozen or last.parked or not (
                last.handle == GA_STREAM_NULL or last is stream_on(self.device_id)
            ):
                last = self.origin.spare
                last.follow(self.home, self.home.mark())
            for other in self.visitors or ():
                last.follow(other, other.mark())
            self.origin.source.free(<uintptr_t>self.start, last)
        except CUDARuntimeError as error:
            if not loss.put_off(error):
                raise


def allocate(source, size_t nbytes):
    """Storage for use on the current stream. `source` belongs to the current device."""
    cdef OrderedStorage storage = OrderedStorage.__new__(OrderedStorage)
    cdef Stream home = current_stream()
    cdef Origin origin = Origin()
    cdef Stream first
    if home.device_id not in spares:
        spares.setdefault(home.device_id, OwnedStream(True, 0))
    origin.source, origin.spare, origin.forks = source, spares[home.device_id].stream, forks
    storage.origin = origin
    storage.nbytes, storage.device_id, storage.home = nbytes, home.device_id, home
    storage.thread = this_thread_id()
    # A captured allocation would belong to the graph, and be made anew by each launch.
    first = origin.spare if home.frozen else home
    storage.start = <char*><uintptr_t>source.allocate(nbytes, first)
    after_queueing(first)
    if first is not home:
        first.wait()
    storage.born = home.issued
    home.allocated_since_mark = True
    return storage


# Both vendors' two calls have these forms. Through ctypes they would take longer than they run.
ctypedef int (*Allocate)(uintptr_t*, size_t, uintptr_t, ga_stream) noexcept nogil
ctypedef int (*Free)(uintptr_t, ga_stream) noexcept nogil

cdef struct Request:
    uintptr_t function, pool, address
    size_t nbytes
    ga_stream stream
    int status


cdef void perform(void* data) noexcept:
    cdef Request* asked = <Request*>data
    with nogil:
        if asked.address:
            asked.status = (<Free>asked.function)(asked.address, asked.stream)
        else:
            asked.status = (<Allocate>asked.function)(
                &asked.address, asked.nbytes, asked.pool, asked.stream
            )


def driver_allocate(uintptr_t function, size_t nbytes, uintptr_t pool, Stream stream not None):
    """The status and the address from `cuMemAllocFromPoolAsync`, or its like, at `function`."""
    cdef Request asked = Request(function, pool, 0, nbytes, stream.handle, 0)
    check(stream.api.run_on_device(stream.device_id, perform, &asked), "select a device")
    return asked.status, asked.address


def driver_free(uintptr_t function, uintptr_t address, Stream stream not None):
    """The status from `cuMemFreeAsync`, or its like, at `function`."""
    cdef Request asked = Request(function, 0, address, 0, stream.handle, 0)
    check(stream.api.run_on_device(stream.device_id, perform, &asked), "select a device")
    return asked.status


def finish_frees(int device):
    """Wait for the frees that went to the device's spare stream."""
    cdef Stream spare
    if device in spares:
        spare = spares[device].stream
        spare.wait()


def make_room(int device, room):
    """Queue the device's deferred work, unless it is sure to fit in `room` bytes later."""
    # The results that wait for a user's allocator are counted in the default pool's ledger.
    cdef Ledger ledger = (<Pool>default_pool).ledger(device)
    if room <= 0 or (ledger.owed and 2 * ledger.most_owed > room):
        relieve_backlogs(device)
