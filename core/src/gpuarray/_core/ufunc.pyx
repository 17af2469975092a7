"""Elementwise functions: from the arguments of a call to one launch."""

cimport cython
from cpython.object cimport PyObject

from gpuarray._core.element cimport (
    BOOL, FLOAT32, FLOAT64, dtype_of, is_integer, set_immediate, type_of, warn_if_imaginary_is_lost,
)
from gpuarray._core.elementwise cimport copy_of, run_map
from gpuarray._core.host cimport from_host, read_mask
from gpuarray._core.kernel cimport operation_id
from gpuarray._core.plans cimport MapPlan
from gpuarray._core.shapes cimport (
    as_tuple, broadcast_with, clobbers, has_shape, order_of_result, read_order,
)
from gpuarray._core.strided cimport AxisOrder, Shape, Strided, borrow, new_array
from gpuarray._runtime.stream cimport Stream, current_stream

import numpy

from gpuarray._core.promotion import resolve_loop
from gpuarray._kernels.operations import OPERATIONS

# An operand's kind is its type id, or one of these.
cdef enum:
    PYTHON_INT = 16
    PYTHON_FLOAT, PYTHON_COMPLEX, NO_OUTPUT

cdef dict python_kinds = {PYTHON_INT: int, PYTHON_FLOAT: float, PYTHON_COMPLEX: complex}
cdef object numpy_scalar = numpy.generic, numpy_array = numpy.ndarray
cdef object infinity = float("inf")
cdef int power_id = operation_id("power"), square_id = operation_id("square")
cdef int sqrt_id = operation_id("sqrt"), reciprocal_id = operation_id("reciprocal")


@cython.final
cdef class Options:
    pass


@cython.final
cdef class Loop:
    cdef int types[5]
    cdef bint faults


cdef int kind_of(list operands, int n, Stream stream) except -1:
    """Leaves operand `n` as a device array or as a scalar."""
    value = operands[n]
    if isinstance(value, Strided):
        return (<Strided>value).type
    if type(value) is float:
        return PYTHON_FLOAT
    if type(value) is int:
        return PYTHON_INT
    if type(value) is complex:
        return PYTHON_COMPLEX
    if type(value) is bool:
        return BOOL
    if type(value) is numpy_array and value.ndim == 0:
        value = operands[n] = numpy.asarray(value, value.dtype.newbyteorder("="))
        return type_of(value.dtype)
    if isinstance(value, numpy_scalar):
        return type_of(value.dtype)
    value = operands[n] = from_host(value, None, c"K", stream)
    return (<Strided>value).type


cdef Loop find_loop(ufunc function, const int* kinds, Options options):
    cdef long packed = 0
    cdef int n, count = function.nin + function.nout
    for n in range(count):
        packed = packed << 5 | kinds[n]
    key, dtype, signature, casting = packed, None, None, "same_kind"
    if options is not None:
        dtype, signature, casting = options.dtype, options.signature, options.casting
        key = (key, None if dtype is None else type_of(dtype), signature, casting)
    cdef Loop loop = <Loop>function.loops.get(key)
    if loop is None:
        described = tuple([
            dtype_of(kinds[n]) if kinds[n] < PYTHON_INT else python_kinds.get(kinds[n])
            for n in range(count)
        ])
        loop = Loop()
        resolved, loop.faults = resolve_loop(
            function.name, described[:function.nin], described[function.nin:], dtype, signature,
            casting,
        )
        for n in range(count):
            loop.types[n] = type_of(resolved[n])
        function.loops[key] = loop
    return loop


cdef int find_shape(ufunc function, PyObject** arrays, int count, Shape* shape) except -1:
    cdef int n
    shape.rank = 0
    for n in range(count):
        if arrays[n] != NULL and not broadcast_with(shape, <Strided>arrays[n]):
            shapes = [
                (<Strided>arrays[n]).shape_tuple() for n in range(count) if arrays[n] != NULL
            ]
            raise ValueError(
                "operands could not be broadcast together with shapes "
                + " ".join([str(each) for each in shapes])
            )
    for n in range(count - function.nout, count):
        if arrays[n] != NULL and not has_shape(<Strided>arrays[n], shape):
            raise ValueError(
                f"the output has shape {(<Strided>arrays[n]).shape_tuple()}, "
                f"but the operands broadcast to {as_tuple(shape)}"
            )
    return 0


cdef int simplify_power(MapPlan& plan, object exponent, int type) except -1:
    """Replaces a power by the cheaper function that NumPy uses for this scalar exponent."""
    cdef bint real = type == FLOAT32 or type == FLOAT64
    if exponent == 2 and (real or is_integer(type)):
        plan.request.operation = square_id
    elif real and exponent == 0.5:
        plan.request.operation = sqrt_id
    elif real and exponent == -1:
        plan.request.operation = reciprocal_id
    else:
        return 0
    return 1


@cython.final
cdef class ufunc:
    """A function that works element by element, with NumPy's broadcasting and promotion.

    It takes `out`, `where`, `dtype`, `signature`, `casting` and `order` as NumPy's does. It returns
    once the work is queued, and raises no floating-point warnings.
    """

    def __init__(self, str name):
        row = OPERATIONS[name]
        self.name, self.nin, self.nout = name, row.nin, row.nout
        self.operation = operation_id(name)
        self.compares = name.startswith(("less", "greater")) or name.endswith("equal")
        self.loops = {}
        self.__name__ = name
        self.__doc__ = f"{row.summary}\n\nElement by element; see `gpuarray.ufunc` for the options."

    def __repr__(self):
        return f"<ufunc '{self.name}'>"

    @property
    def nargs(self):
        """The number of inputs and outputs together."""
        return self.nin + self.nout

    @property
    def types(self):
        """The loops, written as `ff->f`."""
        return [f"{loop.inputs}->{loop.outputs}" for loop in OPERATIONS[self.name].loops]

    def __call__(
        self, *args, out=None, where=True, dtype=None, signature=None, casting="same_kind",
        order="K",
    ):
        cdef Options options = None
        cdef tuple inputs = args, outputs = None
        if not self.nin <= len(inputs) <= self.nin + self.nout:
            raise TypeError(
                f"{self.name}() takes from {self.nin} to {self.nin + self.nout} positional "
                f"arguments but {len(inputs)} were given"
            )
        if len(inputs) > self.nin:
            if out is not None:
                raise TypeError("out was given both by position and by keyword")
            outputs = inputs[self.nin:] + (None,) * (self.nin + self.nout - len(inputs))
            inputs = inputs[:self.nin]
        elif out is not None:
            if not isinstance(out, tuple) and self.nout > 1:
                raise TypeError(f"out must be a tuple of {self.nout} arrays for {self.name}")
            outputs = out if isinstance(out, tuple) else (out,)
            if len(outputs) != self.nout:
                raise ValueError(f"out must have {self.nout} entries, but has {len(outputs)}")
        if (
            where is not True or dtype is not None or signature is not None
            or casting != "same_kind" or order != "K"
        ):
            options = Options()
            options.where, options.dtype, options.signature = where, dtype, signature
            options.casting, options.order = casting, read_order(order, "CFAK", c"K")
        return self.apply(inputs, outputs, options)

    cdef object apply(self, tuple inputs, tuple outputs, Options options):
        cdef Stream stream = current_stream()
        cdef list operands = list(inputs)  # keeps alive all that `arrays` points to
        cdef PyObject* arrays[6]
        cdef int kinds[5]
        cdef int n, m, nin = self.nin, nout = self.nout
        cdef MapPlan plan
        cdef Shape shape
        cdef AxisOrder order
        cdef Strided mask = None, target

        for n in range(nin):
            kinds[n] = kind_of(operands, n, stream)
        for n in range(nout):
            kinds[nin + n] = NO_OUTPUT if outputs is None else output_kind(outputs[n])
        cdef Loop loop = find_loop(self, kinds, options)
        for n in range(nin + nout):
            if n < nin and kinds[n] < PYTHON_INT:
                warn_if_imaginary_is_lost(kinds[n], loop.types[n])
            elif n >= nin and kinds[n] != NO_OUTPUT:
                warn_if_imaginary_is_lost(loop.types[n], kinds[n])

        for n in range(nin):
            value = operands[n]
            plan.operands[n].computed = loop.types[n]
            arrays[n] = <PyObject*>value if isinstance(value, Strided) else NULL
            if arrays[n] == NULL:
                try:
                    set_immediate(&plan.operands[n], value, loop.types[n])
                except OverflowError:
                    if not self.compares or not is_integer(kinds[1 - n]):
                        raise
                    # It lies beyond every value of the other operand, as an infinity does.
                    operands[n] = infinity if value > 0 else -infinity
                    return self.apply(tuple(operands), outputs, options)

        plan.request.operation, plan.inputs, plan.outputs = self.operation, nin, nout
        cdef bint faults = loop.faults, negative_power = False
        if self.operation == power_id and arrays[1] == NULL:
            negative_power, faults = faults and operands[1] < 0, False
            plan.inputs -= simplify_power(plan, operands[1], loop.types[0])
        if options is not None:
            mask = read_mask(options.where, stream)
        plan.masks = mask is not None
        if mask is not None:
            arrays[plan.inputs], plan.operands[plan.inputs].computed = <PyObject*>mask, BOOL
        cdef int first = plan.inputs + plan.masks
        for n in range(nout):
            arrays[first + n] = borrow(None if outputs is None else outputs[n])
            plan.operands[first + n].computed = loop.types[nin + n]
        find_shape(self, arrays, first + nout, &shape)
        if negative_power:
            faults = True  # a mask may spare every element
            if mask is None and 0 not in as_tuple(&shape):
                raise ValueError("Integers to negative integer powers are not allowed.")

        order_of_result(
            arrays, first + nout, shape.rank, c"K" if options is None else options.order, order
        )
        for n in range(first, first + nout):
            if arrays[n] == NULL:
                target = new_array(&shape, order, plan.operands[n].computed, stream)
                target.is_scalar = shape.rank == 0
                arrays[n] = <PyObject*>target
                operands.append(target)
                continue
            for m in range(first):
                if arrays[m] != NULL and clobbers(<Strided>arrays[n], <Strided>arrays[m]):
                    target = copy_of(<Strided>arrays[m], (<Strided>arrays[m]).type, c"K", stream)
                    arrays[m] = <PyObject*>target
                    operands.append(target)
        run_map(plan, arrays, &shape, faults, stream)
        if nout == 1:
            return <object>arrays[first]
        return <object>arrays[first], <object>arrays[first + 1]


cdef int output_kind(object output) except -1:
    if output is None:
        return NO_OUTPUT
    if not isinstance(output, Strided):
        raise TypeError(
            f"out must be a gpuarray.ndarray, not {type(output).__module__}."
            f"{type(output).__name__}: compute first, then call .get(out=...)"
        )
    (<Strided>output).check_writeable()
    return (<Strided>output).type


UFUNCS = {name: ufunc(name) for name in OPERATIONS}
