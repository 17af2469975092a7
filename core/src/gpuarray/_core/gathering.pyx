"""Reads and writes the elements that arrays of indices select."""

cimport cython
from cpython.object cimport PyObject

from gpuarray._core.element cimport dtype_of, warn_if_imaginary_is_lost
from gpuarray._core.elementwise cimport copy_into, copy_of
from gpuarray._core.host cimport from_host
from gpuarray._core.index_arrays cimport Index, is_aligned
from gpuarray._core.picks cimport check, combine, count_between, index_stride, list_places, move
from gpuarray._core.shapes cimport (
    as_tuple, broadcast_with, may_overlap, order_of_result, read_shape,
)
from gpuarray._core.strided cimport (
    MAX_RANK, AxisOrder, Shape, broadcast_step, count_elements, new_array, new_view,
)
from gpuarray._runtime.stream cimport Stream, current_stream

import numpy

cdef tuple host_scalars = (int, float, complex, numpy.generic)


@cython.final
cdef class Selection(Picks):
    """Elements of `array`, arranged in `shape`. It can be used once.

    Each lies at the sum of its coordinates times `steps`, and of what the indices add. They are
    broadcast to the axes from `first` up to `last`. `array` is None if only `positions` or `check`
    is wanted.
    """

    def __init__(self, Strided array, shape, steps, int first, int last, list indices, int code):
        read_shape(shape, &self.shape)
        for axis in range(self.shape.rank):
            self.steps[axis] = steps[axis]
        self.array, self.first, self.last = array, first, last
        self.indices, self.code = indices, code
        self.prepare()

    cdef int prepare(self) except -1:
        cdef Stream stream = current_stream()
        if count_between(self, self.first, self.last) == 0:
            self.indices = []
        for index in self.indices:
            (<Index?>index).prepare(self.code, stream)
        return 0

    cpdef Strided gather(self, Strided out=None):
        """The elements, in `out` or else in a new array laid out as NumPy's indexing would."""
        cdef Stream stream = current_stream()
        cdef AxisOrder order
        cdef Strided result = out
        if out is None or out.type != self.array.type or is_read(self, out):
            result_order(self, order)
            result = new_array(&self.shape, order, self.array.type, stream)
        move(self, result, None, False, stream)
        if out is None or out is result:
            return result
        warn_if_imaginary_is_lost(result.type, out.type)
        copy_into(out, result, None, stream)
        return out

    cpdef int scatter(self, object value) except -1:
        """Assign `value`, broadcast and cast. Of repeated indices, the last wins."""
        cdef Stream stream = current_stream()
        cdef Strided array = self.array, values = None
        cdef Index index
        value = assigned_value(value, array.type)
        if not isinstance(value, Strided) and not is_aligned(array):
            value = from_host(value, dtype_of(array.type), c"K", stream)
        if isinstance(value, Strided):
            values = fitted(self, value)
            if values.type != array.type or may_overlap(values, array):
                warn_if_imaginary_is_lost(values.type, array.type)
                values = copy_of(values, array.type, c"K", stream)
        if values is not None and needs_winners(self, values):
            combine(self, len(self.indices), True, stream)
        for index in self.indices:
            if may_overlap(index.values, array):
                index.values = copy_of(index.values, index.values.type, c"K", stream)
        return move(self, values, value, True, stream)

    cpdef Strided positions(self, Py_ssize_t start=0):
        """`start` plus the offset of each element, as int64; -1 where an index is out of range."""
        return list_places(self, start, current_stream())

    def check(self):
        """Only record a fault if an index is out of range."""
        check(self, current_stream())


cdef object assigned_value(object value, int type):
    if isinstance(value, Strided) or isinstance(value, host_scalars):
        return value
    return from_host(value, dtype_of(type), c"K", current_stream())


cdef Strided without_leading_axes(Strided value, int rank):
    cdef int axis, extra = value.rank - rank
    if extra <= 0:
        return value
    cdef Strided view = new_view(value, rank)
    for axis in range(rank):
        view.extents[axis] = value.extents[axis + extra]
        view.steps[axis] = value.steps[axis + extra]
    count_elements(view)
    return view if view.count == value.count else value


cdef Strided fitted(Selection selection, Strided value):
    cdef Shape shape = selection.shape
    cdef Strided values = without_leading_axes(value, shape.rank)
    if not broadcast_with(&shape, values) or as_tuple(&shape) != as_tuple(&selection.shape):
        raise ValueError(
            f"shape mismatch: values of shape {value.shape_tuple()} cannot be broadcast to "
            f"the shape {as_tuple(&selection.shape)} that the index selects"
        )
    return values


cdef bint is_read(Selection selection, Strided out) except -1:
    for index in selection.indices:
        if may_overlap((<Index>index).values, out):
            return True
    return may_overlap(selection.array, out)


cdef int result_order(Selection selection, int* order) except -1:
    """The other axes lie as in the array, inside those of the indices."""
    cdef PyObject* arrays[MAX_RANK]
    cdef int axis, i, done = 0, count = 0
    cdef bint alone = True
    for axis in reversed(range(selection.shape.rank)):
        if selection.first <= axis < selection.last:
            continue
        i = done
        while i > 0 and abs(selection.steps[axis]) < abs(selection.steps[order[i - 1]]):
            order[i] = order[i - 1]
            i -= 1
        order[i] = axis
        done += 1
        alone &= selection.shape.extents[axis] == 1
    if alone:
        for index in selection.indices:
            if count < MAX_RANK:
                arrays[count] = <PyObject*>(<Index>index).values
                count += 1
    order_of_result(arrays, count, selection.last - selection.first, c"K", order + done)
    for i in range(done, selection.shape.rank):
        order[i] += selection.first
    return 0


cdef bint needs_winners(Selection selection, Strided values) except -1:
    """Whether two different values might go to one place."""
    cdef Index index
    cdef int axis
    if count_between(selection, 0, selection.shape.rank) == 0:
        return False
    for axis in range(selection.first, selection.last):
        if selection.steps[axis] == 0 and broadcast_step(values, selection.shape.rank, axis):
            for index in selection.indices:
                if index_stride(selection, index, axis) and index.is_distinct():
                    index.distinct = True
                    break
            else:
                return True
    return False
