"""Shares memory with other libraries, by version 1 of DLPack and by its unversioned forerunner."""

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from cpython.object cimport PyObject
from cpython.pycapsule cimport (
    PyCapsule_GetPointer, PyCapsule_IsValid, PyCapsule_New, PyCapsule_SetName,
)
from cpython.ref cimport Py_INCREF, Py_XDECREF
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t

from gpuarray._core.element cimport dtype_of, size_of
from gpuarray._core.elementwise cimport copy_of
from gpuarray._core.strided cimport MAX_RANK, Strided
from gpuarray._runtime.storage cimport Storage
from gpuarray._runtime.stream cimport Stream, stream_on

import importlib
import operator

import numpy

from gpuarray._runtime import backend
from gpuarray._runtime.device import Device
from gpuarray._runtime.stream import external_stream, null_stream, per_thread_stream


cdef extern from "Python.h":
    int Py_IsInitialized() nogil


# The layouts and numbers below are fixed by the DLPack specification.
cdef struct Tensor:
    void* data
    int32_t device_kind
    int32_t device_id
    int32_t rank
    uint8_t code
    uint8_t bits
    uint16_t lanes
    int64_t* extents
    int64_t* steps  # in elements; NULL means C order
    uint64_t offset

cdef struct Unversioned:
    Tensor tensor
    void* context
    void (*deleter)(Unversioned*) noexcept nogil

cdef struct Versioned:
    uint32_t major
    uint32_t minor
    void* context
    void (*deleter)(Versioned*) noexcept nogil
    uint64_t flags
    Tensor tensor

cdef enum:
    READ_ONLY = 1
    COPIED = 2
    BFLOAT = 4

CPU, CUDA, ROCM = 1, 2, 10
cdef dict codes = {"i": 0, "u": 1, "f": 2, "V": BFLOAT, "c": 5, "b": 6}
cdef dict families = {0: "int", 1: "uint", 2: "float", BFLOAT: "bfloat", 5: "complex", 6: "bool"}


# One allocation holds all that an export needs.
cdef struct Export:
    Versioned versioned
    Unversioned unversioned
    PyObject* storage
    int64_t extents[MAX_RANK]
    int64_t steps[MAX_RANK]


def device_kind():
    """DLPack's number for the devices of the running back end."""
    name = backend.active().name
    return CUDA if name.startswith("cuda") else ROCM if name == "rocm" else CPU


cdef void release(Export* export) noexcept nogil:
    if Py_IsInitialized():  # a consumer may outlive the interpreter
        with gil:
            Py_XDECREF(export.storage)
    PyMem_RawFree(export)


cdef void delete_versioned(Versioned* managed) noexcept nogil:
    release(<Export*>managed.context)


cdef void delete_unversioned(Unversioned* managed) noexcept nogil:
    release(<Export*>managed.context)


cdef void destroy_capsule(object capsule) noexcept:
    """A consumer renames the capsule, and then it calls the deleter itself."""
    if PyCapsule_IsValid(capsule, "dltensor_versioned"):
        delete_versioned(<Versioned*>PyCapsule_GetPointer(capsule, "dltensor_versioned"))
    elif PyCapsule_IsValid(capsule, "dltensor"):
        delete_unversioned(<Unversioned*>PyCapsule_GetPointer(capsule, "dltensor"))


cdef Stream consumer_stream(object handle, int device):
    """The stream that a consumer names, other than -1. None stands for the host."""
    kind = device_kind()
    if handle is None:
        return None if kind == CPU else null_stream(device)
    if kind == CPU or handle < 0 or (handle == 0 if kind == CUDA else 1 <= handle <= 2):
        raise ValueError(f"{handle} names no stream of a device of DLPack's kind {kind}")
    if handle <= 2:
        return per_thread_stream(device) if handle == 2 else null_stream(device)
    return external_stream(device, handle)


cdef int hand_over(Storage storage, Stream consumer) except -1:
    """The consumer may write, so it comes after the readers of the storage too."""
    cdef Stream user
    for user in [storage.home, *(storage.visitors or ())]:
        if consumer is None:
            user.wait_for(user.mark())
        elif user is not consumer:
            consumer.follow(user, user.mark())
    if consumer is not None:
        storage.acquire(consumer, True)
    return 0


cdef object export_host_copy(Strided array, object stream, object max_version, object copy):
    if copy is not None and not copy:
        raise BufferError("copy=False cannot be met: the host needs a copy of device memory")
    with Device(array.storage.device_id):
        host = array.get(order="A")
    if max_version is None or numpy.__version__.startswith("2.0."):
        return host.__dlpack__(stream=stream)
    return host.__dlpack__(stream=stream, max_version=max_version, copy=copy)


cdef object capsule_of(Strided array, uintptr_t address, bint versioned, uint64_t flags):
    cdef Tensor tensor
    cdef int axis, size = size_of(array.type)
    tensor.data, tensor.offset, tensor.rank = <void*>address, 0, array.rank
    tensor.device_kind, tensor.device_id = device_kind(), array.storage.device_id
    tensor.code, tensor.bits, tensor.lanes = codes[dtype_of(array.type).kind], 8 * size, 1
    cdef Export* export = <Export*>PyMem_RawMalloc(sizeof(Export))
    if export == NULL:
        raise MemoryError
    for axis in range(array.rank):
        export.extents[axis], export.steps[axis] = array.extents[axis], array.steps[axis] // size
    tensor.extents, tensor.steps = export.extents, export.steps
    export.versioned = Versioned(1, 0, export, delete_versioned, flags, tensor)
    export.unversioned = Unversioned(tensor, export, delete_unversioned)
    export.storage = <PyObject*>array.storage
    Py_INCREF(array.storage)
    try:
        if versioned:
            return PyCapsule_New(&export.versioned, "dltensor_versioned", destroy_capsule)
        return PyCapsule_New(&export.unversioned, "dltensor", destroy_capsule)
    except MemoryError:
        release(export)
        raise


def export(Strided array not None, stream, max_version, dl_device, copy):
    """`ndarray.__dlpack__`."""
    cdef int axis, device = array.storage.device_id
    for name, pair in (("max_version", max_version), ("dl_device", dl_device)):
        if pair is not None and (not isinstance(pair, tuple) or len(pair) != 2):
            raise TypeError(f"{name} must be None or a tuple of two integers, but got {pair!r}")
    if isinstance(copy, str):
        raise ValueError(f"copy must be True, False or None, but got {copy!r}")
    if dl_device is not None and dl_device != (device_kind(), device):
        if dl_device == (CPU, 0):
            return export_host_copy(array, stream, max_version, copy)
        raise BufferError(f"cannot export from device {(device_kind(), device)} to {dl_device}")
    stream = None if stream is None else operator.index(stream)
    cdef Stream consumer = None if stream == -1 else consumer_stream(stream, device)
    cdef bint versioned = max_version is not None and max_version[0] >= 1
    cdef uint64_t flags = READ_ONLY if array.read_only or array.is_scalar else 0
    if copy or (copy is None and array.is_scalar and not versioned):
        array, flags = copy_of(array, array.type, c"K", stream_on(device)), COPIED
    if flags == READ_ONLY and not versioned:
        raise BufferError("a read-only array needs max_version=(1, 0) or later, or copy=True")
    for axis in range(array.rank):
        if array.count and array.extents[axis] > 1 and array.steps[axis] % size_of(array.type):
            raise BufferError(f"DLPack counts strides in elements, but these are {array.strides}")
    address = array.storage.expose() + array.offset if array.count else 0
    if stream != -1:
        hand_over(array.storage, consumer)
    return capsule_of(array, address, versioned, flags)


cdef object dtype_for(const Tensor* tensor):
    name = families.get(tensor.code, f"code {tensor.code} of ") + str(tensor.bits)
    if tensor.lanes == 1 and name == "bfloat16":
        return numpy.dtype(importlib.import_module("ml_dtypes").bfloat16)
    name = "bool" if name == "bool8" else name
    if tensor.lanes != 1 or name not in numpy.sctypeDict or name in ("float128", "complex256"):
        raise BufferError(f"gpuarray has no dtype for DLPack's {name} in {tensor.lanes} lanes")
    return numpy.dtype(name)


@cython.final
@cython.no_gc_clear
cdef class Imported:
    """The tensor of a capsule. It is given back when this dies, once `stream` has done with it."""

    cdef Versioned* versioned
    cdef Unversioned* unversioned
    cdef public Stream stream
    cdef readonly object address, shape, strides, dtype
    cdef readonly bint read_only, has_flags

    def __cinit__(self, capsule):
        cdef Versioned* versioned = NULL
        cdef Unversioned* unversioned = NULL
        if PyCapsule_IsValid(capsule, "dltensor_versioned"):
            versioned = <Versioned*>PyCapsule_GetPointer(capsule, "dltensor_versioned")
            if versioned.major != 1:
                raise BufferError(f"DLPack {versioned.major} is not supported, only DLPack 1")
            self.read_only, self.has_flags = versioned.flags & READ_ONLY, True
            self.describe(&versioned.tensor)
            PyCapsule_SetName(capsule, "used_dltensor_versioned")
        elif PyCapsule_IsValid(capsule, "dltensor"):
            unversioned = <Unversioned*>PyCapsule_GetPointer(capsule, "dltensor")
            self.describe(&unversioned.tensor)
            PyCapsule_SetName(capsule, "used_dltensor")
        else:
            raise BufferError(f"__dlpack__ must return an unused capsule, but gave {capsule!r}")
        self.versioned, self.unversioned = versioned, unversioned

    cdef int describe(self, const Tensor* tensor) except -1:
        if not 0 <= tensor.rank <= MAX_RANK:
            raise BufferError(f"an array can have at most {MAX_RANK} axes, not {tensor.rank}")
        self.address = <uintptr_t>tensor.data + tensor.offset
        self.dtype = dtype_for(tensor)
        self.shape = tuple([tensor.extents[i] for i in range(tensor.rank)])
        if tensor.steps != NULL:
            size = self.dtype.itemsize
            self.strides = tuple([size * tensor.steps[i] for i in range(tensor.rank)])
        return 0

    def __del__(self):
        # The producer may reuse the memory at once, on a stream that does not follow ours.
        if self.stream is not None:
            self.stream.wait_for(self.stream.mark())

    def __dealloc__(self):
        if self.versioned != NULL and self.versioned.deleter != NULL:
            self.versioned.deleter(self.versioned)
        if self.unversioned != NULL and self.unversioned.deleter != NULL:
            self.unversioned.deleter(self.unversioned)
