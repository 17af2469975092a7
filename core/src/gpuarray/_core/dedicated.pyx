"""Launches dedicated kernels, and packs their `Params` from Python values."""

cimport cython
from cpython.long cimport PyLong_AsUnsignedLongLongMask
from libc.stdint cimport int64_t, uint64_t

from gpuarray._core.element cimport set_immediate, type_of
from gpuarray._core.kernel cimport launch_arguments
from gpuarray._core.plans cimport Axis, Layout, Operand, Slots, mark_misaligned
from gpuarray._core.shapes cimport may_overlap as overlaps
from gpuarray._core.strided cimport MAX_RANK, Strided, address_bits
from gpuarray._runtime.launch cimport Function
from gpuarray._runtime.stream cimport current_stream, fault_address

import re

from gpuarray._kernels import tiers
from gpuarray._kernels.dedicated.entry import Dedicated

cdef enum:
    MAX_WALKED = 8  # the strides of an Axis in layout.h
    LARGEST_FIELD = 8 + MAX_RANK * (3 + MAX_WALKED) * 8

cdef dict launchers = {}


cdef class Field:
    cdef int put(self, Arguments& arguments, Stream stream) except -1:
        raise NotImplementedError


@cython.final
cdef class FaultRecord(Field):
    cdef int put(self, Arguments& arguments, Stream stream) except -1:
        arguments.put(fault_address(stream))
        return 0


FAULT = FaultRecord()


@cython.final
cdef class Written(Field):
    """A pointer to the first element of an array that the kernel writes."""

    cdef Strided array

    def __cinit__(self, Strided array not None):
        self.array = array

    cdef int put(self, Arguments& arguments, Stream stream) except -1:
        arguments.put(self.array.storage.acquire(stream, True) + self.array.offset)
        return 0


@cython.final
cdef class Typed(Field):
    """An `Operand`: an array of any dtype and alignment, or a scalar, seen as `dtype`."""

    cdef object value
    cdef int type
    cdef bint write

    def __cinit__(self, value, dtype, bint write=False):
        self.value, self.type, self.write = value, type_of(dtype), write

    cdef int put(self, Arguments& arguments, Stream stream) except -1:
        cdef Operand operand
        cdef Strided array
        if isinstance(self.value, Strided):
            array = self.value
            array.bind(&operand, self.type, stream, self.write)
            mark_misaligned(operand, address_bits(array))
        else:
            set_immediate(&operand, self.value, self.type)
        arguments.put(operand)
        return 0


@cython.final
cdef class Divisor(Field):
    """A `Divisor<u64>`."""

    cdef int64_t value

    def __cinit__(self, int64_t value):
        self.value = value

    cdef int put(self, Arguments& arguments, Stream stream) except -1:
        arguments.put_divisor[uint64_t](self.value)
        return 0


@cython.final
cdef class Walk(Field):
    """A `Walk<Wide, N>` through `shape` in C order, for N operands with these byte strides.

    If `fits_narrow`, setting `narrow` makes it a `Walk<Narrow, N>`.
    """

    cdef Layout layout
    cdef int operands
    cdef public bint narrow

    def __cinit__(self, shape, *strides):
        cdef Axis* axis
        cdef int d, n
        if len(shape) > MAX_RANK or len(strides) > MAX_WALKED:
            raise ValueError(f"a walk has at most {MAX_RANK} axes and {MAX_WALKED} operands")
        self.operands = len(strides)
        for d in reversed(range(len(shape))):
            if shape[d] != 1:
                axis = self.layout.add(shape[d])
                for n in range(self.operands):
                    axis.strides[n] = strides[n][d]
        self.layout.merge(self.operands)

    @property
    def size(self):
        return self.layout.size()

    @property
    def rank(self):
        """The axes that remain once neighbours are merged."""
        return self.layout.rank

    @property
    def fits_narrow(self):
        return self.layout.narrow(self.operands)

    cdef int put(self, Arguments& arguments, Stream stream) except -1:
        arguments.put_walk(self.layout, Slots.first(self.operands), not self.narrow)
        return 0


@cython.final
cdef class Launcher:
    """One dedicated kernel."""

    def __call__(self, int64_t blocks, *fields):
        """Queue it on the current stream. Each value fills the next field of its `Params`.

        An int is an `i64` or `u64`, a float an `f64`, None a null pointer, an array a pointer to
        its first element for reading, and `FAULT` a `Fault*`. Bytes go in as they are.
        """
        cdef Stream stream = current_stream()
        cdef Arguments arguments
        cdef Strided array
        cdef char byte
        for field in fields:
            if arguments.size + LARGEST_FIELD > sizeof(arguments.bytes):
                check_room(arguments, field)
            if isinstance(field, int):
                arguments.put(<uint64_t>PyLong_AsUnsignedLongLongMask(field))
            elif isinstance(field, Strided):
                array = field
                arguments.put(array.storage.acquire(stream, False) + array.offset)
            elif isinstance(field, Field):
                (<Field>field).put(arguments, stream)
            elif field is None:
                arguments.put(<uint64_t>0)
            elif isinstance(field, float):
                arguments.put(<double>field)
            elif type(field) is bytes:
                check_room(arguments, field)
                for byte in <bytes>field:
                    arguments.put(byte)
                arguments.align(8)
            else:
                raise TypeError(f"{self.name} cannot take a {type(field).__name__}")
        arguments.blocks = blocks
        self.run(arguments, stream)

    cdef int run(self, Arguments& arguments, Stream stream) except -1:
        function = self.functions.get(stream.device_id)
        if function is None:
            if self.recipe is None:
                function = tiers.dedicated(self.name, stream.device_id)
            else:
                function = tiers.at_first_use(self.recipe, stream.device_id)
            self.functions[stream.device_id] = function
        return launch_arguments(<Function>function, self.threads, arguments, stream)


cdef int check_room(Arguments& arguments, object field) except -1:
    cdef size_t size = sizeof(Operand)
    if type(field) is bytes:
        size = len(field) + 7 & ~7
    elif type(field) is Walk:
        size = 8 + (3 + (<Walk>field).operands) * (6 * 4 if (<Walk>field).narrow else MAX_RANK * 8)
    if arguments.size + size > sizeof(arguments.bytes):
        raise ValueError(f"a kernel's arguments must fit in {sizeof(arguments.bytes)} bytes")
    return 0


cpdef Launcher dedicated(str name):
    """The kernel of this name in `gpuarray._kernels.dedicated`."""
    cdef Launcher launcher = launchers.get(name)
    if launcher is None:
        launcher = Launcher()
        launcher.name, launcher.functions = name, {}
        launcher.threads = tiers.dedicated_threads(name)
        launchers[name] = launcher
    return launcher


def on_demand(str header, str kernel, int threads=256, int resident=0, str prelude=""):
    """A kernel that is written as a dedicated one is, but compiled at its first launch.

    The arguments are those of `Dedicated`, where `kernel` is `struct`.
    No text of a user's may be among them.
    """
    key = header, kernel, threads, resident, prelude
    cdef Launcher launcher = launchers.get(key)
    if launcher is None:
        launcher = Launcher()
        launcher.name = "_".join(re.findall("[A-Za-z0-9]+", kernel))
        launcher.threads, launcher.functions = threads, {}
        launcher.recipe = Dedicated(launcher.name, "", *key).recipe
        launchers[key] = launcher
    return launcher


def alignment_of(Strided array not None):
    """The largest power of two up to 16 that divides the address of the first element."""
    cdef uint64_t bits = array.storage.address() + array.offset | 16
    return bits & -bits


def may_overlap(Strided a not None, Strided b not None):
    """False only if the two arrays share no byte."""
    return overlaps(a, b)
