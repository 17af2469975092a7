"""The fused kernels in use, and when one is worth compiling."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize

from gpuarray._core.tuning cimport is_tuning
from gpuarray._runtime.stream cimport thread_state

import os

from gpuarray import _settings
from gpuarray._kernels import background, tiers
from gpuarray._runtime import backend

cdef enum:
    MOST_CANDIDATES = 2048  # keys that are remembered without having been compiled
    LONGEST_QUEUE = 64
    # After each this many compiles, a key must repeat twice as often. So the work on a program that
    # keeps finding new expressions grows only with the logarithm of its length.
    COMPILES_PER_DOUBLING = 128

cdef dict sites = {}
cdef int requests = 0
cdef str mode = None  # of the compiler; None until the settings have been read
cdef bint enabled = False, blocking = False


@cython.final
cdef class Site:
    cdef Kernel kernel
    cdef long uses
    cdef bint requested, tried

    def deliver(self, loaded):
        self.kernel = Kernel(loaded)


cdef bint defers() except -1:
    global mode, enabled, blocking
    if mode is None:
        enabled = _settings.fusion() and not _settings.sync()
        mode = _settings.jit()
        blocking = mode == "blocking"
    return enabled


cdef bint compiles() except -1:
    return defers() and mode != "off"


cdef bint compiles_now(Stream stream) except -1:
    # A graph would keep the slow kernels for ever, and a tuner would time them.
    if blocking or thread_state().fusing is not None:
        return True
    return (stream.capture is not None or is_tuning()) and compiles()


cdef Kernel find_fused(Encoding& encoding, Stream stream):
    global requests
    encoding.key[encoding.key_size] = stream.device_id
    cdef bytes key = PyBytes_FromStringAndSize(<char*>encoding.key, encoding.key_size + 1)
    cdef Site site = <Site>sites.get(key)
    if site is not None and site.kernel is not None:
        return site.kernel
    cdef bint now = compiles_now(stream)
    if not now and not compiles():
        return None
    if site is None:
        if len(sites) >= MOST_CANDIDATES + requests:
            forget_candidates()
        site = sites.setdefault(key, Site())
    site.uses += 1
    if now and not site.tried:
        loaded = tiers.fuse_now(key[:-1], stream.device_id)
        requests += not site.requested
        site.requested = site.tried = True
        if loaded is not None:
            site.deliver(loaded)
    elif not site.requested and site.uses >> min(requests // COMPILES_PER_DOUBLING, 40) >= 2:
        if background.backlog() < LONGEST_QUEUE:
            site.requested = True
            requests += 1
            tiers.fuse_later(key[:-1], stream.device_id, site.deliver)
    return site.kernel


cdef int forget_candidates() except -1:
    cdef Site site
    for key, site in sites.copy().items():
        if not site.requested:
            sites.pop(key, None)
    return 0


def census():
    """How many keys are remembered, and how many of them have been sent to the compiler."""
    return len(sites), requests


def read_settings_again():
    """Go by the settings as they are at the next operation."""
    global mode
    mode = None


def forget_fused_kernels():
    """Choose every kernel afresh at its next use, under the settings of that time."""
    global requests
    sites.clear()
    requests = 0
    read_settings_again()


def _stop_deferring():
    """A forked child that cannot use the device should hear so at the line that tries."""
    global mode, enabled
    if backend.was_forked():
        mode, enabled = "off", False


os.register_at_fork(after_in_child=_stop_deferring)
