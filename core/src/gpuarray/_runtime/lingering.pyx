"""Keeps other libraries' memory alive until our streams have finished with it.

Its owner may reuse it at once, on a stream that does not follow ours. Waiting for our work when the
last array dies would stall a loop that mixes two libraries at every step, so the owner lingers here
with a ticket instead. stream.pyx calls this, which is why streams have no declared type here.
"""

import gc
from collections import deque

from gpuarray._runtime.backend import properties

cdef enum:
    SHARE = 32  # a stream holds back at most one in this many of its device's bytes
    LONGEST = 64  # and this many owners, since one may keep more memory than it shows

cdef dict lines = {}
LINES = lines  # empty if nothing lingers


cdef class Line:
    """The owners that wait for one stream, oldest first."""

    cdef object entries  # (ticket, bytes, owner)
    cdef size_t held, most

    def __cinit__(self, int device):
        self.entries = deque()
        self.most = properties(device).total_memory // SHARE


cdef int advance(object stream, Line line, size_t most) except -1:
    """Drop the owners that `stream` has finished with, and wait for those beyond `most` bytes.

    Waiting and dropping both let other threads in, so the first entry is read afresh after each.
    """
    while line.entries:
        ticket = line.entries[0][0]
        if stream.reached(ticket):
            line.held -= <size_t>line.entries[0][1]
            line.entries.popleft()
        elif most == 0:
            stream.await_ticket(ticket)
        elif line.held > most or len(line.entries) > LONGEST:  # perhaps in a destructor
            stream.wait_for(ticket)
        else:
            return 0
    if lines.get(stream) is line:
        del lines[stream]
    return 0


def hold(stream, owner, size_t nbytes):
    """Keep `owner` until the work queued on `stream` so far is done. Waits if too much is kept."""
    if after_collection not in gc.callbacks:
        gc.callbacks.append(after_collection)
    entry = (stream.mark(), nbytes, owner)
    cdef Line line = lines.get(stream)
    if line is None:
        line = lines.setdefault(stream, Line(stream.device_id))
    line.entries.append(entry)
    line.held += nbytes
    release()


cpdef int release(bint wait=False) except -1:
    """Drop the owners whose work is done; with `wait`, all of them."""
    cdef Line line
    for stream, line in list(lines.items()) if lines else ():
        advance(stream, line, 0 if wait else line.most)
    return 0


def after_collection(phase, facts):
    """A program that has finished with us may never call us again, but it can `gc.collect()`."""
    if lines and phase == "stop" and facts["generation"] == 2:
        release()
