"""Launches elementwise kernels: any map, and the copies, casts and fills built on it."""

from gpuarray._core.element cimport BOOL, INT64, is_integer, move_as_bytes, set_immediate, type_of
from gpuarray._core.fusion.recording cimport declined, record_new, record_write
from gpuarray._core.kernel cimport Kernel, find_kernel, operation_id
from gpuarray._core.plans cimport Arguments, Axis, Context, Operand, Request, ramp
from gpuarray._core.shapes cimport clobbers, order_like, same_elements
from gpuarray._core.strided cimport AxisOrder, borrow, broadcast_step, new_array
from gpuarray._runtime.stream cimport current_stream, fault_address

from gpuarray._kernels.signature import COPY

cdef int copy_id = operation_id(COPY)


cdef int run_map(
    MapPlan& plan, PyObject** arrays, const Shape* shape, bint faults, Stream stream
) except -1:
    if plan.masks + plan.outputs == 1 and not faults and record_write(plan, arrays, stream):
        return 0
    return run_map_now(plan, arrays, shape, faults, stream)


cdef int run_map_now(
    MapPlan& plan, PyObject** arrays, const Shape* shape, bint faults, Stream stream
) except -1:
    cdef int n, d, count = plan.inputs + plan.masks + plan.outputs
    cdef Axis* axis
    for d in reversed(range(shape.rank)):
        if shape.extents[d] == 0:
            return 0
        if shape.extents[d] != 1:
            axis = plan.layout.add(shape.extents[d])
            for n in range(count):
                if arrays[n] != NULL:
                    axis.strides[n] = broadcast_step(<Strided>arrays[n], shape.rank, d)
    for n in range(count):
        if arrays[n] != NULL:
            (<Strided>arrays[n]).bind(
                &plan.operands[n], plan.operands[n].computed, stream, n >= count - plan.outputs
            )
    if plan.request.operation == copy_id:
        move_as_bytes(&plan.operands[0], &plan.operands[count - 1])
    plan.choose()
    if plan.masks + plan.outputs > 1 or faults:
        declined("it may raise" if faults else "it has a mask or two outputs")
    return launch_map(plan, faults, stream)


cdef Strided map_to_new(
    MapPlan& plan, PyObject** arrays, const Shape* shape, const int* order, bint faults,
    Stream stream,
):
    cdef Strided result = None if faults else record_new(plan, arrays, shape, order, stream)
    if result is None:
        result = new_array(shape, order, plan.operands[plan.inputs].computed, stream)
        arrays[plan.inputs] = <PyObject*>result
        run_map_now(plan, arrays, shape, faults, stream)
    return result


cdef int launch_map(MapPlan& plan, bint faults, Stream stream) except -1:
    cdef Arguments arguments
    cdef Context context
    cdef Kernel kernel = find_kernel(plan.request, stream)
    context.fault = fault_address(stream) if faults else NULL
    context.operation, context.flags = kernel.operation, 0
    plan.pack(arguments, kernel.geometry, context)
    return kernel.run(arguments, stream)


cdef int run_copy(
    MapPlan& plan, Strided target, Strided source, Strided mask, Stream stream
) except -1:
    cdef PyObject* arrays[3]
    cdef Shape shape
    plan.request.operation = copy_id
    plan.inputs, plan.masks, plan.outputs = 1, mask is not None, 1
    arrays[0] = borrow(source)
    arrays[1] = borrow(mask)
    arrays[1 + plan.masks] = <PyObject*>target
    plan.operands[1].computed = BOOL
    plan.operands[0].computed = plan.operands[1 + plan.masks].computed = target.type
    target.get_shape(&shape)
    return run_map(plan, arrays, &shape, False, stream)


cdef int copy_into(Strided target, Strided source, Strided mask, Stream stream) except -1:
    cdef MapPlan plan
    if target.type == source.type and same_elements(target, source):
        return 0
    if clobbers(target, source):
        source = copy_of(source, source.type, c"K", stream)
    if mask is not None and clobbers(target, mask):
        mask = copy_of(mask, BOOL, c"K", stream)
    return run_copy(plan, target, source, mask, stream)


cdef int fill_with(Strided target, object value, Stream stream) except -1:
    cdef MapPlan plan
    set_immediate(&plan.operands[0], value, target.type)
    return run_copy(plan, target, None, None, stream)


cdef Strided new_copy(
    MapPlan& plan, Strided source, const Shape* shape, const int* order, int type, Stream stream
):
    cdef PyObject* arrays[2]
    arrays[0] = borrow(source)
    plan.request.operation, plan.inputs, plan.masks, plan.outputs = copy_id, 1, 0, 1
    plan.operands[0].computed = plan.operands[1].computed = type
    return map_to_new(plan, arrays, shape, order, False, stream)


cdef Strided filled(const Shape* shape, const int* order, int type, object value, Stream stream):
    cdef MapPlan plan
    set_immediate(&plan.operands[0], value, type)
    return new_copy(plan, None, shape, order, type, stream)


cdef Strided copy_of(Strided source, int type, char order, Stream stream):
    cdef MapPlan plan
    cdef Shape shape
    cdef AxisOrder axes
    source.get_shape(&shape)
    order_like(source, order, axes)
    return new_copy(plan, source, &shape, axes, type, stream)


def fill_ramp(Strided target not None, start, step, dtype):
    """Set element `i` of a contiguous array to `start + i * step`, computed in `dtype`."""
    cdef Stream stream = current_stream()
    cdef int computed = type_of(dtype)
    cdef Operand operand
    cdef Request request
    cdef Arguments arguments
    if target.count == 0:
        return
    for value in (start, step):
        set_immediate(&operand, value, computed)
        arguments.put(operand)
    if is_integer(computed):
        computed = INT64
    request.skeleton, request.operation, request.count = ramp, copy_id, 1
    request.stored[0] = request.computed[0] = computed
    request.masked, request.wide, request.generic_only = False, True, True
    cdef Kernel kernel = find_kernel(request, stream)
    target.bind(&operand, computed, stream, True)
    arguments.put(operand)
    arguments.put(target.count)
    arguments.blocks = (target.count - 1) // (kernel.geometry.threads * kernel.geometry.unroll) + 1
    kernel.run(arguments, stream)
