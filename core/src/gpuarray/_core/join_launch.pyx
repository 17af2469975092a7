# cython: cdivision=True
"""Plans and launches the kernels of core/cuda/manipulation/join.cuh."""

from libc.stdint cimport int64_t, uint16_t, uint64_t

from gpuarray._core.dedicated cimport dedicated
from gpuarray._core.element cimport size_of
from gpuarray._core.elementwise cimport copy_into
from gpuarray._core.plans cimport Arguments, Operand, mark_misaligned
from gpuarray._core.shapes cimport may_overlap
from gpuarray._core.strided cimport AxisOrder, Shape, address_bits, new_array, new_view

from gpuarray._kernels.dedicated import manipulation as table
from gpuarray._kernels.dedicated.entry import WORD_SIZES

cdef enum:
    # Inputs this big on average, in runs this long, are worth a launch of the copy kernels each.
    BIG_PART = 1 << 22
    LONG_RUN = 256
    RUN_BYTES = 32  # sizeof(JoinRuns::Run)
    PART_BYTES = 48  # sizeof(JoinColumns::Part)

cdef Py_ssize_t many = table.MANY_PARTS, threads = table.THREADS
cdef Py_ssize_t bytes_per_block = 16 * table.THREADS * table.UNROLL["join_runs"]
cdef Py_ssize_t rows_per_thread = table.UNROLL["join_columns"]
# The capacity and name of each kernel, the smallest first.
cdef list run_kernels = [(n, f"join_runs_{n}") for n in (table.FEW_PARTS, table.MANY_PARTS)]
cdef dict column_kernels = {
    size: [(n, f"join_columns_{size}_{n}") for n in table.column_capacities(size)]
    for size in (0, *WORD_SIZES)
}


# The dense result as a matrix. Its columns are the axes order[:end], of which the last is the
# joined one. Those of order[:split] make a line.
cdef struct Plan:
    AxisOrder order
    int rank, split, end
    Py_ssize_t rows, row_bytes
    Py_ssize_t line  # in columns
    int size  # of a column
    bint as_bytes, casts


cdef struct Steps:
    bint even  # false if the axes do not merge into one
    Py_ssize_t count, stride


cdef inline Py_ssize_t ceil_div(Py_ssize_t a, Py_ssize_t b) noexcept:
    return (a + b - 1) // b


cdef Steps merged(Strided part, const int* order, int first, int end) noexcept:
    cdef Steps steps = Steps(True, 1, 0)
    cdef int axis
    for axis in order[first:end]:
        if part.extents[axis] != 1:
            if steps.count == 1:
                steps.stride = part.steps[axis]
            steps.even &= part.steps[axis] == steps.stride * steps.count
            steps.count *= part.extents[axis]
    return steps


cdef bint is_one_run(Strided part, const int* order, int end) noexcept:
    cdef Steps steps = merged(part, order, 0, end)
    return steps.even and (steps.count == 1 or steps.stride == size_of(part.type))


cdef int launch(
    list kernels, Arguments& arguments, Py_ssize_t count, size_t entry_bytes, Stream stream
) except -1:
    cdef Py_ssize_t capacity
    capacity, name = kernels[0 if count <= kernels[0][0] else -1]
    arguments.size += (capacity - count) * entry_bytes
    return dedicated(name).run(arguments, stream)


cdef Py_ssize_t join_runs(list parts, char* target, Stream stream) except -1:
    """Returns the bytes that it fills."""
    cdef Arguments arguments
    cdef Strided part
    cdef int64_t size, filled = 0
    arguments.put(<uint64_t>len(parts))
    for part in parts:
        size = part.count * size_of(part.type)
        arguments.put(arguments.blocks)
        arguments.put(part.storage.acquire(stream, False) + part.offset)
        arguments.put(target + filled)
        arguments.put(size)
        arguments.blocks += ceil_div(size, bytes_per_block)
        filled += size
    launch(run_kernels, arguments, len(parts), RUN_BYTES, stream)
    return filled


cdef Py_ssize_t columns_of(Strided part, const Plan* plan) noexcept:
    cdef Py_ssize_t elements = part.count // plan.rows
    return elements * size_of(part.type) // plan.size if plan.as_bytes else elements


cdef Py_ssize_t join_columns(
    list parts, char* target, int type, const Plan* plan, Stream stream
) except -1:
    """Returns the bytes that it fills in each row."""
    cdef Arguments arguments
    cdef Operand source
    cdef Strided part
    cdef int64_t start = 0, columns = 0, band = ceil_div(plan.rows, rows_per_thread)
    for part in parts:
        columns += columns_of(part, plan)
    arguments.put(target)
    arguments.put(<int64_t>plan.row_bytes)
    arguments.put(<int64_t>plan.rows)
    arguments.put(band)
    arguments.put_divisor[uint64_t](columns)
    arguments.put_divisor[uint64_t](plan.line)
    arguments.put(<uint64_t>type)
    arguments.put(<uint64_t>plan.size)
    arguments.put(<uint64_t>len(parts))
    for part in parts:
        part.bind(&source, type, stream, False)
        mark_misaligned(source, address_bits(part))
        arguments.put(start)
        arguments.put(source.value[0])
        arguments.put(<int64_t>merged(part, plan.order, plan.end, plan.rank).stride)
        if plan.as_bytes:
            arguments.put(<int64_t>plan.size)
        else:
            arguments.put(<int64_t>merged(part, plan.order, plan.split, plan.end).stride)
        arguments.put(<int64_t>merged(part, plan.order, 0, plan.split).stride)
        arguments.put(<uint16_t>source.stored)
        arguments.put(<uint16_t>source.size)
        arguments.put(<uint16_t>source.access)
        arguments.align(8)
        start += columns_of(part, plan)
    arguments.blocks = ceil_div(band * columns, threads)
    kernels = column_kernels[0 if plan.casts else plan.size]
    launch(kernels, arguments, len(parts), PART_BYTES, stream)
    return columns * plan.size


cdef int plan_columns(Plan* plan, list parts, Strided target, Stream stream) except -1:
    """Chooses the size of a column, and replaces each part that three strides cannot describe."""
    cdef Strided part, dense
    cdef Shape shape
    cdef Py_ssize_t i
    cdef uint64_t bits = 16 | target.storage.address() + target.offset
    plan.split = 0 if plan.as_bytes else plan.end - 1
    for part in parts:
        while not merged(part, plan.order, 0, plan.split).even:
            plan.split -= 1
    for i in range(len(parts)):
        part = parts[i]
        if not (
            merged(part, plan.order, plan.split, plan.end).even
            and merged(part, plan.order, plan.end, plan.rank).even
        ):
            part.get_shape(&shape)
            dense = new_array(&shape, plan.order, target.type, stream)
            copy_into(dense, part, None, stream)
            parts[i] = part = dense
        if plan.as_bytes:
            bits |= part.storage.address() + part.offset
            bits |= part.count // plan.rows * size_of(part.type)
            bits |= merged(part, plan.order, plan.end, plan.rank).stride
        else:
            bits |= address_bits(part)
            plan.casts |= part.type != target.type
    plan.line = merged(target, plan.order, 0, plan.split).count
    plan.size = bits & -bits if plan.as_bytes else size_of(target.type)
    plan.casts |= bits % plan.size != 0
    return 0


cdef int copy_each(list parts, Strided target, int axis, Stream stream) except -1:
    cdef Strided part, window = new_view(target, target.rank)
    cdef int d
    for part in parts:
        for d in range(target.rank):
            window.extents[d], window.steps[d] = part.extents[d], target.steps[d]
        window.count = part.count
        copy_into(window, part, None, stream)
        window.offset += part.extents[axis] * target.steps[axis]
    return 0


cdef int fill(list parts, Strided target, int axis, const int* order, Stream stream) except -1:
    cdef Plan plan
    cdef Strided part
    cdef Py_ssize_t first = 0, size = target.count * size_of(target.type)
    cdef int i
    if size == 0:
        return 0
    parts = [each for each in parts if (<Strided>each).count]
    cdef Py_ssize_t count = len(parts)
    plan.rank, plan.as_bytes, plan.casts = target.rank, True, False
    for i in range(target.rank):
        plan.order[i] = order[i]
        if order[i] == axis:
            plan.end = i + 1
    plan.rows = merged(target, order, plan.end, plan.rank).count
    plan.row_bytes = size // plan.rows
    for part in parts:
        plan.as_bytes &= part.type == target.type and is_one_run(part, order, plan.end)
    cdef bint runs = plan.as_bytes and plan.rows == 1
    if not runs:
        if count == 1 or (size >= BIG_PART * count and plan.row_bytes >= LONG_RUN * count):
            return copy_each(parts, target, axis, stream)
        plan_columns(&plan, parts, target, stream)
    cdef char* place = target.storage.acquire(stream, True) + target.offset
    while first < count:
        batch = parts[first:first + many]
        if runs:
            place += join_runs(batch, place, stream)
        else:
            place += join_columns(batch, place, target.type, &plan, stream)
        first += many
    return 0


cdef bint can_fill_directly(Strided target, list parts, const int* order) except -1:
    for part in parts:
        if may_overlap(target, <Strided>part):
            return False
    return (
        is_one_run(target, order, target.rank) and address_bits(target) % size_of(target.type) == 0
    )
