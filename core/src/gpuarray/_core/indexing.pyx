"""Basic indexing and assignment: integers, slices, `None` and `...`."""

from cpython.number cimport PyIndex_Check, PyNumber_AsSsize_t
from cpython.slice cimport PySlice_AdjustIndices, PySlice_Unpack
from libc.stdlib cimport labs

from gpuarray._core.element cimport dtype_of, warn_if_imaginary_is_lost
from gpuarray._core.elementwise cimport copy_into, copy_of, fill_with
from gpuarray._core.host cimport from_host
from gpuarray._core.shapes cimport broadcast_with, has_shape
from gpuarray._core.strided cimport MAX_RANK, Shape, count_elements, new_view
from gpuarray._core.views cimport squeeze
from gpuarray._runtime.stream cimport Stream, current_stream

import numpy

cdef object numpy_scalar = numpy.generic


cdef int check_integer_index(object index) except -1:
    if type(index) is int:
        return 0
    kind = getattr(getattr(index, "dtype", None), "kind", "i")
    if isinstance(index, (bool, list, tuple, range)) or kind == "b" or (
        kind in "iu" and getattr(index, "ndim", 0)
    ):
        raise NotImplementedError(
            f"indexing with a {type(index).__name__} (advanced indexing) is not supported yet: "
            "use integers, slices, None and ..."
        )
    if not PyIndex_Check(index) or kind not in "iu":
        raise IndexError(
            "only integers, slices (`:`), ellipsis (`...`) and None are valid indices, "
            f"but got a {getattr(index, 'dtype', type(index).__name__)}"
        )
    return 0


cdef Strided select(Strided array, object key):
    """The view that `key` picks, marked as a scalar if NumPy would return one."""
    cdef tuple indices = tuple(key) if isinstance(key, tuple) else (key,)
    cdef Py_ssize_t integers = 0, slices = 0, new_axes = 0, ellipses = 0
    for index in indices:
        if type(index) is slice:
            slices += 1
        elif index is None:
            new_axes += 1
        elif index is Ellipsis:
            ellipses += 1
        else:
            check_integer_index(index)
            integers += 1
    if ellipses > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    if integers + slices > array.rank:
        raise IndexError(
            f"too many indices for array: array is {array.rank}-dimensional, "
            f"but {integers + slices} were indexed"
        )
    if array.rank - integers + new_axes > MAX_RANK:
        raise IndexError(f"an array can have at most {MAX_RANK} axes, and this index gives more")

    cdef Strided view = new_view(array, array.rank - integers + new_axes)
    cdef Py_ssize_t start, stop, step, extent
    cdef int old = 0, new = 0
    for index in indices:
        if type(index) is slice:
            PySlice_Unpack(index, &start, &stop, &step)
            extent = PySlice_AdjustIndices(array.extents[old], &start, &stop, step)
            if extent == 0:
                start, step = 0, 1
            elif extent == 1 and labs(step) >> 16:  # never taken, and its stride could overflow
                step = 1
            view.offset += start * array.steps[old]
            view.extents[new], view.steps[new] = extent, step * array.steps[old]
            old, new = old + 1, new + 1
        elif index is None:
            view.extents[new], view.steps[new] = 1, 0
            new += 1
        elif index is Ellipsis:
            for _ in range(array.rank - integers - slices):
                view.extents[new], view.steps[new] = array.extents[old], array.steps[old]
                old, new = old + 1, new + 1
        else:
            start, extent = PyNumber_AsSsize_t(index, IndexError), array.extents[old]
            if not -extent <= start < extent:
                raise IndexError(
                    f"index {start} is out of bounds for axis {old} with size {extent}"
                )
            view.offset += (start + extent if start < 0 else start) * array.steps[old]
            old += 1
    while old < array.rank:
        view.extents[new], view.steps[new] = array.extents[old], array.steps[old]
        old, new = old + 1, new + 1
    count_elements(view)
    view.is_scalar = view.rank == 0 and ellipses == 0
    return view


cdef Strided get_item(Strided array, object key):
    cdef Strided view = select(array, key)
    if not view.is_scalar and not array.is_scalar:
        return view
    cdef Strided snapshot = copy_of(view, view.type, c"C", current_stream())
    snapshot.is_scalar = view.is_scalar
    return snapshot


cdef int set_item(Strided array, object key, object value) except -1:
    array.check_writeable()
    cdef Strided target = select(array, key)
    if target.is_scalar and (isinstance(value, (list, tuple)) or getattr(value, "ndim", 0)):
        raise ValueError(f"setting an array element with a sequence: index {key} takes one value")
    target.is_scalar = False
    return assign(target, value)


cdef int assign(Strided target, object value) except -1:
    cdef Stream stream = current_stream()
    cdef Strided source
    cdef Shape shape
    target.check_writeable()
    if type(value) is int or type(value) is float or type(value) is bool:
        return fill_with(target, value, stream)
    if isinstance(value, (numpy_scalar, complex)):
        cell = numpy.empty((), dtype_of(target.type))
        with numpy.errstate(all="ignore"):
            cell[()] = value
        return fill_with(target, cell, stream)
    if isinstance(value, Strided):
        source = value
    else:
        source = from_host(value, dtype_of(target.type), c"K", stream)
    given = source
    cdef bint is_array = not isinstance(value, (list, tuple))
    while is_array and source.rank > target.rank and source.extents[0] == 1:
        source = squeeze(source, 0)
    target.get_shape(&shape)
    if not broadcast_with(&shape, source) or not has_shape(target, &shape):
        raise ValueError(
            f"could not broadcast input array from shape {given.shape_tuple()} "
            f"into shape {target.shape_tuple()}"
        )
    warn_if_imaginary_is_lost(source.type, target.type)
    return copy_into(target, source, None, stream)
