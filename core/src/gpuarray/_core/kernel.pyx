"""The kernels in use, by request. Only a request's first and second use run Python code."""

cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport INT32_MAX, uint64_t
from libc.string cimport memset

from gpuarray._runtime.launch cimport launch

from gpuarray import _settings
from gpuarray._kernels import tiers
from gpuarray._kernels.dtypes import TYPES
from gpuarray._kernels.late_rows import NAMES
from gpuarray._kernels.signature import SKELETONS, Signature

cdef list names = NAMES
cdef dict sites = {}

# Spares a repeated call the dict, whose keys are Python integers. `sites` owns the entries.
cdef struct Recent:
    uint64_t key
    PyObject* site

cdef Recent[256] recent


cdef int operation_id(str name) except -1:
    return names.index(name)


@cython.final
cdef class Kernel:
    def __init__(self, loaded):
        self.function, self.operation = loaded.function, loaded.operation
        self.geometry.threads, self.geometry.vector, self.geometry.unroll = loaded.geometry[:3]
        self.geometry.generic = loaded.generic

    cdef int run(self, Arguments& arguments, Stream stream) except -1:
        return launch_arguments(self.function, self.geometry.threads, arguments, stream)


cdef int launch_arguments(
    Function function, int threads, Arguments& arguments, Stream stream
) except -1:
    if arguments.blocks > INT32_MAX:
        raise ValueError(
            f"this call needs {arguments.blocks} blocks, more than one launch can have: "
            "run it on parts of the array"
        )
    return launch(function, arguments.blocks, threads, arguments.bytes, arguments.size, stream)


@cython.final
cdef class Site:
    """One signature on one device. Its kernel is replaced when a better one arrives."""

    cdef Kernel kernel
    cdef object signature
    cdef bint compile_on_reuse, awaited

    def deliver(self, loaded):
        self.kernel = Kernel(loaded)


cdef Site new_site(const Request& request, int device):
    cdef Site site = Site()
    stored = "".join([TYPES[request.stored[n]].code for n in range(request.count)])
    computed = "".join([TYPES[request.computed[n]].code for n in range(request.count)])
    site.signature = Signature(
        SKELETONS[request.skeleton], names[request.operation], stored, computed,
        request.masked, request.wide,
    )
    mode, loaded = _settings.jit(), None
    if not request.generic_only:
        loaded = tiers.precompiled(site.signature, device)
        if loaded is None and mode == "blocking":
            loaded = tiers.compile_now(site.signature, device)
        site.compile_on_reuse = loaded is None and mode == "background"
    site.deliver(loaded or tiers.generic(site.signature, device))
    return site


cdef inline uint64_t key_of(const Request& request, Stream stream) noexcept:
    cdef int n
    cdef uint64_t key = 0
    for n in range(request.count):
        key = key << 8 | request.stored[n] << 4 | request.computed[n]
    key = key << 8 | stream.device_id
    key = key << 9 | request.operation
    key = key << 4 | request.skeleton
    return key << 3 | request.masked << 2 | request.wide << 1 | request.generic_only


cdef Kernel find_kernel(const Request& request, Stream stream):
    cdef uint64_t key = key_of(request, stream)
    cdef Recent* slot = &recent[key * 0x9E3779B97F4A7C15ULL >> 56]
    if slot.key == key and slot.site != NULL:
        return (<Site>slot.site).kernel
    cdef Site site = <Site>sites.get(key)
    if site is None:
        site = sites.setdefault(key, new_site(request, stream.device_id))
    elif site.compile_on_reuse:
        site.compile_on_reuse = False
        tiers.compile_later(site.signature, stream.device_id, site.deliver)
    else:
        slot.key, slot.site = key, <PyObject*>site
    return site.kernel


cdef Kernel find_final_kernel(const Request& request, Stream stream):
    cdef Kernel kernel = find_kernel(request, stream)
    if not kernel.geometry.generic or request.generic_only or _settings.jit() == "off":
        return kernel
    cdef Site site = sites[key_of(request, stream)]
    if not site.awaited:
        site.compile_on_reuse = False
        loaded = tiers.compile_now(site.signature, stream.device_id)
        site.awaited = True  # not before, since Ctrl-C or another thread may come meanwhile
        if loaded is not None:
            site.deliver(loaded)
    return site.kernel


def kernels_in_use():
    """Each signature used so far, and whether it still runs on a generic kernel."""
    cdef Site site
    return {site.signature: site.kernel.geometry.generic for site in list(sites.values())}


def forget_kernels():
    """Choose every kernel afresh at its next use, under the settings of that time."""
    memset(recent, 0, sizeof(recent))
    sites.clear()
