"""Assignment through one mask. Values that suit any count of it need no wait."""

from cpython.object cimport PyObject

from gpuarray._core.element cimport BOOL, set_immediate, warn_if_imaginary_is_lost
from gpuarray._core.elementwise cimport copy_of, run_map
from gpuarray._core.host cimport from_host
from gpuarray._core.index_arrays cimport is_aligned
from gpuarray._core.kernel cimport operation_id
from gpuarray._core.masks cimport Census
from gpuarray._core.plans cimport MapPlan
from gpuarray._core.shapes cimport clobbers, may_overlap
from gpuarray._core.strided cimport Shape, count_elements, new_view
from gpuarray._runtime.stream cimport Stream, current_stream

from gpuarray._kernels.signature import COPY

cdef int copy_id = operation_id(COPY)


cdef Strided spread_mask(object mask, int axis_in_view, Strided view):
    cdef Strided flags = (
        mask if isinstance(mask, Strided) else from_host(mask, None, c"K", current_stream())
    )
    cdef Strided spread = new_view(flags, view.rank - axis_in_view)
    for axis in range(spread.rank):
        spread.extents[axis] = flags.extents[axis] if axis < flags.rank else 1
        spread.steps[axis] = flags.steps[axis] if axis < flags.rank else 0
    spread.count = flags.count
    return spread


cdef Strided spread_values(Strided values, int axis_in_view, int axes, int first, Strided view):
    cdef int axis, target, rank = view.rank - axes + 1
    if values.rank > rank:
        return None
    cdef Strided spread = new_view(values, view.rank)
    for axis in range(view.rank):
        spread.extents[axis], spread.steps[axis] = 1, 0
    for axis in range(values.rank):
        if values.extents[axis] != 1:
            target = rank - values.rank + axis
            if target == first:
                return None
            target -= target > first
            target += axes if target >= axis_in_view else 0
            if values.extents[axis] != view.extents[target]:
                return None
            spread.extents[target], spread.steps[target] = values.extents[axis], values.steps[axis]
    count_elements(spread)
    return spread


cdef int expand(object mask, Strided view, Py_ssize_t step, Strided values) except -1:
    cdef Census census = Census(mask)
    if values.count != census.total:
        raise ValueError(
            f"cannot assign {values.count} values to the {census.total} places "
            "where the mask is true"
        )
    if (
        values.type != view.type or not values.is_dense(False) or not is_aligned(values)
        or may_overlap(values, view)
    ):
        warn_if_imaginary_is_lost(values.type, view.type)
        values = copy_of(values, view.type, c"C", census.stream)
    return census.expand(view, step, values)


cdef int fill_where(Strided mask, Strided view, object value) except -1:
    cdef Stream stream = current_stream()
    cdef MapPlan plan
    cdef Shape shape
    cdef PyObject* arrays[3]
    set_immediate(&plan.operands[0], value, view.type)
    if clobbers(view, mask):
        mask = copy_of(mask, BOOL, c"K", stream)
    plan.request.operation = copy_id
    plan.inputs = plan.masks = plan.outputs = 1
    arrays[0] = NULL
    arrays[1], arrays[2] = <PyObject*>mask, <PyObject*>view
    plan.operands[1].computed, plan.operands[2].computed = BOOL, view.type
    view.get_shape(&shape)
    return run_map(plan, arrays, &shape, False, stream)
