"""The active back end, chosen at first use, and what it says about its devices."""

import atexit
import os
import re
import threading
from collections import namedtuple

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport uintptr_t

from gpuarray._runtime.table cimport (
    GA_BACKEND_ABI, GA_BACKEND_CAPSULE, GA_OUT_OF_MEMORY, ga_device_properties
)

from gpuarray import _settings
from gpuarray._runtime import loss
from gpuarray._runtime.errors import CUDARuntimeError, Status

Properties = namedtuple(
    "Properties",
    "name target major minor warp_size processors shared_memory_per_block total_memory launch_cost",
)

cdef const ga_backend* api = NULL
cdef object backend = None
cdef object choosing = threading.RLock()
cdef dict known_properties = {}
cdef double LONGEST_START = 60  # seconds


cdef int activate() except -1:
    global api, backend
    cdef const ga_backend* found
    from gpuarray._backends.selection import select

    with choosing:
        if api == NULL:
            chosen = select()
            found = <const ga_backend*>PyCapsule_GetPointer(chosen.table, GA_BACKEND_CAPSULE)
            if found.abi != GA_BACKEND_ABI:
                raise RuntimeError(
                    f"The {chosen.name} back end has table version {found.abi}, but gpuarray-core "
                    f"needs {<int>GA_BACKEND_ABI}. Install the same version of both."
                )
            backend = chosen
            api = found
    return 0


def _wait_for_start():
    if choosing.acquire(timeout=LONGEST_START):
        choosing.release()


def _forget_other_threads():
    global choosing
    choosing = threading.RLock()


# A thread that is starting the back end holds locks of the importer and the driver.
os.register_at_fork(before=_wait_for_start, after_in_child=_forget_other_threads)


cdef const ga_backend* table() except NULL:
    if api == NULL:
        activate()
    return api


cdef int fail(int status, const char* action) except -1:
    detail = last_error() or f"status {status}"
    check_usable()
    message = f"The {backend.name} back end could not {action.decode('ascii')}: {detail}"
    if status == GA_OUT_OF_MEMORY:
        raise MemoryError(message)
    raise CUDARuntimeError(message, status=quoted_status(detail, Status.UNKNOWN))


cdef str last_error():
    cdef const char* reason = api.last_error()
    return reason.decode("utf-8", "replace") if reason != NULL else ""


cdef object quoted_status(str detail, otherwise):
    """A GPU's back end quotes the vendor's name and number for a failure."""
    quoted = re.search(r"\((?:CUDA_ERROR_|hipError)\w+, (\d+)\)", detail)
    return int(quoted[1]) if quoted else otherwise


cdef enum Condition:
    USABLE, FAULTED, FORKED


cdef Condition condition() noexcept:
    """Unless it is USABLE, `last_error` then says why. It asks no driver."""
    cdef int count = 0
    if api == NULL or api.device_count(&count) == GA_OK:
        return USABLE
    return FAULTED if count else FORKED


def is_lost():
    """Whether a kernel is known to have faulted, or this is a forked child that has no devices."""
    return condition() != USABLE


def was_forked():
    """Whether the back end was started by a parent process, and cannot serve this one."""
    return condition() == FORKED


def check_usable():
    """Raise if `is_lost`. It is for what would not otherwise reach the back end."""
    cdef Condition found = condition()
    if found == FORKED:
        raise loss.fork_error(last_error(), Status.UNKNOWN)
    if found == FAULTED:
        detail = last_error()
        raise loss.fault_error(detail, quoted_status(detail, Status.ILLEGAL_ADDRESS))


def look_for_fault(int device):
    """Like `check_usable`, but it asks the driver, since a library's status hides a fault."""
    cdef const ga_backend* calls = table()
    cdef size_t free, total
    with nogil:  # this call neither waits nor spoils a capture
        calls.memory_info(device, &free, &total)
    check_usable()


@atexit.register
def _at_exit():
    cdef Condition found = condition()
    if found == FAULTED:
        loss.report_unraised(last_error())
    elif found == FORKED:
        from gpuarray._machine.system import skip_native_exit_handlers

        skip_native_exit_handlers()  # NVIDIA's crash or hang in a forked child


def active():
    """The back end in use."""
    table()
    return backend


def started():
    """The back end in use, or None before the first use."""
    return backend


def device_count():
    cdef const ga_backend* calls = table()
    cdef int count = 0
    cdef int status = calls.device_count(&count)
    if count == 0:  # not after a fault, so that a `with Device` block can end
        check(status, "count its devices")
    return count


def check_device(device):
    """Raise unless `device` is the number of a device."""
    if condition() == FORKED and device == _settings.device():
        return  # so that arrays can exist there, though they cannot be used
    count = device_count()
    if not 0 <= device < count:
        hint = ". Change GPUARRAY_DEVICE." if device == _settings.device() else ""
        raise CUDARuntimeError(
            f"There is no device {device}: the {backend.name} back end has {count}, "
            f"numbered from 0{hint}",
            status=Status.INVALID_DEVICE,
        )


def properties(int device):
    """The fixed facts about a device."""
    cdef const ga_backend* calls = table()
    cdef ga_device_properties found
    cdef int status
    if device not in known_properties:
        check_device(device)
        with nogil:
            status = calls.device_properties(device, &found)
        check(status, "describe a device")
        known_properties[device] = Properties(
            found.name.decode("utf-8", "replace"), found.target.decode("ascii"), found.major,
            found.minor, found.warp_size, found.processors, found.shared_memory_per_block,
            found.total_memory, found.launch_cost,
        )
    return known_properties[device]


cdef int64_t launch_cost_of(int device) except -1:
    return (<tuple>(known_properties.get(device) or properties(device)))[-1]


def memory_info(int device):
    """The free and the total bytes of a device."""
    cdef const ga_backend* calls = table()
    cdef size_t free, total
    cdef int status
    check_device(device)
    with nogil:
        status = calls.memory_info(device, &free, &total)
    check(status, "measure a device's memory")
    return free, total


def allocate_pinned(int device, size_t nbytes):
    """The address of new pinned memory, which the caller owns."""
    cdef const ga_backend* calls = table()
    cdef void* address
    cdef int status
    with nogil:
        status = calls.pinned_allocate(device, nbytes, &address)
    check(status, f"pin {nbytes:,} bytes of host memory".encode())
    return <uintptr_t>address


def copy_on_device(int device, uintptr_t to, uintptr_t source, size_t nbytes, uintptr_t stream):
    """Queue a copy between two addresses, which the caller has ordered."""
    cdef const ga_backend* calls = table()
    cdef int status
    with nogil:
        status = calls.copy_on_device(device, <void*>to, <void*>source, nbytes, stream)
    check(status, "copy between devices")


cdef void perform(void* data) noexcept:
    cdef list call = <list>data
    try:
        call[1] = call[0]()
    except BaseException as error:
        call[2] = error


def call_on_device(int device, function):
    """The result of `function()`, called while the vendor's API has that device current."""
    cdef list call = [function, None, None]
    check(table().run_on_device(device, perform, <void*>call), "select a device")
    if call[2] is not None:
        raise call.pop()
    return call[1]
