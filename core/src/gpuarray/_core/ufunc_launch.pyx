"""From the operands of an elementwise function to one launch."""

cimport cython
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS

from gpuarray._core.element cimport (
    BOOL, FLOAT32, FLOAT64, dtype_of, is_integer, set_immediate, type_of, warn_if_imaginary_is_lost,
)
from gpuarray._core.elementwise cimport copy_of, launch_map, map_to_new, run_map
from gpuarray._core.fusion.recording cimport record_new
from gpuarray._core.host cimport from_host, read_mask
from gpuarray._core.kernel cimport operation_id
from gpuarray._core.plans cimport MapPlan, Operand
from gpuarray._core.shapes cimport as_tuple, broadcast_with, clobbers, has_shape, order_of_result
from gpuarray._core.strided cimport AxisOrder, Shape, Strided, borrow, check_on_device, new_array
from gpuarray._runtime.stream cimport Stream, current_stream

import numpy

from gpuarray._core.promotion import resolve_loop
from gpuarray._kernels.late_rows import NAMES, ROWS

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
    cdef bint faults, casts_unsafely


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


cdef Loop find_loop(Launcher function, const int* kinds, Options options):
    cdef long packed = 0
    cdef int n, count = function.nin + function.nout
    for n in range(count):
        packed = packed << 5 | kinds[n]
    if options is None and function.recent_kinds == packed:
        return <Loop>function.recent_loop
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
            NAMES[function.operation], described[:function.nin], described[function.nin:], dtype,
            signature, casting,
        )
        for n in range(count):
            loop.types[n] = type_of(resolved[n])
        loop.casts_unsafely = casting == "unsafe"
        function.loops[key] = loop
    if options is None:
        function.recent_kinds, function.recent_loop = packed, loop
    return loop


cdef int find_shape(Launcher function, PyObject** arrays, int count, Shape* shape) except -1:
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


cdef inline bint is_negative(const Operand* integer) noexcept:
    return integer.value[0] >> (8 * integer.size - 1) != 0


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


cdef Strided run_dense(MapPlan& plan, PyObject** arrays, const Shape* shape, Stream stream):
    cdef int n
    for n in range(plan.inputs):
        if arrays[n] != NULL:
            (<Strided>arrays[n]).bind(&plan.operands[n], plan.operands[n].computed, stream, False)
    cdef Strided result = new_array(shape, NULL, plan.operands[plan.inputs].computed, stream)
    result.bind(&plan.operands[plan.inputs], result.type, stream, True)
    plan.choose_dense(result.count)
    launch_map(plan, False, stream)
    return result


cdef class Launcher:
    """The part of a ufunc that runs it on plain arrays and numbers."""

    cdef int bind(self, str key) except -1:
        row = ROWS[key]
        name = self.name = row.name
        self.nin, self.nout, self.operation = row.nin, row.nout, operation_id(key)
        self.compares = name.startswith(("less", "greater")) or name.endswith("equal")
        self.loops, self.recent_kinds = {}, -1
        return 0

    cdef object apply_dense(self, PyObject** inputs):
        """C-contiguous arrays of one shape, and Python numbers, into one new array."""
        cdef Strided array, model = None
        cdef Shape shape
        cdef MapPlan plan
        cdef PyObject* arrays[3]
        cdef int kinds[5]
        cdef int n, nin = self.nin
        if self.nout != 1 or self.operation == power_id:
            return None
        for n in range(nin):
            if isinstance(<object>inputs[n], Strided):
                array = <Strided>inputs[n]
                if model is None:
                    model = array
                    model.get_shape(&shape)
                if not array.is_dense(False) or not has_shape(array, &shape):
                    return None
                kinds[n] = array.type
            elif type(<object>inputs[n]) is float:
                kinds[n] = PYTHON_FLOAT
            elif type(<object>inputs[n]) is int:
                kinds[n] = PYTHON_INT
            else:
                return None
        if model is None or model.count == 0:
            return None
        kinds[nin] = NO_OUTPUT
        cdef Loop loop = find_loop(self, kinds, None)
        cdef Stream stream = current_stream()
        for n in range(nin):
            arrays[n] = inputs[n] if kinds[n] < PYTHON_INT else NULL
            plan.operands[n].computed = loop.types[n]
            if arrays[n] != NULL:
                continue
            try:
                set_immediate(&plan.operands[n], <object>inputs[n], loop.types[n])
            except OverflowError:
                return None
        plan.request.operation, plan.inputs, plan.masks, plan.outputs = self.operation, nin, 0, 1
        plan.operands[nin].computed = loop.types[nin]
        array = record_new(plan, arrays, &shape, NULL, stream)  # only a power can fault
        if array is None:
            array = run_dense(plan, arrays, &shape, stream)
        array.is_scalar = shape.rank == 0
        return array

    cdef object apply(self, tuple inputs, tuple outputs, Options options):
        if outputs is None and options is None:
            dense = self.apply_dense(PySequence_Fast_ITEMS(inputs))
            if dense is not None:
                return dense
        return self.apply_any(inputs, outputs, options)

    cdef object apply_any(self, tuple inputs, tuple outputs, Options options):
        cdef Stream stream = current_stream()
        cdef list operands = list(inputs)  # keeps alive all that `arrays` points to
        cdef PyObject* arrays[6]
        cdef int kinds[5]
        cdef int n, nin = self.nin, nout = self.nout
        cdef MapPlan plan
        cdef Shape shape
        cdef AxisOrder order
        cdef Strided result = None, _earlier  # own the new outputs, at most two

        for n in range(nin):
            kinds[n] = kind_of(operands, n, stream)
        for n in range(nout):
            kinds[nin + n] = NO_OUTPUT if outputs is None else output_kind(outputs[n], inputs[0])
        cdef Loop loop = find_loop(self, kinds, options)
        if loop.casts_unsafely:
            warn_about_casts(self, loop, kinds, operands)
        if not place_inputs(self, plan, arrays, operands, kinds, loop):
            return self.apply(tuple(operands), outputs, options)

        cdef bint faults = loop.faults, negative_power = False
        if self.operation == power_id and arrays[1] == NULL:
            negative_power, faults = faults and is_negative(&plan.operands[1]), False
            plan.inputs -= simplify_power(plan, operands[1], loop.types[0])
        cdef Strided mask = None if options is None else read_mask(options.where, stream)
        cdef int first = place_outputs(self, plan, arrays, mask, outputs, loop)
        find_shape(self, arrays, first + nout, &shape)
        if negative_power:
            faults = True  # a mask may spare every element
            if mask is None and 0 not in as_tuple(&shape):
                raise ValueError("Integers to negative integer powers are not allowed.")

        order_of_result(
            arrays, first + nout, shape.rank, c"K" if options is None else options.order, order
        )
        if nout == 1 and mask is None and arrays[first] == NULL:
            result = map_to_new(plan, arrays, &shape, order, faults, stream)
            result.is_scalar = shape.rank == 0
            return result
        for n in range(first, first + nout):
            if arrays[n] != NULL:
                copy_endangered(arrays, first, <Strided>arrays[n], operands, stream)
                continue
            _earlier, result = result, new_array(&shape, order, plan.operands[n].computed, stream)
            result.is_scalar = shape.rank == 0
            arrays[n] = <PyObject*>result
        run_map(plan, arrays, &shape, faults, stream)
        if nout == 1:
            return <object>arrays[first]
        return <object>arrays[first], <object>arrays[first + 1]


cdef int warn_about_casts(Launcher function, Loop loop, const int* kinds, list operands) except -1:
    cdef int n
    for n in range(function.nin + function.nout):
        if n < function.nin and kinds[n] < PYTHON_INT:
            warn_if_imaginary_is_lost(kinds[n], loop.types[n])
        elif kinds[n] == PYTHON_COMPLEX:
            operands[n] = numpy.complex128(operands[n])  # which warns if it is cast to a real
        elif n >= function.nin and kinds[n] != NO_OUTPUT:
            warn_if_imaginary_is_lost(loop.types[n], kinds[n])
    return 0


cdef inline bint place_inputs(
    Launcher function, MapPlan& plan, PyObject** arrays, list operands, const int* kinds,
    Loop loop,
) except -1:
    """False if it had to replace a scalar in `operands`, so that the call must start again."""
    cdef int n
    plan.request.operation, plan.inputs = function.operation, function.nin
    for n in range(function.nin):
        value = operands[n]
        plan.operands[n].computed = loop.types[n]
        arrays[n] = <PyObject*>value if isinstance(value, Strided) else NULL
        if arrays[n] == NULL:
            try:
                set_immediate(&plan.operands[n], value, loop.types[n])
            except OverflowError:
                if not replace_huge_integer(function, operands, kinds, n):
                    raise
                return False
    return True


cdef bint replace_huge_integer(
    Launcher function, list operands, const int* kinds, int n
) except -1:
    """Handles the calls in which NumPy takes a Python integer that the loop cannot hold."""
    if function.nin == 1 and kinds[0] == PYTHON_INT and operands[0] >> 63 == 1:
        operands[0] = numpy.uint64(operands[0])
        return True
    if not function.compares:
        return False
    if is_integer(kinds[1 - n]):  # it lies beyond every value of that type, as an infinity does
        operands[n] = infinity if operands[n] > 0 else -infinity
    elif kinds[0] == kinds[1] == PYTHON_INT:
        operands[:] = operands[0] > operands[1], operands[0] < operands[1]
    else:
        return False
    return True


cdef inline int place_outputs(
    Launcher function, MapPlan& plan, PyObject** arrays, Strided mask, tuple outputs, Loop loop
) except -1:
    """Puts the mask and the outputs after the inputs, and returns the first output's place."""
    plan.masks, plan.outputs = mask is not None, function.nout
    if mask is not None:
        arrays[plan.inputs], plan.operands[plan.inputs].computed = <PyObject*>mask, BOOL
    cdef int n, first = plan.inputs + plan.masks
    for n in range(function.nout):
        arrays[first + n] = borrow(None if outputs is None else outputs[n])
        plan.operands[first + n].computed = loop.types[function.nin + n]
    return first


cdef int copy_endangered(
    PyObject** arrays, int count, Strided output, list operands, Stream stream
) except -1:
    """Replaces by a copy each array that writing `output` could change before it is read."""
    cdef int n
    cdef Strided source
    for n in range(count):
        if arrays[n] != NULL and clobbers(output, <Strided>arrays[n]):
            source = <Strided>arrays[n]
            source = copy_of(source, source.type, c"K", stream)
            operands.append(source)
            arrays[n] = <PyObject*>source
    return 0


cdef int output_kind(object output, object first_input) except -1:
    if output is None:
        return NO_OUTPUT
    check_on_device(output)
    # Updating a scalar from itself is deliberate, whereas `out=a[i]` would lose the result.
    if output is not first_input or (<Strided>output).read_only:
        (<Strided>output).check_writeable()
    return (<Strided>output).type
