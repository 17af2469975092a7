"""Puts an array into memory: for the constructor, and again for `resize`."""

from cpython.mem cimport PyMem_Free
from cpython.number cimport PyIndex_Check, PyNumber_AsSsize_t
from cpython.object cimport PyObject
from cpython.ref cimport _Py_REFCNT

from gpuarray._core.element cimport size_of
from gpuarray._core.shapes cimport read_shape, reads_as_fortran
from gpuarray._core.strided cimport AxisOrder, Shape, new_array, new_view
from gpuarray._runtime.storage cimport adopt, allocate
from gpuarray._runtime.stream cimport Stream, current_stream, stream_on
from gpuarray._runtime.transfer cimport copy, fill


cdef tuple reach(Strided array, object strides):
    """Sets the strides, if given. Returns the bytes that the elements span, around the first."""
    if strides is None:
        return 0, array.count * size_of(array.type)
    if PyIndex_Check(strides) and not getattr(strides, "ndim", 0):
        strides = (strides,)
    strides = [PyNumber_AsSsize_t(step, ValueError) for step in strides]
    if len(strides) != array.rank:
        raise ValueError(f"strides {strides} do not match shape {array.shape_tuple()}")
    for axis in range(array.rank):
        array.steps[axis] = strides[axis]
    if array.count == 0:
        return 0, 0
    reaches = [(n - 1) * step for n, step in zip(array.shape_tuple(), strides)]
    return (
        sum([each for each in reaches if each < 0]),
        sum([each for each in reaches if each > 0]) + size_of(array.type),
    )


cdef int place(Strided array, object memory, object offset, object strides) except -1:
    cdef Strided buffer
    cdef Py_ssize_t nbytes = array.count * size_of(array.type)
    if memory is None and strides is None:
        array.storage = allocate(nbytes, current_stream())
        return 0
    low, high = reach(array, strides)
    # The memory spans from `before` bytes ahead of `start` to `after` bytes past it.
    storage, start, before, after = None, 0, 0, nbytes
    if isinstance(memory, Strided):
        buffer = memory
        if not buffer.is_dense(False) and not buffer.is_dense(True):
            raise ValueError(f"the buffer must be contiguous, but has strides {memory.strides}")
        storage, start, after = buffer.storage, buffer.offset, buffer.count * size_of(buffer.type)
        array.owner = buffer if buffer.owner is None else buffer.owner
        array.read_only = buffer.read_only or buffer.is_scalar
    elif memory is not None:
        storage, start, after = adopt(memory)
        before = start
    offset = 0 if memory is None else PyNumber_AsSsize_t(offset, OverflowError)
    if after >= 0 and (low + offset < -before or high + offset > after):
        raise (TypeError if strides is None else ValueError)(
            f"an array of shape {array.shape_tuple()} spans bytes {low + offset} to "
            f"{high + offset}, but its memory spans {-before} to {after}"
        )
    array.storage = allocate(nbytes, current_stream()) if memory is None else storage
    array.offset = start + offset
    return 0


cdef int check_sole_owner(Strided array, bint refcheck, bint is_shared) except -1:
    if array.owner is not None:
        raise ValueError("cannot resize a view, which does not own its data: use gpuarray.resize")
    is_shared |= array.storage.exported or _Py_REFCNT(<PyObject*>array.storage) > 1
    if refcheck and is_shared:
        raise ValueError(
            "cannot resize an array that references or is referenced by another object: "
            "use gpuarray.resize, or refcheck=False to leave the others with the old memory"
        )
    return 0


cdef int resize(Strided array, object shape, bint refcheck, bint is_shared) except -1:
    cdef Shape wanted
    cdef AxisOrder axes
    cdef Stream stream = stream_on(array.storage.device_id)
    cdef size_t kept, nbytes
    read_shape(shape, &wanted)
    if array.is_scalar:
        array.check_writeable()
    if not array.is_dense(False) and not array.is_dense(True):
        raise ValueError(f"only a contiguous array can be resized, not strides {array.strides}")
    for axis in range(wanted.rank):
        axes[axis] = axis if reads_as_fortran(array, c"A") else wanted.rank - 1 - axis
    cdef Strided model = new_view(array, 0)
    model.set_dense(&wanted, axes)  # rejects a size that overflows
    if model.count != array.count:
        model = None  # it refers to the storage
        array.storage.acquire(stream, True)  # and so may deferred work
        check_sole_owner(array, refcheck, is_shared)
        model = new_array(&wanted, axes, array.type, stream)
        nbytes = model.count * size_of(array.type)
        kept = min(model.count, array.count) * size_of(array.type)
        copy(model.storage, 0, array.storage, array.offset, kept, stream)
        fill(model.storage, kept, 0, nbytes - kept, stream)
    if array.extents != array.inline_axes:
        PyMem_Free(array.extents)
    array.set_rank(0)
    array.set_dense(&wanted, axes)
    array.storage, array.offset = model.storage, model.offset
    return 0
