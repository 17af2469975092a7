from gpuarray._runtime.table cimport GA_OK, ga_backend


# The active back end's table. The first call chooses the back end.
cdef const ga_backend* table() except NULL

# Raises the exception for a status other than GA_OK. `action` follows "could not".
cdef int fail(int status, const char* action) except -1


cdef inline int check(int status, const char* action) except -1:
    return 0 if status == GA_OK else fail(status, action)
