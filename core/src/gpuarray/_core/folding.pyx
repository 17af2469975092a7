"""Launches reductions and scans. Their callers have already applied NumPy's rules for types."""

from cpython.object cimport PyObject
from libc.stdint cimport uint64_t

from gpuarray._core.element cimport BOOL, set_immediate, size_of, type_of
from gpuarray._core.elementwise cimport copy_into
from gpuarray._core.host cimport read_mask
from gpuarray._core.kernel cimport Kernel, find_kernel, operation_id
from gpuarray._core.plans cimport (
    Arguments, Axis, Context, ReducePlan, ScanPlan, no_operand, reduce_combine, scan_rows,
)
from gpuarray._core.shapes cimport as_tuple, has_shape, order_of_result, read_axis
from gpuarray._core.strided cimport AxisOrder, Shape, Strided, borrow, new_array
from gpuarray._core.views cimport broadcast_view
from gpuarray._runtime.storage cimport Storage, allocate
from gpuarray._runtime.stream cimport Stream, current_stream, fault_address
from gpuarray._runtime.transfer cimport fill

from gpuarray._core.element import type_code
from gpuarray._kernels.dtypes import BY_CODE
from gpuarray._kernels.reductions import REDUCTIONS, result_code

cdef enum:
    LARGEST_STATE = 48  # bytes: a complex128 variance, see core/cuda/reducers/variance.cuh
    FLAG_ROOT = 1
    FLAG_TOTALS_ONLY = 1


cdef class Folder:
    """One row of the table of reductions, with the types that it works in and stores."""

    cdef int operation, accumulator, finished, stored
    cdef bint positional, faults

    def __init__(self, str name, accumulator, stored):
        row = REDUCTIONS[name]
        self.operation = operation_id(name)
        self.accumulator, self.stored = type_of(accumulator), type_of(stored)
        self.finished = type_of(BY_CODE[result_code(row.reducer, type_code(accumulator))].name)
        self.positional, self.faults = row.reducer == "Position", row.faults

    def reduce(
        self, Strided array not None, uint64_t axes, bint keepdims, where=True, initial=None,
        double correction=0, bint root=False,
    ):
        """A new array: `array` reduced over the axes whose bits are set."""
        cdef Stream stream = current_stream()
        cdef Strided mask = read_mask(where, stream)
        cdef ReducePlan plan
        cdef Axis* axis
        if mask is not None:
            mask = broadcast_view(mask, array.shape_tuple())
        plan.initial, plan.correction = no_operand, correction
        if initial is not None:
            set_immediate(&plan.initial, initial, self.accumulator)
        cdef Strided result = self.new_result(array, mask, axes, keepdims, stream)
        if result.count == 0:
            return result

        plan.masks, plan.positional = mask is not None, self.positional
        cdef int kept = result.rank
        for d in reversed(range(array.rank)):
            reduced = axes >> d & 1
            kept -= keepdims or not reduced
            if array.extents[d] == 1:
                continue
            if reduced:
                axis = plan.reduced.add(array.extents[d])
            else:
                axis = plan.kept.add(array.extents[d])
                axis.strides[1 + plan.masks] = result.steps[kept]
            axis.strides[0] = array.steps[d]
            if mask is not None:
                axis.strides[1] = mask.steps[d]
        array.bind(&plan.operands[0], self.accumulator, stream, False)
        if mask is not None:
            mask.bind(&plan.operands[1], BOOL, stream, False)
        result.bind(&plan.operands[1 + plan.masks], self.finished, stream, True)
        self.launch_reduction(plan, FLAG_ROOT if root else 0, stream)
        return result

    cdef Strided new_result(
        self, Strided array, Strided mask, uint64_t axes, bint keepdims, Stream stream
    ):
        cdef Shape shape
        cdef AxisOrder place, order
        cdef PyObject* arrays[2]
        cdef int d, rank = 0
        arrays[0], arrays[1] = <PyObject*>array, borrow(mask)
        order_of_result(arrays, 2, array.rank, c"C" if self.positional else c"K", order)
        shape.rank = 0
        for d in range(array.rank):
            place[d] = -1
            if keepdims or not axes >> d & 1:
                place[d] = shape.rank
                shape.extents[shape.rank] = 1 if axes >> d & 1 else array.extents[d]
                shape.rank += 1
        for d in range(array.rank):
            if place[order[d]] >= 0:
                order[rank] = place[order[d]]
                rank += 1
        cdef Strided result = new_array(&shape, order, self.stored, stream)
        result.is_scalar = shape.rank == 0
        return result

    cdef int launch_reduction(self, ReducePlan& plan, int flags, Stream stream) except -1:
        cdef Arguments first, second
        cdef Context context
        cdef Storage scratch
        cdef void* partials = NULL
        plan.request.operation = self.operation
        plan.choose()
        cdef Kernel kernel = find_kernel(plan.request, stream)
        if plan.splits > 1:
            scratch = allocate(plan.splits * plan.outputs * LARGEST_STATE, stream)
            partials = scratch.acquire(stream, True)
        context.fault = fault_address(stream) if self.faults else NULL
        context.operation, context.flags = kernel.operation, flags
        plan.pack(first, kernel.geometry, context, partials)
        kernel.launch(first, stream)
        if plan.splits > 1:
            plan.request.skeleton, plan.request.generic_only = reduce_combine, True
            plan.pack_combine(second, context, partials)
            find_kernel(plan.request, stream).launch(second, stream)
        return 0

    def scan(self, Strided array not None, int axis):
        """A new array: the running totals of `array` along `axis`."""
        cdef Stream stream = current_stream()
        cdef PyObject* only = <PyObject*>array
        cdef Shape shape
        cdef AxisOrder order
        array.get_shape(&shape)
        order_of_result(&only, 1, array.rank, c"K", order)
        cdef Strided result = new_array(&shape, order, self.stored, stream)
        if result.count != 0:
            self.launch_scan(array, result, axis, self.operation, stream)
        return result

    cdef int launch_scan(
        self, Strided array, Strided result, int along, int operation, Stream stream
    ) except -1:
        cdef ScanPlan plan
        cdef Arguments arguments
        cdef Context context
        cdef Axis* axis
        cdef Storage mailboxes
        cdef Strided totals
        cdef Shape shape
        cdef void* carries = NULL
        for d in reversed(range(array.rank)):
            if d == along or array.extents[d] != 1:
                axis = &plan.along if d == along else plan.others.add(array.extents[d])
                axis.extent = array.extents[d]
                axis.strides[0], axis.strides[1] = array.steps[d], result.steps[d]
        array.bind(&plan.operands[0], self.accumulator, stream, False)
        result.bind(&plan.operands[1], self.accumulator, stream, True)
        plan.request.operation = operation
        plan.choose()
        cdef Kernel kernel = find_kernel(plan.request, stream)
        plan.divide(kernel.geometry)
        context.fault, context.operation, context.flags = NULL, kernel.operation, 0
        if plan.pieces > 1 and plan.request.skeleton == scan_rows:
            mailboxes = allocate(plan.mailbox_bytes(size_of(self.accumulator)), stream)
            fill(mailboxes, 0, 0, mailboxes.nbytes, stream)
            carries = mailboxes.acquire(stream, True)
        elif plan.pieces > 1:
            shape.rank, shape.extents[0], shape.extents[1] = 2, plan.pieces, plan.lines
            totals = new_array(&shape, NULL, self.accumulator, stream)
            carries = totals.storage.acquire(stream, True)
            context.flags = FLAG_TOTALS_ONLY
            plan.pack(arguments, kernel.geometry, context, carries)
            kernel.launch(arguments, stream)
            # A NaN among the totals was made by the arithmetic, so it is not skipped.
            self.launch_scan(totals, totals, 0, keeping_nan.get(operation, operation), stream)
            context.flags = 0
        plan.pack(arguments, kernel.geometry, context, carries)
        return kernel.launch(arguments, stream)


cdef dict keeping_nan = {operation_id(f"nan{name}"): operation_id(name) for name in ("sum", "prod")}


def read_axes(Strided array not None, axis):
    """The bits of the axes that an `axis` argument names, and whether any of them is empty."""
    cdef uint64_t bit, axes = 0
    cdef bint empty = False
    if axis is None:
        return (1ULL << array.rank) - 1, array.count == 0
    for item in axis if isinstance(axis, tuple) else (axis,):
        d = read_axis(item, array.rank)
        bit = 1ULL << d
        if axes & bit:
            raise ValueError(f"duplicate value in axis {axis}")
        axes |= bit
        empty |= array.extents[d] == 0
    return axes, empty


def deliver(Strided result not None, out):
    """Cast `result` into `out`, which must have its shape."""
    cdef Shape shape
    result.get_shape(&shape)
    if not has_shape(<Strided?>out, &shape):
        raise ValueError(f"out has shape {out.shape}, but the result has shape {as_tuple(&shape)}")
    (<Strided>out).check_writeable()
    copy_into(out, result, None, current_stream())
    return out
