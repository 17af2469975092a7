"""Finds the true elements of a mask, and moves the elements that they select."""

cimport cython
from libc.stdint cimport int64_t

from gpuarray._core.dedicated cimport dedicated
from gpuarray._core.element cimport BOOL, INT64, size_of
from gpuarray._core.elementwise cimport copy_of
from gpuarray._core.host cimport from_host
from gpuarray._core.plans cimport Arguments, Layout, Slots
from gpuarray._core.shapes cimport read_shape
from gpuarray._core.strided cimport Shape, new_array
from gpuarray._runtime.storage cimport allocate
from gpuarray._runtime.stream cimport current_stream
from gpuarray._runtime.transfer cimport download

import numpy

from gpuarray._kernels.dedicated.indexing import COMPACT_ITEMS

cdef enum:
    THREADS = 256
    TILE = 32 * THREADS
    RUN_BYTES = 8 * THREADS  # of one tile

cdef Py_ssize_t compacted_by_block = COMPACT_ITEMS * THREADS


@cython.final
cdef class Census:
    """A snapshot of which elements are not zero, in C order. It waits, unless for a host array."""

    def __cinit__(self, mask):
        cdef Arguments counting, summing
        cdef Strided flags
        cdef int64_t total
        cdef Stream stream = current_stream()
        flags = mask if isinstance(mask, Strided) else from_host(mask, None, c"C", stream)
        self.stream, self.size = stream, flags.count
        if self.size == 0:
            return
        if (
            flags.type != BOOL or not flags.is_dense(False)
            or (flags.storage.address() + flags.offset) & 15
        ):
            flags = copy_of(flags, BOOL, c"C", stream)
        self.tiles = (self.size - 1) // TILE + 1
        self.storage = allocate(self.tiles * (RUN_BYTES + 8) + 8, stream)
        cdef char* runs = self.storage.acquire(stream, True)
        cdef char* totals = runs + self.tiles * RUN_BYTES
        counting.put(flags.storage.acquire(stream, False) + flags.offset)
        counting.put(runs)
        counting.put(totals)
        counting.put(self.size)
        counting.blocks = self.tiles
        dedicated("mask_count").run(counting, stream)
        if self.tiles > 1:
            summing.put(totals + 8)
            summing.put(self.tiles)
            summing.blocks = 1
            dedicated("mask_sum_tiles").run(summing, stream)
        if isinstance(mask, Strided):
            download(&total, self.storage, self.tiles * (RUN_BYTES + 8), 8, stream, True)
            self.total = total
        else:
            self.total = numpy.count_nonzero(mask)

    cpdef Strided positions(self):
        """The flat position of each."""
        cdef Strided found = new_list(self, INT64)
        compact(self, "mask_positions_8", None, 0, found, False)
        return found

    cdef Strided select(self, Strided array, Py_ssize_t step):
        cdef Strided chosen = new_list(self, array.type)
        compact(self, f"mask_select_{size_of(array.type)}", array, step, chosen, False)
        return chosen

    cdef int expand(self, Strided array, Py_ssize_t step, Strided values) except -1:
        return compact(self, f"mask_expand_{size_of(array.type)}", array, step, values, True)


cdef Strided new_list(Census census, int type):
    cdef Shape shape
    shape.rank, shape.extents[0] = 1, census.total
    return new_array(&shape, NULL, type, census.stream)


cdef int compact(
    Census census, str kernel, Strided masked, Py_ssize_t step, Strided packed, bint expands
) except -1:
    cdef Arguments arguments
    cdef Stream stream = census.stream
    cdef char* address = NULL
    if census.total == 0:
        return 0
    cdef char* runs = census.storage.acquire(stream, False)
    if masked is not None:
        address = masked.storage.acquire(stream, expands) + masked.offset
    arguments.put(runs)
    arguments.put(runs + census.tiles * RUN_BYTES)
    arguments.put(address)
    arguments.put(step)
    arguments.put(packed.storage.acquire(stream, not expands) + packed.offset)
    arguments.blocks = (census.size - 1) // compacted_by_block + 1
    return dedicated(kernel).run(arguments, stream)


cdef bint has_one_step(Strided array, int first, int last, Py_ssize_t* step) noexcept:
    cdef Py_ssize_t covered = 1
    cdef int axis
    step[0] = size_of(array.type)
    for axis in reversed(range(first, last)):
        if array.extents[axis] > 1:
            if covered == 1:
                step[0] = array.steps[axis]
            elif array.steps[axis] != covered * step[0]:
                return False
            covered *= array.extents[axis]
    return True


cpdef Strided unravel(Strided positions, object shape, bint axes_first, Py_ssize_t missing):
    """The coordinates in `shape` of contiguous int64 positions, or `missing` for a negative one.

    The result has a row for each axis if `axes_first`, and otherwise a column.
    """
    cdef Stream stream = current_stream()
    cdef Arguments arguments
    cdef Layout layout
    cdef Shape extents, table
    cdef int axis
    read_shape(shape, &extents)
    table.rank = 2
    table.extents[<int>axes_first], table.extents[1 - axes_first] = positions.count, extents.rank
    cdef Strided coordinates = new_array(&table, NULL, INT64, stream)
    if coordinates.count == 0:
        return coordinates
    for axis in reversed(range(extents.rank)):
        layout.add(extents.extents[axis]).strides[0] = axis * coordinates.steps[1 - axes_first]
    arguments.put(positions.storage.acquire(stream, False) + positions.offset)
    arguments.put(coordinates.storage.acquire(stream, True))
    arguments.put(coordinates.steps[<int>axes_first])
    arguments.put(missing)
    arguments.put(positions.count)
    arguments.put_walk(layout, Slots.first(1), True)
    arguments.blocks = (positions.count - 1) // THREADS + 1
    dedicated("unravel").run(arguments, stream)
    return coordinates
