"""Computes one node with the kernel that it would have had without deferral."""

from gpuarray._core.element cimport move_as_bytes
from gpuarray._core.fusion.graph cimport Edge, View
from gpuarray._core.kernel cimport Kernel, find_kernel, operation_id
from gpuarray._core.plans cimport Arguments, Axis, Context, MapPlan, Operand, elementwise, immediate
from gpuarray._runtime.storage cimport Storage
from gpuarray._runtime.stream cimport journal

from gpuarray._kernels.late_rows import NAMES
from gpuarray._kernels.signature import COPY

cdef int copy_id = operation_id(COPY)


cdef str name_of(Node* node):
    if not node.copies:
        return NAMES[node.operation]
    if node.edges[0].source == NULL:
        return "fill"
    return "copy" if node.edges[0].stored == node.type else "astype"


cdef Storage spare_memory(Window window, Node* node, Node* leaf):
    """The storage of `leaf`, if that dies with this operation and can be overwritten by it."""
    cdef int n, uses = leaf == node.base
    if leaf == NULL or not leaf.is_orphan() or leaf.bytes != node.bytes:
        return None
    for n in range(node.inputs):
        if node.edges[n].source == leaf:
            if not node.updates(node.edges[n]):
                return None
            uses += 1
    if uses != leaf.references or not window.can_move(<Storage>leaf.storage):
        return None
    return <Storage>leaf.storage


cdef inline void point(Operand* operand, char* address, int type, int computed, int size) noexcept:
    operand.value[0], operand.value[1] = <size_t>address, 0
    operand.access, operand.size = elementwise, size
    operand.stored, operand.computed = type, computed


cdef void plan_operation(MapPlan& plan, Node* node, char* memory) noexcept:
    cdef View target = node.region_view()
    cdef Edge* edge
    cdef Operand* operand
    cdef Axis* axis
    cdef int n, d, inputs = node.inputs
    cdef bint is_dense = node.is_flat
    plan.request.operation, plan.inputs, plan.masks, plan.outputs = node.operation, inputs, 0, 1
    for n in range(inputs):
        edge, operand = &node.edges[n], &plan.operands[n]
        if edge.source == NULL:
            point(operand, NULL, edge.stored, edge.computed, edge.size)
            operand.value[0], operand.value[1] = edge.constant[0], edge.constant[1]
            operand.access = immediate
        else:
            point(
                operand, edge.source.address + edge.view.offset * edge.size, edge.stored,
                edge.computed, edge.size,
            )
            is_dense &= node.count == 1 or edge.view.strides[0] == 1
    operand = &plan.operands[inputs]
    point(operand, memory + target.offset * node.size, node.type, node.computed, node.size)
    if node.copies:
        move_as_bytes(&plan.operands[0], operand)
    if is_dense:
        plan.choose_dense(node.count)
        return
    for d in range(node.region.rank):
        if node.region.size[d] > 1:
            axis = plan.layout.add(node.region.size[d])
            axis.strides[inputs] = target.strides[d] * node.size
            for n in range(inputs):
                axis.strides[n] = node.edges[n].view.strides[d] * node.edges[n].size
    plan.choose()


cdef void plan_base(MapPlan& plan, Node* node, char* memory) noexcept:
    plan.request.operation, plan.inputs, plan.masks, plan.outputs = copy_id, 1, 0, 1
    point(&plan.operands[0], node.base.address, node.type, node.type, node.size)
    point(&plan.operands[1], memory, node.type, node.type, node.size)
    move_as_bytes(&plan.operands[0], &plan.operands[1])
    plan.choose_dense(node.count)


cdef bint run(Window window, Node* node, MapPlan& plan) except -1:
    """False if the node was computed while its kernel was being found."""
    cdef Arguments arguments
    cdef Context context
    cdef Kernel kernel = find_kernel(plan.request, window.stream)
    if not node.pending:
        return False
    context.fault, context.operation, context.flags = NULL, kernel.operation, 0
    plan.pack(arguments, kernel.geometry, context)
    kernel.run(arguments, window.stream)
    return True


cdef int run_alone(Window window, Node* node, const char* reason, str note) except -1:
    cdef MapPlan plan, base_plan
    cdef Storage memory = spare_memory(window, node, node.base)
    cdef int n
    for n in range(0 if node.is_patch else node.inputs):
        if memory is None:
            memory = spare_memory(window, node, node.edges[n].source)
    if memory is not None and node.copies and not node.is_patch:
        if node.edges[0].stored == node.type:
            return window.commit(node, memory)
    cdef bint is_new = memory is None
    if is_new:
        memory = window.allocate(node)
    if is_new and node.pending and node.base != NULL:
        plan_base(base_plan, node, memory.start)
        run(window, node, base_plan)
    if journal() is not None and node.pending:
        journal().append(((name_of(node),), node.region.count(), 1, reason.decode(), note))
    if node.pending:
        plan_operation(plan, node, memory.start)
        if run(window, node, plan):
            window.commit(node, memory)
    return 0
