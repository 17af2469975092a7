"""Views with any strides, and the bytes that they reach."""

from cpython.number cimport PyNumber_AsSsize_t
from cpython.object cimport PyObject
from cpython.pyport cimport PY_SSIZE_T_MAX

from gpuarray._core.element cimport size_of
from gpuarray._core.shapes cimport order_of_result, read_shape
from gpuarray._core.strided cimport AxisOrder, Shape, Strided, new_array, new_view
from gpuarray._runtime.stream cimport current_stream


cpdef tuple reach(Strided array):
    """The first byte of the elements and the one after the last, counted in their storage."""
    cdef int axis
    low = high = <object>array.offset  # Python integers, which cannot overflow
    if array.count == 0:
        return low, high
    for axis in range(array.rank):
        distance = <object>(array.extents[axis] - 1) * <object>array.steps[axis]
        low, high = (low + distance, high) if distance < 0 else (low, high + distance)
    return low, high + size_of(array.type)


def first_byte(Strided array not None):
    """Where the first element lies in its storage."""
    return array.offset


def strided_view(Strided array not None, shape, strides, bint within_owner):
    """A view from the first element of `array`, in C order if `strides` is None.

    ValueError if it leaves the allocation or, with `within_owner`, the array that it is a view of.
    """
    cdef Shape extents
    cdef int axis
    read_shape(shape, &extents)
    cdef Strided view = new_view(array, 0)
    view.set_dense(&extents, NULL)
    if strides is not None:
        if len(strides) != view.rank:
            raise ValueError(f"strides {strides} do not match shape {view.shape_tuple()}")
        for axis in range(view.rank):
            view.steps[axis] = PyNumber_AsSsize_t(strides[axis], ValueError)
    low, high = reach(view)
    if within_owner or array.storage.nbytes == <size_t>PY_SSIZE_T_MAX:
        start, end = reach(view.owner)
    else:
        start, end = 0, array.storage.nbytes
    if view.count and (low < start or high > end):
        raise ValueError(
            f"a view of shape {view.shape_tuple()} and strides {strides} is out of bounds: it "
            f"spans bytes {low - start} to {high - start} of memory that has {end - start}"
        )
    return view


def allocate_matrices(Strided stack not None):
    """A new array, laid out as a ufunc's result for `stack` and one matrix in C order would be."""
    cdef Shape shape
    cdef AxisOrder order
    cdef PyObject* operands[2]
    cdef Strided matrix = new_view(stack, 2)  # never read
    matrix.extents[0], matrix.steps[0] = stack.extents[stack.rank - 2], 2
    matrix.extents[1], matrix.steps[1] = stack.extents[stack.rank - 1], 1
    operands[0], operands[1] = <PyObject*>matrix, <PyObject*>stack
    order_of_result(operands, 2, stack.rank, c"K", order)
    stack.get_shape(&shape)
    return new_array(&shape, order, stack.type, current_stream())
