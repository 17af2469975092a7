"""What DLPack and the CUDA array interface have in common: borrowed memory, and stream order."""

cimport cython
from libc.stdint cimport uintptr_t

from gpuarray._core.element cimport size_of, type_of
from gpuarray._core.shapes cimport read_shape
from gpuarray._core.strided cimport Shape, Strided, bare_array, new_array
from gpuarray._core.views cimport whole_view
from gpuarray._runtime.storage cimport Storage
from gpuarray._runtime.stream cimport Stream, Ticket, null_stream, this_thread_id
from gpuarray._runtime.table cimport GA_OK, GA_STREAM_PER_THREAD

from gpuarray._runtime.lingering import hold, release
from gpuarray._runtime.stream import external_stream, owned_stream, per_thread_stream


cdef bint is_surely_idle(Stream stream) noexcept:
    """It keeps the GIL, so that no other thread can destroy the handle meanwhile."""
    if stream.parked or stream.frozen or stream.thread:
        return False
    return stream.api.stream_query(stream.device_id, stream.handle) == GA_OK


@cython.final
@cython.no_gc_clear
cdef class ImportedStorage(Storage):
    """Another library's memory. `owner` outlives it until our work on it is done."""

    cdef object owner
    cdef size_t allocated  # what the owner keeps from reuse, if it is known to be a view
    cdef bint is_hosts  # the owner reads it from the host, which no stream can hold back

    def __del__(self):
        cdef Stream stream
        for stream in [self.home, *(self.visitors or ())]:
            if self.is_hosts:
                stream.wait_for(stream.mark())
            elif not is_surely_idle(stream):
                hold(stream, self.owner, max(self.nbytes, self.allocated))


def array_over(
    owner, uintptr_t address, shape, strides, dtype, Stream stream not None, bint read_only,
    bint is_hosts=False, size_t allocated=0,
):
    """An array over memory that `owner` keeps alive, and that is ready for `stream`."""
    cdef Shape extents
    cdef int axis
    release()
    read_shape(shape, &extents)
    cdef Strided array = bare_array(&extents, NULL, type_of(dtype))
    cdef bint repeats = False
    if strides is not None and len(strides) != array.rank:
        raise ValueError(f"the strides {strides} do not match the shape {shape}")
    if array.count == 0:
        array = new_array(&extents, NULL, array.type, stream)
    elif address == 0:
        raise ValueError(f"an array of shape {shape} cannot lie at address 0")
    else:
        low, high = 0, size_of(array.type)  # Python integers, which cannot overflow
        for axis in range(array.rank):
            if strides is not None:
                array.steps[axis] = strides[axis]
            reach = <object>array.steps[axis] * (array.extents[axis] - 1)
            low, high = (low + reach, high) if reach < 0 else (low, high + reach)
            repeats |= array.extents[axis] > 1 and array.steps[axis] == 0
        array.storage = imported(owner, address + low, <Py_ssize_t>(high - low), stream, is_hosts)
        (<ImportedStorage>array.storage).allocated = allocated
        array.offset = -low
    array.read_only = read_only
    array = whole_view(array)  # which owns nothing, and cannot be made more writeable than its base
    array.read_only |= repeats  # threads would race to write those elements
    return array


cdef Storage imported(object owner, uintptr_t start, size_t nbytes, Stream home, bint is_hosts):
    cdef ImportedStorage storage = ImportedStorage.__new__(ImportedStorage)
    storage.start, storage.nbytes = <char*>start, nbytes
    storage.home, storage.device_id, storage.thread = home, home.device_id, this_thread_id()
    storage.owner, storage.is_hosts = owner, is_hosts
    storage.exported = True
    storage.born = <Ticket>-1  # no pool of ours has recycled it
    storage.written_at_home = True  # only `home` follows the producer's writes
    return storage


def stream_named(uintptr_t handle, int device):
    """The stream of a handle in either protocol: 0 and 1 are the null stream, 2 the thread's."""
    if handle > GA_STREAM_PER_THREAD:
        return owned_stream(handle) or external_stream(device, handle)
    return per_thread_stream(device) if handle == GA_STREAM_PER_THREAD else null_stream(device)


def can_wait(Stream stream not None):
    """False during a capture: a graph cannot depend on work outside it."""
    return not stream.frozen


def follow_producer(Stream stream not None, Stream producer not None):
    """Hold back `stream` until the work is done that anyone has queued on `producer` so far."""
    if producer.handle != stream.handle and not stream.frozen:
        producer.record_mark()  # `mark` would cover only our own work on another library's stream
        stream.follow(producer, producer.issued)


def follow_users(Strided array not None, Stream consumer):
    """Hold back `consumer`, or the host for None, until our work on `array` so far is done.

    The consumer may write, so it comes after the readers too.
    """
    cdef Stream user
    if consumer is not None and consumer.frozen:
        return
    for user in [array.storage.home, *(array.storage.visitors or ())]:
        if consumer is None:
            user.await_ticket(user.mark())
        elif user is not consumer:
            consumer.follow(user, user.mark())


def note_user(Strided array not None, Stream user not None):
    """Keep the memory from reuse until `user` has done what it has queued when the array dies."""
    if not user.frozen:
        array.storage.acquire(user, True)


def exposed_address(Strided array not None):
    """The address of the first element, for another library; 0 if there is none."""
    return array.storage.expose() + array.offset if array.count else 0
