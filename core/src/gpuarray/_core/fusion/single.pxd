from gpuarray._core.fusion.graph cimport Node
from gpuarray._core.fusion.window cimport Window


# Computes a pinned node whose sources are all stored. `note` is for `explain`.
cdef int run_alone(Window window, Node* node, const char* reason, str note) except -1

# What `explain` calls its operation.
cdef str name_of(Node* node)
