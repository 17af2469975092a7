"""Calls a library's C function with arrays, on the current stream."""

cimport cython
from libc.stdint cimport INT32_MAX, INT32_MIN, int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from gpuarray._core.strided cimport Strided
from gpuarray._runtime.backend cimport check
from gpuarray._runtime.stream cimport Stream, after_queueing, current_stream, journal

import operator

import numpy


cdef extern from "foreign_call.h" nogil:
    enum:
        MAX_WORDS
        MAX_DOUBLES

    struct ForeignCall:
        void* function
        int64_t words[MAX_WORDS]
        double doubles[MAX_DOUBLES]
        char cells[MAX_WORDS][16]
        int status

    void perform_call(void* data) noexcept


cdef enum Role:
    HANDLE, RESULT, INT, LONG, MEMBER, CHAR, DOUBLE, OBJECT, READ, WRITE, SCALAR, HOST

cdef dict ROLES = {
    "handle": HANDLE, "result": RESULT, "int": INT, "long": LONG, "size": LONG, "member": MEMBER,
    "char": CHAR, "double": DOUBLE, "object": OBJECT, "in": READ, "out": WRITE, "scalar": SCALAR,
    "host": HOST,
}


@cython.final
cdef class Parameter:
    """`detail` is an enumeration's values by key, or the dtype that a pointer points to.

    If `any_dtype`, only a scalar is held to that dtype.
    """

    cdef Role role
    cdef object detail
    cdef bint any_dtype
    cdef Py_UCS4 code

    def __cinit__(self, str role, detail=None, bint any_dtype=False):
        self.role, self.detail, self.any_dtype = ROLES[role], detail, any_dtype
        self.code = detail.char if isinstance(detail, numpy.dtype) else 0

    cdef int store(self, value, char* cell) except -1:
        cdef bytes stored
        memset(cell, 0, 16)
        if type(value) is int or type(value) is float:
            if self.code in "fF":
                (<float*>cell)[0] = <double>value
                return 0
            if self.code in "dD":
                (<double*>cell)[0] = value
                return 0
        stored = numpy.array(value, self.detail).reshape(()).tobytes()
        memcpy(cell, <char*>stored, len(stored))
        return 0

    cdef object load(self, const char* cell):
        if self.code == "d":
            return (<const double*>cell)[0]
        return (<const int32_t*>cell)[0] if self.code == "i" else (<const int64_t*>cell)[0]


@cython.final
cdef class ForeignFunction:
    """A function that returns a status. A call returns its results: none, one, or a tuple.

    `handle(stream)` gives the argument for a handle. `failed(name, status, device, may_repeat)`
    raises, or returns True if it has made room for another try.
    """

    cdef str name
    cdef void* function
    cdef tuple parameters
    cdef object handle, failed
    cdef bint synchronous
    cdef int passed, results

    def __cinit__(self, str name, uint64_t address, parameters, handle, failed, bint synchronous):
        cdef Parameter parameter
        cdef int doubles = 0
        self.name, self.function, self.parameters = name, <void*>address, tuple(parameters)
        self.handle, self.failed, self.synchronous = handle, failed, synchronous
        for parameter in self.parameters:
            self.passed += parameter.role not in (HANDLE, RESULT)
            self.results += parameter.role == RESULT
            doubles += parameter.role == DOUBLE
        if len(self.parameters) > MAX_WORDS or doubles > MAX_DOUBLES:
            raise ValueError(f"{name} has more parameters than a call can pass")

    def __call__(self, *arguments):
        cdef Stream stream = current_stream()
        cdef ForeignCall call
        cdef Parameter parameter
        self.fill(&call, stream, arguments)
        run(&call, stream)
        # Only what makes an object, and so has a result, is sure to have changed no operand.
        if call.status and self.failed(self.name, call.status, stream.device_id, self.results > 0):
            run(&call, stream)
            if call.status:
                self.failed(self.name, call.status, stream.device_id, False)
        if journal() is not None:
            journal().append(self.name)
        if self.synchronous and stream.capture is None:
            stream.synchronize()
        if not self.results:
            return None
        results = [
            parameter.load(call.cells[place])
            for place, parameter in enumerate(self.parameters)
            if parameter.role == RESULT
        ]
        return results[0] if self.results == 1 else tuple(results)

    cdef int fill(self, ForeignCall* call, Stream stream, tuple arguments) except -1:
        cdef Parameter parameter
        cdef int place, taken = 0, words = 0, doubles = 0
        if len(arguments) != self.passed:
            raise TypeError(f"{self.name} takes {self.passed} arguments, not {len(arguments)}")
        call.function = self.function
        for place in range(len(self.parameters)):
            parameter = <Parameter>self.parameters[place]
            if parameter.role == DOUBLE:
                call.doubles[doubles] = arguments[taken]
                doubles, taken = doubles + 1, taken + 1
                continue
            if parameter.role == HANDLE:
                call.words[words] = self.handle(stream)
            elif parameter.role == RESULT:
                call.words[words] = <int64_t>memset(call.cells[place], 0, 16)
            else:
                value = arguments[taken]
                call.words[words] = self.word(parameter, value, call.cells[place], stream)
                taken += 1
            words += 1
        return 0

    cdef int64_t word(self, Parameter parameter, value, char* cell, Stream stream) except? -1:
        cdef Role role = parameter.role
        cdef int64_t number
        cdef Strided array
        if role == INT or role == LONG:
            number = value if type(value) is int else operator.index(value)
            if role == INT and not INT32_MIN <= number <= INT32_MAX:
                raise ValueError(
                    f"{self.name} counts in 32 bits, and {value:,} is too many: "
                    "work in smaller parts"
                )
            return number
        if role == MEMBER:
            return (<dict>parameter.detail)[value]
        if role == CHAR:
            return ord(value)
        if value is None:
            return 0
        if role == OBJECT:
            return value
        if role == SCALAR and not isinstance(value, Strided):
            parameter.store(value, cell)
            return <int64_t>cell
        if not (parameter.any_dtype or value.dtype is parameter.detail):
            if value.dtype != parameter.detail:
                raise TypeError(
                    f"{self.name} takes an array of {parameter.detail} here, not of {value.dtype}"
                )
        if role == HOST:
            return value.ctypes.data
        array = value
        return <int64_t>(array.storage.acquire(stream, role == WRITE) + array.offset)


cdef void perform(void* call) noexcept:
    with nogil:
        perform_call(call)


cdef int run(ForeignCall* call, Stream stream) except -1:
    check(stream.api.run_on_device(stream.device_id, perform, call), "select a device")
    after_queueing(stream)
    return 0
