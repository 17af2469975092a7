"""What the public creation and conversion functions need from the core."""

from gpuarray._core.element cimport dtype_of, type_of, warn_if_imaginary_is_lost
from gpuarray._core.elementwise cimport copy_into, copy_of, filled
from gpuarray._core.fusion.forcing cimport compute_together
from gpuarray._core.host cimport from_host, read_mask
from gpuarray._core.shapes cimport order_like, read_order, read_shape, reads_as_fortran
from gpuarray._core.strided cimport AxisOrder, Shape, Strided, new_array
from gpuarray._core.subclassing cimport inherit, is_plain, plain_view
from gpuarray._core.views cimport broadcast_view
from gpuarray._runtime.stream cimport Stream, current_stream

import numpy

from gpuarray._core.array_likes import unwrapped

cdef object numpy_array = numpy.ndarray


cpdef object contents(object value, object dtype, object copy):
    """The array that the `__array__` of `value` gives, or else `value`."""
    if type(value) is numpy_array or type(value) is list or isinstance(value, Strided):
        return value
    dtype = None if dtype is None else dtype_of(type_of(dtype))
    return unwrapped(value, dtype, None if copy is None or copy else False)


def to_array(value, dtype=None, order=None, copy=None, bint subok=False):
    """`value` on the device. `copy` is True, False, or None to copy only if it must.

    A subclass is kept only with `subok`.
    """
    cdef Strided array
    if is_plain(value) and dtype is None and order is None and not copy:
        if not (<Strided>value).is_scalar:
            return value
    cdef char letter = read_order(order, "CFAK", c"K")
    if isinstance(copy, str):
        raise ValueError(f"copy must be True, False or None, but got {copy!r}")
    value = contents(value, dtype, copy)
    if not isinstance(value, Strided):
        if copy is not None and not copy:
            raise ValueError("copy=False cannot be met: host data must be copied to the device")
        return from_host(value, dtype, letter, current_stream())
    array = value
    cdef int type = array.type if dtype is None else type_of(dtype)
    cdef bint in_order = array.is_dense(letter == c"F") or letter == c"K" or letter == c"A"
    if not copy and type == array.type and in_order and not array.is_scalar:
        return array if subok else plain_view(array)
    if copy is not None and not copy:
        raise ValueError("copy=False cannot be met for a scalar, or for another dtype or order")
    warn_if_imaginary_is_lost(array.type, type)
    array = copy_of(array, type, letter, current_stream())
    return inherit(array, value) if subok else array


def as_operand(value):
    """`value` on the device, to be read: unlike `to_array`, this never copies a device array."""
    if isinstance(value, Strided):
        return value
    value = contents(value, None, None)
    return value if isinstance(value, Strided) else from_host(value, None, c"K", current_stream())


def allocate_filled(shape, dtype, order, value):
    """A new array with `value`, a number that `dtype` takes, in every element."""
    cdef int axis
    cdef Shape extents
    cdef AxisOrder fortran
    read_shape(shape, &extents)
    for axis in range(extents.rank):
        fortran[axis] = axis
    cdef int type = type_of(dtype)
    cdef bint is_fortran = read_order(order, "CF", c"C") == c"F"
    return filled(&extents, &fortran[0] if is_fortran else NULL, type, value, current_stream())


def allocate_like(Strided model not None, dtype, order, shape, value=None):
    """An array that takes what is None from `model`. Without a `value` it is uninitialised."""
    cdef int axis
    cdef char letter = read_order(order, "CFAK", c"K")
    cdef Shape extents
    cdef AxisOrder axes
    model.get_shape(&extents)
    if shape is not None:
        read_shape(shape, &extents)
    order_like(model, letter, axes)
    if extents.rank != model.rank:
        fortran = reads_as_fortran(model, letter)
        for axis in range(extents.rank):
            axes[axis] = axis if fortran else extents.rank - 1 - axis
    type = model.type if dtype is None else type_of(dtype)
    if value is not None:
        return filled(&extents, axes, type, value, current_stream())
    return new_array(&extents, axes, type, current_stream())


def copy_where(Strided target not None, Strided source not None, where):
    """Copy the elements that `where` selects from `source`, which has the shape of `target`."""
    cdef Stream stream = current_stream()
    cdef Strided mask = read_mask(where, stream)
    target.check_writeable()
    if mask is not None:
        mask = broadcast_view(mask, target.shape_tuple())
    warn_if_imaginary_is_lost(source.type, target.type)
    copy_into(target, source, mask, stream)


def evaluate(*arrays):
    """Return once the work that computes these arrays is queued. It does not wait for the device.

    Call it on the results of code that you time, and then synchronise.
    """
    cdef Strided array
    for each in arrays:
        if not isinstance(each, Strided):
            raise TypeError(f"evaluate takes gpuarray arrays, not {type(each).__name__}")
    if len(arrays) > 1:
        compute_together([(<Strided>each).storage for each in arrays])
    for array in arrays:
        array.storage.acquire(array.storage.home, False)


def address_of(Strided array not None):
    """The address of the first element, only to be compared: it does not count as an export."""
    return array.storage.peek() + array.offset


def stands_for_scalar(value):
    """Whether `value` is a device array in a place where NumPy would have a scalar."""
    return isinstance(value, Strided) and (<Strided>value).is_scalar
