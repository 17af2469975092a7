from gpuarray._core.fusion.graph cimport Encoding
from gpuarray._core.kernel cimport Kernel
from gpuarray._runtime.stream cimport Stream


# Whether operations are deferred at all, and whether fused kernels can come of that.
cdef bint defers() except -1
cdef bint compiles() except -1

# Whether a kernel that is missing is waited for.
cdef bint compiles_now(Stream stream) except -1

# The kernel for this key, or None if it is not ready.
cdef Kernel find_fused(Encoding& encoding, Stream stream)
