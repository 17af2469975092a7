"""Reductions and assignments that run at once, and take in the pending work that feeds them."""

cimport cython
from libc.stdint cimport uint64_t

from gpuarray._core.element cimport size_of
from gpuarray._core.fusion.graph cimport (
    Edge, Encoding, Nodes, Planner, Purpose, choose, choose_early_sources, for_assignment,
    for_reduction, max_rank,
)
from gpuarray._core.fusion.sites cimport find_fused
from gpuarray._core.fusion.window cimport new_stamp
from gpuarray._core.kernel cimport Kernel, operation_id
from gpuarray._core.plans cimport Arguments, Axis
from gpuarray._core.strided cimport address_bits
from gpuarray._core.tuning cimport Tunable, is_tuning, tuned

from gpuarray._kernels.late_rows import NAMES
from gpuarray._kernels.signature import COPY

cdef int copy_id = operation_id(COPY)
cdef const char* IS_ASSIGNED = "it was assigned to memory that is in use"
cdef const char* IS_REDUCED = "it was reduced"


cdef bint find_plan(Scheduler scheduler, Planner& planner, Node* root, Purpose purpose) except -1:
    """Stores what cannot be taken in. False if that leaves nothing."""
    while True:
        planner.plan(scheduler.graph, root, purpose, False, scheduler.launch_cost, new_stamp())
        if planner.cuts.empty():
            return planner.inlined > 0
        scheduler.compute(planner.cuts)


cdef int shorten(Scheduler scheduler, Node* root) except -1:
    cdef Nodes nodes
    choose_early_sources(scheduler.graph, root, nodes)
    return scheduler.compute(nodes)


cdef bint assign_pending(Scheduler scheduler, Node* root, char* address, View target) except -1:
    cdef Planner planner
    cdef Encoding encoding
    cdef Nodes outputs
    cdef int n
    while True:
        if not find_plan(scheduler, planner, root, for_assignment):
            return False
        if encoding.describe_map(planner, address, target, root.size):
            break
        shorten(scheduler, root)
    cdef uint64_t epoch = scheduler.epoch
    try:
        for n in range(1, planner.output_count):
            choose(planner.outputs[n].node, IS_ASSIGNED, outputs)
        kernel = find_fused(encoding, scheduler.stream)
        if kernel is not None and scheduler.epoch == epoch:
            if scheduler.launch_fused(kernel, planner, encoding, root, IS_ASSIGNED):
                return True
        if scheduler.epoch == epoch:
            scheduler.run_unfused(planner, IS_ASSIGNED)
        return False
    finally:
        scheduler.unpin_all(outputs)


@cython.cdivision(True)
cdef void describe_operand(
    Node* root, Strided array, Layout& kept, Layout& reduced, int accumulator, View* result
) noexcept:
    """Makes a draft the cast of the operand, with the reduced axes first."""
    cdef Edge* edge = &root.edges[0]
    cdef Axis* axis
    cdef int d
    root.operation, root.copies, root.cost, root.inputs = copy_id, True, 0, 1
    root.type = root.computed = edge.computed = accumulator
    root.size, root.count = size_of(accumulator), array.count
    root.bytes = root.count * root.size
    edge.source, edge.stored, edge.size = <Node*>array.storage.node, array.type, size_of(array.type)
    edge.view.offset = array.offset // edge.size
    root.region.rank = reduced.rank + kept.rank
    for d in range(root.region.rank):
        axis = &reduced.axes[d] if d < reduced.rank else &kept.axes[d - reduced.rank]
        root.region.low[d] = 0
        root.extents[d] = root.region.size[d] = axis.extent
        edge.view.strides[d] = axis.strides[0] // edge.size
        result.strides[d] = axis.strides[1]


cdef bint reduce_draft(
    Scheduler scheduler, Node* root, int reduced, View result, ReducePlan& plan,
    const Context& context, void* partials,
) except -1:
    cdef Planner planner
    cdef Encoding encoding
    cdef Arguments arguments
    while True:
        if not find_plan(scheduler, planner, root, for_reduction):
            return False
        if encoding.describe_reduction(planner, reduced, result, plan):
            break
        shorten(scheduler, root)
    cdef uint64_t epoch = scheduler.epoch
    cdef Kernel kernel = find_fused(encoding, scheduler.stream)
    cdef Tunable work = None
    if scheduler.epoch == epoch and kernel is not None and is_tuning():
        encoding.pack_reduction(arguments, kernel.geometry, context, plan, partials)
        work = tuned(plan, arguments, kernel, scheduler.stream)
    if scheduler.epoch == epoch and kernel is None:
        scheduler.run_unfused(planner, IS_REDUCED)
    elif scheduler.epoch == epoch:
        scheduler.note_fused(planner, root, NAMES[plan.request.operation], IS_REDUCED)
    if scheduler.epoch != epoch:
        return False
    planner.count_absorption()
    if work is not None:
        work.run()
        plan.splits = 1  # it has combined its own
        return True
    encoding.pack_reduction(arguments, kernel.geometry, context, plan, partials)
    kernel.run(arguments, scheduler.stream)
    return True


cdef bint reduce_pending(
    Strided array, Layout& kept, Layout& reduced, ReducePlan& plan, const Context& context,
    void* partials, Stream stream,
) except -1:
    cdef Scheduler scheduler = <Scheduler>stream.backlog
    cdef Node* source
    cdef Node* root
    cdef View result
    if array.storage.home is not stream or kept.rank + reduced.rank > max_rank:
        return False
    if array.storage.node == NULL or address_bits(array) & (size_of(array.type) - 1):
        return False
    scheduler.enter()
    try:
        source = <Node*>array.storage.node
        if source == NULL or not source.pending or source.type != array.type:
            return False
        root = scheduler.graph.draft()
        describe_operand(root, array, kept, reduced, plan.operands[0].computed, &result)
        scheduler.graph.connect(root)
        try:
            return reduce_draft(scheduler, root, reduced.rank, result, plan, context, partials)
        finally:
            scheduler.graph.unpin(root)
    finally:
        scheduler.leave()
