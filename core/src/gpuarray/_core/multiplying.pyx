"""The product of two stacks of matrices or vectors, from their shapes to a launch or to BLAS."""

from cpython.object cimport PyObject

from gpuarray._core.dedicated cimport dedicated
from gpuarray._core.element cimport (
    BFLOAT16, BOOL, COMPLEX64, FLOAT16, INT8, INT64, UINT8, UINT32, UINT64, size_of, type_of,
    warn_if_imaginary_is_lost,
)
from gpuarray._core.elementwise cimport copy_into, copy_of
from gpuarray._core.plans cimport Arguments, Axis
from gpuarray._core.product_plan cimport ProductPlan, library, single, square, strip, tiled
from gpuarray._core.shapes cimport as_tuple, may_overlap, order_of_result, read_order
from gpuarray._core.strided cimport (
    AxisOrder, Shape, address_bits, check_on_device, count_elements, new_array, new_view,
)
from gpuarray._core.subclassing cimport is_plain
from gpuarray._runtime.backend cimport launch_cost_of
from gpuarray._runtime.storage cimport Storage, allocate
from gpuarray._runtime.stream cimport Stream, current_stream

from gpuarray._core.routines import ROUTINES
from gpuarray._kernels.dedicated.products import METHODS
from gpuarray._kernels.dtypes import TYPES

cdef enum:
    CHOSEN = -1  # in place of a method: the planner's choice

cdef list method_names = [*METHODS, "library"]
# By method and type.
cdef list kernel_names = [
    [f"multiply_{method}_{each.name}" if each.code in types else None for each in TYPES]
    for method, types in METHODS.items()
]


cdef struct Form:
    bint rows, columns  # whether `a`, and `b`, hold matrices and not vectors
    bint conjugates
    int method


cdef inline Py_ssize_t batch_extent(Strided array, int core, int place) noexcept:
    """`place` counts the axes before the `core` last ones, from the right."""
    return array.extents[array.rank - core - 1 - place] if place < array.rank - core else 1


cdef inline Py_ssize_t batch_step(Strided array, int core, int place) noexcept:
    return array.steps[array.rank - core - 1 - place] if batch_extent(array, core, place) > 1 else 0


cdef int find_shape(Strided a, Strided b, Strided out, Form form, Shape* shape) except -1:
    cdef int place, a_core = 1 + form.rows, b_core = 1 + form.columns
    cdef int core = form.rows + form.columns, rank = max(a.rank - a_core, b.rank - b_core)
    cdef Py_ssize_t x, y
    if a.extents[a.rank - 1] != b.extents[b.rank - b_core]:
        raise ValueError(
            f"shapes {a.shape_tuple()} and {b.shape_tuple()} have a mismatch in the core dimension "
            f"that is summed: {a.extents[a.rank - 1]} against {b.extents[b.rank - b_core]}"
        )
    if out is not None:
        rank = max(rank, out.rank - core)
    shape.rank = rank + core
    for place in range(rank):
        x, y = batch_extent(a, a_core, place), batch_extent(b, b_core, place)
        if x != y and x != 1 and y != 1:
            raise ValueError(
                f"operands could not be broadcast together with shapes {a.shape_tuple()} and "
                f"{b.shape_tuple()}: the axes before the core ones must agree"
            )
        x = y if x == 1 else x
        if x == 1 and out is not None:
            x = batch_extent(out, core, place)
        shape.extents[rank - 1 - place] = x
    if form.rows:
        shape.extents[rank] = a.extents[a.rank - 2]
    if form.columns:
        shape.extents[shape.rank - 1] = b.extents[b.rank - 1]
    if out is not None and out.shape_tuple() != as_tuple(shape):
        raise ValueError(
            f"the output has shape {out.shape_tuple()}, but the product has {as_tuple(shape)}"
        )
    return 0


cdef Strided batch_of(Strided array, int core):
    cdef int axis
    cdef Strided view = new_view(array, array.rank - core)
    for axis in range(view.rank):
        view.extents[axis], view.steps[axis] = array.extents[axis], array.steps[axis]
    return view


cdef Strided new_result(
    Strided a, Strided b, Form form, const Shape* shape, int type, char letter, Stream stream
):
    """In order K the core axes are the fastest, and the others lie as they do in the operands."""
    cdef int i, core = form.rows + form.columns
    cdef AxisOrder order
    cdef PyObject* arrays[2]
    if letter == c"C" or letter == c"K" and shape.rank - core < 2:
        return new_array(shape, NULL, type, stream)
    if letter == c"K":
        a, b = batch_of(a, 1 + form.rows), batch_of(b, 1 + form.columns)
    else:
        core = 0
    arrays[0], arrays[1] = <PyObject*>a, <PyObject*>b
    for i in range(core):
        order[i] = shape.rank - 1 - i
    order_of_result(arrays, 2, shape.rank - core, letter, &order[core])
    return new_array(shape, order, type, stream)


cdef int describe(ProductPlan& plan, Strided a, Strided b, Strided c, Form form) except -1:
    cdef int place, core = form.rows + form.columns
    cdef Axis* axis
    for place in range(c.rank - core):
        if batch_extent(c, core, place) > 1:
            axis = plan.batch.add(batch_extent(c, core, place))
            axis.strides[0] = batch_step(a, 1 + form.rows, place)
            axis.strides[1] = batch_step(b, 1 + form.columns, place)
            axis.strides[2] = batch_step(c, core, place)
    plan.m, plan.n, plan.k = 1, 1, a.extents[a.rank - 1]
    plan.a_row = plan.c_row = plan.b_column = plan.c_column = 0
    plan.a_inner, plan.b_inner = a.steps[a.rank - 1], b.steps[b.rank - 1 - form.columns]
    if form.rows:
        plan.m, plan.a_row = a.extents[a.rank - 2], a.steps[a.rank - 2]
        plan.c_row = c.steps[c.rank - core]
    if form.columns:
        plan.n, plan.b_column = b.extents[b.rank - 1], b.steps[b.rank - 1]
        plan.c_column = c.steps[c.rank - 1]
    plan.size, plan.boolean, plan.integer = size_of(c.type), c.type == BOOL, c.type <= UINT64
    plan.half, plan.complex = c.type == FLOAT16 or c.type == BFLOAT16, c.type >= COMPLEX64
    plan.conjugates = form.conjugates and plan.complex
    plan.simplify()
    return 0


cdef Strided as_planned(ProductPlan& plan, Strided array, int operand):
    """Operand 0, 1 or 2 of the plan as a stack of matrices, all three with one batch shape."""
    cdef int d, rank = 0 if plan.batch.size() == 1 else plan.batch.rank
    cdef Strided view = new_view(array, rank + 2)
    for d in range(rank):
        view.extents[rank - 1 - d] = plan.batch_axis(d).extent
        view.steps[rank - 1 - d] = plan.batch_axis(d).strides[operand]
    view.extents[rank] = plan.k if operand == 1 else plan.m
    view.extents[rank + 1] = plan.k if operand == 0 else plan.n
    view.steps[rank] = plan.a_row if operand == 0 else plan.b_inner if operand == 1 else plan.c_row
    view.steps[rank + 1] = (
        plan.a_inner if operand == 0 else plan.b_column if operand == 1 else plan.c_column
    )
    count_elements(view)
    return view


cdef int run(ProductPlan& plan, int method, int type, Stream stream) except -1:
    cdef Arguments arguments
    if method >= tiled:
        plan.pack_tiled(arguments)
        type = max(type, UINT32)  # which also reads and writes the narrower types
    else:
        plan.pack_direct(arguments)
    return dedicated(kernel_names[method][type]).run(arguments, stream)


cdef int launch(ProductPlan& plan, int method, int type, Stream stream) except -1:
    cdef ProductPlan other
    while plan.outputs > plan.most_outputs:
        other = plan.halve()
        launch(other, method, type, stream)
    while kernel_names[method][max(type, UINT32) if method >= tiled else type] is None:
        method -= 1
    if method >= tiled:
        plan.cut_tiled(64 if method == tiled else 128)
    elif method == square:
        plan.cut_direct(2 if plan.complex else 4, 2 if plan.complex else 4)
    else:
        plan.cut_direct(4 if method == strip else 1, 1)
    if plan.parts == 1:
        return run(plan, method, type, stream)
    cdef Storage totals = allocate(plan.bytes_of_totals(), stream)
    other = plan.divert(totals.acquire(stream, True))
    run(plan, method, type, stream)
    return run(other, single, type, stream)


cdef int multiply_through(
    int type, Strided a, Strided b, Strided c, Form form, Stream stream
) except -1:
    """By way of a new, dense result of this type."""
    cdef Shape shape
    c.get_shape(&shape)
    cdef Strided result = new_array(&shape, NULL, type, stream)
    multiply(a, b, result, form, stream)
    return copy_into(c, result, None, stream)


cdef Strided spread(Strided array, int core, Strided c, int c_core, Stream stream):
    """A dense copy with the whole batch shape of `c`."""
    cdef int axis
    cdef Shape shape
    shape.rank = c.rank - c_core + core
    for axis in range(c.rank - c_core):
        shape.extents[axis] = c.extents[axis]
    for axis in range(1, core + 1):
        shape.extents[shape.rank - axis] = array.extents[array.rank - axis]
    cdef Strided copy = new_array(&shape, NULL, array.type, stream)
    copy_into(copy, array, None, stream)
    return copy


cdef int multiply(Strided a, Strided b, Strided c, Form form, Stream stream) except -1:
    """All three are aligned and of one type, and `c` is not empty and overlaps neither."""
    cdef ProductPlan plan
    describe(plan, a, b, c, form)
    cdef int type, core = form.rows + form.columns
    cdef int method = form.method
    if method == CHOSEN:
        method = plan.choose(launch_cost_of(stream.device_id))
    if method != library and plan.batch.rank > plan.max_batch_rank:
        a = spread(a, 1 + form.rows, c, core, stream)
        b = spread(b, 1 + form.columns, c, core, stream)
        return multiply_through(c.type, a, b, c, form, stream)
    if plan.swapped:
        a, b = b, a
    if method != library:
        plan.a = a.storage.acquire(stream, False) + a.offset
        plan.b = b.storage.acquire(stream, False) + b.offset
        plan.c = c.storage.acquire(stream, True) + c.offset
        type = c.type + (UINT8 - INT8 if INT8 <= c.type <= INT64 else 0)
        return launch(plan, method, type, stream)
    ROUTINES["product.library"](
        as_planned(plan, a, 0), as_planned(plan, b, 1), as_planned(plan, c, 2),
        plan.conjugates and not plan.swapped, plan.conjugates and plan.swapped,
    )
    return 0


cdef inline bint is_ready(Strided array, int type) noexcept:
    return array.type == type and address_bits(array) & (size_of(type) - 1) == 0


cdef Strided prepared(Strided array, int type, Stream stream):
    if is_ready(array, type):
        return array
    warn_if_imaginary_is_lost(array.type, type)
    return copy_of(array, type, c"K", stream)


cdef Strided compute(Strided a, Strided b, int type, Form form, Strided out, char order):
    cdef Stream stream = current_stream()
    cdef Shape shape
    find_shape(a, b, out, form, &shape)
    cdef Strided c = new_result(a, b, form, &shape, type, order, stream) if out is None else out
    if c.count == 0:
        return c
    cdef Strided x = prepared(a, type, stream)
    cdef Strided y = x if b is a else prepared(b, type, stream)
    if out is None or is_ready(out, type) and not may_overlap(out, x) and not may_overlap(out, y):
        multiply(x, y, c, form, stream)
    else:
        warn_if_imaginary_is_lost(type, c.type)
        multiply_through(type, x, y, c, form, stream)
    if out is None:
        c.is_scalar = c.rank == 0
    return c


cdef Strided plain_product(object a, object b, object rows, object columns, bint conjugates):
    if not is_plain(a) or not is_plain(b):
        return None
    cdef Strided x = <Strided>a, y = <Strided>b
    cdef Form form = Form(
        x.rank > 1 if rows is None else rows, y.rank > 1 if columns is None else columns,
        conjugates, CHOSEN,
    )
    if x.type != y.type or x.rank <= form.rows or y.rank <= form.columns:
        return None
    return compute(x, y, x.type, form, None, c"K")


def check_output(out):
    """Raise unless `out` is a device array that may be written to."""
    check_on_device(out)
    (<Strided>out).check_writeable()


def product(
    Strided a not None, Strided b not None, dtype, bint rows, bint columns, bint conjugates=False,
    Strided out=None, order=None, method=None,
):
    """The sums over the last axis of `a` and the matching axis of `b`, computed in `dtype`.

    `rows` says that `a` holds matrices and not vectors, `columns` that `b` does, and `conjugates`
    that `a` is conjugated. The axes before those broadcast. `out` may have any dtype and may
    overlap them. `method`, a key of `METHODS` or "library", overrules the planner.
    """
    if a.rank <= rows or b.rank <= columns:
        raise ValueError(f"shapes {a.shape_tuple()} and {b.shape_tuple()} have too few axes")
    cdef Form form = Form(
        rows, columns, conjugates, CHOSEN if method is None else method_names.index(method)
    )
    return compute(a, b, type_of(dtype), form, out, read_order(order, "CFAK", c"K"))
