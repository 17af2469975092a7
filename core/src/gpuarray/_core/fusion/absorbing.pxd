from gpuarray._core.fusion.forcing cimport Scheduler
from gpuarray._core.fusion.graph cimport Node, View
from gpuarray._core.plans cimport Context, Layout, ReducePlan
from gpuarray._core.strided cimport Strided
from gpuarray._runtime.stream cimport Stream

# Each returns False if it has only stored the operands, which leaves the rest to the caller.

# Computes a connected draft into the memory at `address`, through `target`. The lock is held.
cdef bint assign_pending(Scheduler scheduler, Node* root, char* address, View target) except -1

# The first kernel of a reduction of a pending array. The two layouts are `plan`'s before merging.
cdef bint reduce_pending(
    Strided array, Layout& kept, Layout& reduced, ReducePlan& plan, const Context& context,
    void* partials, Stream stream,
) except -1
