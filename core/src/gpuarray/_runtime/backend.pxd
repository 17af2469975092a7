from libc.stdint cimport int64_t

from gpuarray._runtime.table cimport GA_OK, ga_backend


# The active back end's table. The first call chooses the back end.
cdef const ga_backend* table() except NULL

# About how many additions a device could do in the time of one launch.
cdef int64_t launch_cost_of(int device) except -1

# Raises the exception for a status other than GA_OK. `action` follows "could not".
cdef int fail(int status, const char* action) except -1


cdef inline int check(int status, const char* action) except -1:
    return 0 if status == GA_OK else fail(status, action)
