"""The fields of a `Selection`, and the launches of the kernels that walk through it."""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from gpuarray._core.dedicated cimport Launcher, dedicated
from gpuarray._core.element cimport INT64, set_immediate, size_of
from gpuarray._core.index_arrays cimport SKIP, new_index
from gpuarray._core.plans cimport Arguments, Axis, Layout, Operand
from gpuarray._core.shapes cimport as_tuple
from gpuarray._core.strided cimport broadcast_step, new_array
from gpuarray._runtime.storage cimport Storage, allocate
from gpuarray._runtime.stream cimport fault_address

from math import gcd

from gpuarray._kernels.dedicated.indexing import MOVE_ITEMS


cdef extern from "plan_index.h" namespace "plan" nogil:
    enum:
        listed_slot, indexed_slot, first_index_slot, index_capacity, index_slots

    struct IndexArray:
        const char* address
        int64_t extent, step
        uint8_t type, axis, mode

    struct Indices:
        IndexArray arrays[2]
        void* fault
        uint32_t code, count

    cppclass IndexPlan:
        Layout layout
        Indices indices
        char* listed
        char* indexed
        uint64_t scalar[2]
        int word
        bint wide
        bint choose(int item_size, bint scatter)
        bint divide_into_bands(IndexPlan& rest)
        void pack_move(Arguments&)
        void pack_walk(Arguments&, bint wide)


cdef extern from *:
    bint multiply_overflows "__builtin_mul_overflow"(Py_ssize_t, Py_ssize_t, Py_ssize_t*)

cdef enum:
    THREADS = 256
    LOCATED_BY_BLOCK = 2 * THREADS
    # Up to this many indices, one block both lists the places and strikes out the repeats.
    SHORT_LIST = 1024
    # A table with a slot for each place is used while it has at most this many for each index.
    DIRECT_SLOTS = 8

cdef Py_ssize_t[2] moved_by_block = [MOVE_ITEMS["narrow"] * THREADS, MOVE_ITEMS["wide"] * THREADS]
cdef list movers = [None] * (2 * 17)  # by word size, which is zero for the wide one, and direction


cdef class Picks:
    """Elements of an array that indices select."""


cdef Py_ssize_t count_between(Picks picks, int first, int last) except -1:
    cdef Py_ssize_t count = 1
    cdef int axis
    cdef bint overflows = False
    for axis in range(first, last):
        if picks.shape.extents[axis] == 0:
            return 0
        overflows |= multiply_overflows(count, picks.shape.extents[axis], &count)
    if overflows:
        raise ValueError(f"the index selects too many elements: {as_tuple(&picks.shape)}")
    return count


cdef Py_ssize_t index_stride(Picks picks, Index index, int axis) noexcept:
    return broadcast_step(index.values, picks.last, axis) if axis < picks.last else 0


cdef int describe(
    IndexPlan& plan, Picks picks, list indices, int first, int last, Strided listed,
    Stream stream,
) except -1:
    cdef Index index
    cdef IndexArray* array
    cdef Axis* walked
    cdef int axis, n
    for n, index in enumerate(indices):
        array = &plan.indices.arrays[n]
        array.address = index.values.storage.acquire(stream, False) + index.values.offset
        array.extent, array.step = index.extent, index.step
        array.type, array.axis, array.mode = index.values.type, index.axis, index.mode
        if index.mode != SKIP and index.host is None:
            plan.indices.fault = fault_address(stream)
    plan.indices.code, plan.indices.count = picks.code, len(indices)
    for axis in reversed(range(first, last)):
        if picks.shape.extents[axis] != 1:
            walked = plan.layout.add(picks.shape.extents[axis])
            walked.strides[<int>indexed_slot] = picks.steps[axis]
            if listed is not None:
                walked.strides[<int>listed_slot] = broadcast_step(listed, last, axis)
            for n, index in enumerate(indices):
                walked.strides[first_index_slot + n] = index_stride(picks, index, axis)
    return 0


cdef int move(
    Picks picks, Strided listed, object scalar, bint scatter, Stream stream
) except -1:
    cdef IndexPlan plan, rest
    cdef Operand immediate
    cdef Strided array = picks.array
    if listed is None:
        set_immediate(&immediate, scalar, array.type)
        plan.scalar[0], plan.scalar[1] = immediate.value[0], immediate.value[1]
    if count_between(picks, 0, picks.shape.rank) == 0:
        return check(picks, stream)
    narrow_down(picks, stream)
    describe(plan, picks, picks.indices, 0, picks.shape.rank, listed, stream)
    if listed is not None:
        plan.listed = listed.storage.acquire(stream, not scatter) + listed.offset
    plan.indexed = array.storage.acquire(stream, scatter) + array.offset + picks.offset
    if not plan.choose(size_of(array.type), scatter):
        raise ValueError(f"indexing a misaligned array can give at most {MAX_RANK - 1} long axes")
    if not scatter and plan.divide_into_bands(rest) and rest.layout.size():
        launch_move(rest, False, stream)
    return launch_move(plan, scatter, stream)


cdef int launch_move(IndexPlan& plan, bint scatter, Stream stream) except -1:
    cdef Arguments arguments
    plan.pack_move(arguments)
    arguments.blocks = (plan.layout.size() - 1) // moved_by_block[<int>plan.wide] + 1
    cdef int slot = 2 * (0 if plan.wide else plan.word) + scatter
    if movers[slot] is None:
        name, suffix = "scatter" if scatter else "gather", "wide" if plan.wide else plan.word
        movers[slot] = dedicated(f"{name}_{suffix}")
    return (<Launcher>movers[slot]).run(arguments, stream)


cdef int check(Picks picks, Stream stream) except -1:
    return locate_all(picks, picks.first, picks.last, None, 0, stream)


cdef Strided list_places(Picks picks, Py_ssize_t start, Stream stream):
    cdef Strided places = new_array(&picks.shape, NULL, INT64, stream)
    if places.count == 0:
        check(picks, stream)
    else:
        locate_all(picks, 0, picks.shape.rank, places, start, stream)
    return places


cdef int locate_all(
    Picks picks, int first, int last, Strided places, Py_ssize_t start, Stream stream
) except -1:
    narrow_down(picks, stream)
    start += picks.offset
    return locate(picks, picks.indices, first, last, places, start, 0, stream)


cdef int narrow_down(Picks picks, Stream stream) except -1:
    """Leaves as few indices as one kernel takes."""
    while len(picks.indices) > index_capacity:
        combine(picks, index_capacity, False, stream)
    return 0


cdef int combine(Picks picks, int count, bint keep_last, Stream stream) except -1:
    cdef Shape shape
    cdef Index index
    cdef int axis
    if count > index_capacity:
        narrow_down(picks, stream)
    cdef list taken = picks.indices[:count]
    axes = [(index.extent, index.step) for index in taken]
    shape.rank = picks.last - picks.first
    for axis in range(picks.first, picks.last):
        shape.extents[axis - picks.first] = picks.shape.extents[axis]
        axes.append((picks.shape.extents[axis], picks.steps[axis]))
    below = span = unit = 0
    for extent, step in axes:
        if extent > 1:
            below -= min((extent - 1) * step, 0)
            span += (extent - 1) * abs(step)
            unit = gcd(unit, step)
    unit = unit or 1
    # The list counts in units, so that its step shows how the places are aligned.
    for index in taken:
        index.step //= unit
    for axis in range(picks.first, picks.last):
        picks.steps[axis] //= unit
    cdef Strided places = new_array(&shape, NULL, INT64, stream)
    cdef Py_ssize_t possible = span // unit + 1
    locate(
        picks, taken, picks.first, picks.last, places, below // unit,
        possible if keep_last else 0, stream,
    )
    for axis in range(picks.first, picks.last):
        picks.steps[axis] = 0
    picks.offset -= below
    picks.indices = [*picks.indices[count:], new_index(places, possible, unit, 0, SKIP)]
    return 0


cdef int locate(
    Picks picks, list indices, int first, int last, Strided places, Py_ssize_t start,
    Py_ssize_t possible, Stream stream,
) except -1:
    """Lists the places. Given the number of `possible` ones, it strikes out repeats as well."""
    cdef IndexPlan plan
    cdef Arguments arguments, claiming
    cdef Py_ssize_t count = count_between(picks, first, last)
    cdef Storage table
    cdef char* list_address = NULL
    cdef char* table_address = NULL
    cdef bint hashed = possible // DIRECT_SLOTS > count, wide = count >> 32 != 0
    cdef Py_ssize_t slots = 3 * count if hashed else possible
    if count == 0:
        return 0
    cdef int64_t table_words = slots if wide else (slots + 1) // 2
    if possible:
        table = allocate(8 * table_words, stream)
        table_address = table.acquire(stream, True)
    if places is not None:
        list_address = places.storage.acquire(stream, True)
    describe(plan, picks, indices, first, last, None, stream)
    plan.layout.merge(index_slots)
    arguments.put(list_address)
    arguments.put(start)
    arguments.put(count)
    arguments.put(table_words)
    put_claims(arguments, table_address, slots, hashed)
    plan.pack_walk(arguments, True)
    if possible and count <= SHORT_LIST:
        arguments.blocks = 1
        return dedicated("locate_last").run(arguments, stream)
    arguments.blocks = (count - 1) // LOCATED_BY_BLOCK + 1
    dedicated("locate").run(arguments, stream)
    if not possible:
        return 0
    claiming.put(list_address)
    claiming.put(count)
    put_claims(claiming, table_address, slots, hashed)
    claiming.blocks = (count - 1) // THREADS + 1
    return dedicated("keep_last_wide" if wide else "keep_last_narrow").run(claiming, stream)


cdef void put_claims(Arguments& arguments, char* table, int64_t slots, int64_t hashed) noexcept:
    arguments.put(table)
    arguments.put(slots)
    arguments.put(hashed)
