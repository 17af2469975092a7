"""Copies of arrays from one device to another.

Note "Who asked"
----------------
`a.copy()`, `array` and `copyto` cross devices, as CuPy's do. Our own routines call them too, on
operands that may be on the wrong device. That mistake must raise in every routine alike, and not
only in those that happen to copy nothing. So these cross only for a caller outside the package.
The question is asked only once two devices are involved.
"""

from gpuarray._core.element cimport size_of
from gpuarray._core.elementwise cimport copy_of
from gpuarray._core.shapes cimport order_like, read_order
from gpuarray._core.strided cimport AxisOrder, Shape, Strided, new_array
from gpuarray._core.subclassing cimport inherit, is_plain
from gpuarray._runtime.storage cimport Storage
from gpuarray._runtime.stream cimport Stream, Ticket, current_stream, stream_on, thread_state
from gpuarray._runtime.transfer cimport copy as copy_range

import sys

import numpy

from gpuarray._core.construction import contents, to_array
from gpuarray._runtime.device import Device
from gpuarray._runtime.transfer import prepare_crossing

cdef object numpy_array = numpy.ndarray
cdef frozenset PLAIN = frozenset({bool, int, float, complex, tuple})
cdef frozenset FRONT_DOORS = frozenset({
    "gpuarray._core.function_protocol",
    "gpuarray._routines.conversion",
    "gpuarray._routines.placement",
})


cdef bint user_asked(int depth=0) except -1:
    try:
        frame = sys._getframe(depth)
    except ValueError:  # a thread that runs no Python code
        return True
    while frame is not None and frame.f_globals.get("__name__") in FRONT_DOORS:
        frame = frame.f_back
    return frame is None or not str(frame.f_globals.get("__name__")).startswith("gpuarray.")


cdef inline bint is_jaxs(object kind) except -1:
    return kind.__module__.partition(".")[0] in ("jax", "jaxlib")


cdef inline bint is_elsewhere(object value) except -1:
    return isinstance(value, Strided) and (
        (<Strided>value).storage.device_id != thread_state().device_id
    )


cdef bint have_same_steps(Strided first, Strided second) noexcept:
    cdef int axis
    for axis in range(first.rank):
        if first.extents[axis] > 1 and first.steps[axis] != second.steps[axis]:
            return False
    return True


cdef int hold_back_users(Storage source, Stream reader) except -1:
    """Keep later work on `source`, on any stream, behind what `reader` has queued."""
    cdef Stream user
    cdef Ticket ticket = reader.mark()
    for user in [source.home, *(source.visitors or ())]:
        if user is reader or (user.retired and user is not source.home):
            continue
        if user.parked or user.frozen or (user.thread and user.thread != thread_state().thread):
            return reader.wait_for(ticket)  # since nothing can be queued on that stream
        user.follow(reader, ticket)
    # A stream that comes to it for the first time follows its home, as it does for new memory.
    source.born = source.home.issued
    source.home.allocated_since_mark = True
    return 0


cdef Strided carried(Strided array, char order, Stream stream):
    """A plain copy on the device of `stream`. The source's device packs it if it must."""
    cdef Shape shape
    cdef AxisOrder axes
    cdef Stream reader = stream_on(array.storage.device_id)
    prepare_crossing(array.storage, reader, stream)
    array.get_shape(&shape)
    order_like(array, order, axes)
    cdef Strided result = new_array(&shape, axes, array.type, stream)
    result.is_scalar = array.is_scalar
    cdef Storage source = array.storage
    if not have_same_steps(array, result):
        array = copy_of(array, array.type, order, reader)
    copy_range(
        result.storage, 0, array.storage, array.offset, array.count * size_of(array.type), stream
    )
    if array.count:
        hold_back_users(source, reader)
    return result


def carry(Strided array not None, order, Stream stream not None):
    """A plain copy of an array of another device, queued on `stream`. A scalar stays one."""
    return carried(array, read_order(order, "CFAK", c"K"), stream)


def copy_here(Strided array not None, order):
    """`ndarray.copy`, but for its class, of an array that is not on the current device."""
    cdef char letter = read_order(order, "CFAK", c"C")
    if user_asked():
        return carried(array, letter, current_stream())
    return copy_of(array, array.type, letter, current_stream())  # which refuses


def fetch(value, dtype=None, order=None, copy=None, bint subok=False):
    """`to_array` for the public conversions, which also take an array of another device."""
    cdef Strided array
    kind = type(value)
    if not (isinstance(value, Strided) or kind is numpy_array or kind is list or kind in PLAIN):
        value = contents(value, dtype, copy)
        # JAX's arrays never change, so a copy is as good, and it can be written as an upload can.
        if copy is None and isinstance(value, Strided) and is_jaxs(kind) and user_asked():
            array = value
            value = copy_of(array, array.type, c"K", stream_on(array.storage.device_id))
    if not is_elsewhere(value):
        if is_plain(value) and dtype is None and order is None and not copy:
            if not (<Strided>value).is_scalar:
                return value
        return to_array(value, dtype, order, copy, subok)
    if isinstance(copy, str) or not user_asked():
        return to_array(value, dtype, order, copy, subok)
    array = value
    # CuPy would move it, but then a write to `asarray(a)` would silently miss `a`.
    if not copy:
        with Device(array.storage.device_id):
            return to_array(array, dtype, order, copy, subok)
    array = carried(array, read_order(order, "CFAK", c"K"), current_stream())
    array.is_scalar = False
    array = to_array(array, dtype)
    return inherit(array, value) if subok else array


def is_crossing(first, second=None):
    """Whether either is an array of another device, in a function that a user has called."""
    return (is_elsewhere(first) or is_elsewhere(second)) and user_asked(1)
