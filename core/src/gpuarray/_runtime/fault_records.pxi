# The record in pinned memory where a stream's kernels note an error. A part of stream.pyx.

import os

from libc.stdint cimport uintptr_t

from gpuarray._runtime import loss, pinned_slots
from gpuarray._runtime.backend import was_forked

cdef list watched = []  # every stream with a fault record
cdef set inherited = set()  # those whose fault is from before a fork, so the parent reports it


cdef void* fault_address(Stream stream) except NULL:
    if stream.fault == NULL:
        watch(stream)
    stream.may_fault = True
    return stream.fault


cdef int watch(Stream stream) except -1:
    cdef uintptr_t slot
    cdef Stream other
    check_usable()  # a forked child would clear a slot that its parent may be using
    for other in watched[:]:
        if other.fault != NULL and other.is_spent():
            slot = <uintptr_t>other.fault
            other.fault = NULL
            watched.remove(other)
            pinned_slots.give_back(other.device_id, slot)
    slot = pinned_slots.take(stream.device_id)
    if stream.fault != NULL:  # another thread was quicker
        pinned_slots.give_back(stream.device_id, slot)
        return 0
    stream.fault = <uint32_t*>slot
    stream.fault[0] = 0
    watched.append(stream)
    return 0


def fault_record(Stream stream not None):
    """`fault_address` for callers in Python."""
    return <uintptr_t>fault_address(stream)


def record_fault(Stream stream not None, error):
    """Have a later wait raise `error`, as if a kernel had found it. An earlier fault prevails."""
    cdef uint32_t* record = <uint32_t*>fault_address(stream)
    if record[0] == 0:
        record[0] = faults.code_to_repeat(error)


def report_faults(bint wait):
    """Print the faults that nobody has waited for. Only with `wait`, those of unfinished work."""
    cdef Stream stream
    for stream in () if is_lost() else watched[:]:
        if stream in inherited:
            continue
        try:
            if wait:
                stream.await_faults()
            elif stream.fault != NULL and stream.fault[0]:
                raise stream.take_fault()
        except Exception as error:
            if not loss.put_off(error):
                faults.report_unraised(error)


def forget_parents_faults():
    cdef Stream stream
    if was_forked():  # the pinned memory is then the parent's, or is not mapped at all
        for stream in watched:
            stream.fault = NULL
        watched.clear()
    inherited.update([stream for stream in watched if stream.fault[0]])


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=forget_parents_faults)
