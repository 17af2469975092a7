"""Moves arrays between NumPy and the device."""

from cpython.buffer cimport PyBUF_STRIDES, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer

from gpuarray._core.element cimport BOOL, dtype_of, size_of, type_of, warn_if_imaginary_is_lost
from gpuarray._core.elementwise cimport copy_into, copy_of
from gpuarray._core.shapes cimport read_shape, reads_as_fortran
from gpuarray._core.strided cimport MAX_RANK, AxisOrder, Shape, count_elements, new_array, new_view
from gpuarray._core.subclassing cimport plain_view
from gpuarray._runtime.transfer cimport download, upload, wait_for_other_writers

import numpy

from gpuarray._core.array_likes import host_array, unwrapped

cdef object numpy_array = numpy.ndarray


cdef int upload_all(Strided array, object host, Stream stream) except -1:
    """`host` must have the array's own dense layout."""
    cdef Py_buffer view
    PyObject_GetBuffer(host, &view, PyBUF_STRIDES)
    try:
        return upload(array.storage, array.offset, view.buf, view.len, stream)
    finally:
        PyBuffer_Release(&view)


cdef Strided stack_on_device(object items, object dtype, char order, Stream stream, int depth):
    cdef int axis
    cdef Strided part, row, result
    cdef Shape shape
    cdef AxisOrder fortran
    if depth == MAX_RANK:
        raise ValueError(f"an array can have at most {MAX_RANK} axes, but the sequences go deeper")
    parts = [
        item if isinstance(item, Strided) else from_nested(item, dtype, c"K", stream, depth + 1)
        for item in items
    ]
    shapes = {part.shape_tuple() for part in parts}
    if len(shapes) != 1:
        raise ValueError(f"the items of the sequence differ in shape: {sorted(shapes)}")
    if dtype is None:
        dtype = numpy.result_type(*{dtype_of(part.type) for part in parts})
    read_shape((len(parts), *shapes.pop()), &shape)
    for axis in range(shape.rank):
        fortran[axis] = axis
    result = new_array(&shape, &fortran[0] if order == c"F" else NULL, type_of(dtype), stream)
    row = new_view(result, result.rank - 1)
    for axis in range(row.rank):
        row.extents[axis], row.steps[axis] = result.extents[axis + 1], result.steps[axis + 1]
    count_elements(row)
    for part in parts:
        warn_if_imaginary_is_lost(part.type, row.type)
        copy_into(row, part, None, stream)
        row.offset += result.steps[0]
    return result


cdef Strided conformed(Strided array, object dtype, char order, Stream stream):
    """`array` itself if it has this dtype and order, and otherwise a copy that has."""
    cdef int type = array.type if dtype is None else type_of(dtype)
    if type == array.type and (order == c"K" or order == c"A" or array.is_dense(order == c"F")):
        return array
    warn_if_imaginary_is_lost(array.type, type)
    return copy_of(array, type, order, stream)


cdef Strided from_host(object value, object dtype, char order, Stream stream):
    """The result may be the very array that `value.__array__` gave, so it is only to be read."""
    return from_nested(value, dtype, order, stream, 0)


cdef Strided from_nested(object value, object dtype, char order, Stream stream, int depth):
    cdef Shape shape
    if dtype is not None:
        dtype = dtype_of(type_of(dtype))
    if type(value) is not numpy_array and type(value) is not list:
        if isinstance(value, numpy_array) and getattr(value, "mask", None) is not None:
            raise TypeError("a masked array would lose its mask: pass its filled() or its data")
        value = unwrapped(value, dtype)
        if isinstance(value, Strided):
            return conformed(plain_view(value), dtype, order, stream)
    host = host_array(value, dtype, chr(order))
    if host is None:
        return stack_on_device(value, dtype, order, stream, depth)
    if not host.dtype.isnative:
        host = host.astype(host.dtype.newbyteorder())
    cdef int element = type_of(host.dtype)
    read_shape(host.shape, &shape)
    cdef Strided array = new_array(&shape, NULL, element, stream)
    if not host.flags.c_contiguous:
        if not host.flags.f_contiguous:
            host = host.copy("C" if order == c"A" else "K")
        for axis, step in enumerate(host.strides):
            array.steps[axis] = step
    upload_all(array, host, stream)
    return array


cdef int check_twin(Strided array, object host, str role) except -1:
    if not isinstance(host, numpy.ndarray):
        raise TypeError(f"{role} must be a numpy.ndarray, not {type(host).__name__}")
    if host.dtype != dtype_of(array.type):
        raise TypeError(f"{role} has dtype {host.dtype}, but the array has {dtype_of(array.type)}")
    if host.shape != array.shape_tuple():
        raise ValueError(f"{role} has shape {host.shape}, but the array has {array.shape_tuple()}")
    return 0


cdef object to_host(Strided array, char order, object out, Stream stream, bint blocking):
    cdef Py_buffer view
    cdef bint fortran = reads_as_fortran(array, order)
    if out is None:
        out = numpy.empty(array.shape_tuple(), dtype_of(array.type), "F" if fortran else "C")
    else:
        check_twin(array, out, "out")
        if not out.flags.forc:
            numpy.copyto(out, to_host(array, c"A", None, stream, True))
            return out
        fortran = not out.flags.c_contiguous
    PyObject_GetBuffer(out, &view, PyBUF_STRIDES | PyBUF_WRITABLE)
    try:
        if not array.is_dense(fortran):
            if blocking:
                wait_for_other_writers(array.storage, stream)
            array = copy_of(array, array.type, c"F" if fortran else c"C", stream)
        download(
            view.buf, array.storage, array.offset, array.count * size_of(array.type), stream,
            blocking,
        )
    finally:
        PyBuffer_Release(&view)
    return out


cdef int overwrite_from_host(Strided array, object host, Stream stream) except -1:
    check_twin(array, host, "the source")
    array.check_writeable()
    if type(host) is numpy.ndarray and (
        (array.is_dense(False) and host.flags.c_contiguous)
        or (array.is_dense(True) and host.flags.f_contiguous)
    ):
        return upload_all(array, host, stream)
    return copy_into(array, from_host(host, None, c"K", stream), None, stream)


cdef Strided read_mask(object where, Stream stream):
    if where is True:
        return None
    if isinstance(where, (Strided, numpy.ndarray)) and where.dtype != bool:
        raise TypeError(f"where must be boolean, but has dtype {where.dtype}")
    return where if isinstance(where, Strided) else from_host(where, dtype_of(BOOL), c"K", stream)
