# Offsets are in bytes. A range that leaves its storage raises ValueError; zero bytes do nothing.

from gpuarray._runtime.storage cimport Storage
from gpuarray._runtime.stream cimport Stream


# `host`, pinned or not, may be changed as soon as this returns.
cdef int upload(
    Storage to, Py_ssize_t offset, const void* host, size_t nbytes, Stream stream
) except -1

# Also raises their pending faults.
cdef int wait_for_other_writers(Storage source, Stream stream) except -1

# Blocking: also waits for the other streams that wrote `source`, and raises pending faults.
# Otherwise it returns early only if `host` is pinned.
cdef int download(
    void* host, Storage source, Py_ssize_t offset, size_t nbytes, Stream stream, bint blocking
) except -1

# The two ranges must not overlap.
cdef int copy(
    Storage to, Py_ssize_t to_offset, Storage source, Py_ssize_t offset, size_t nbytes,
    Stream stream
) except -1

cdef int fill(Storage to, Py_ssize_t offset, int byte, size_t nbytes, Stream stream) except -1
