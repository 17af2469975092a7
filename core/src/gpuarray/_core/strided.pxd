from cpython.object cimport PyObject

from gpuarray._core.plans cimport Operand
from gpuarray._runtime.storage cimport Storage
from gpuarray._runtime.stream cimport Stream

cdef enum:
    MAX_RANK = 32
    INLINE_RANK = 4


cdef struct Shape:
    int rank
    Py_ssize_t extents[MAX_RANK]


# Axis numbers, from the fastest in memory to the slowest.
ctypedef int[MAX_RANK] AxisOrder


cdef class Strided:
    cdef Storage storage
    cdef Py_ssize_t offset  # of the first element, in bytes
    cdef Py_ssize_t count
    cdef Py_ssize_t* extents
    cdef Py_ssize_t* steps  # the strides, in bytes
    cdef int rank
    cdef int type
    cdef bint is_scalar  # stands for a NumPy scalar, so that `+=` rebinds it
    cdef bint read_only
    cdef object owner  # the array that this one is a view of
    cdef Py_ssize_t inline_axes[2 * INLINE_RANK]
    cdef object __weakref__

    cdef int set_rank(self, int rank) except -1
    cdef int set_dense(self, const Shape* shape, const int* order) except -1
    cdef void get_shape(self, Shape* shape) noexcept
    cdef tuple shape_tuple(self)
    cdef bint is_dense(self, bint fortran) noexcept
    cdef int check_writeable(self) except -1
    cdef int bind(self, Operand* operand, int computed, Stream stream, bint write) except -1

    # As `bind`, but the address is good only for its alignment.
    cdef void describe(self, Operand* operand, int computed) noexcept


# Names the class that every function here instantiates.
cdef int set_array_class(type cls) except -1

# A dense array whose axes lie in `order`; NULL means C order.
cdef Strided new_array(const Shape* shape, const int* order, int type, Stream stream)

# The same without storage, which the caller must give it.
cdef Strided bare_array(const Shape* shape, const int* order, int type)

# The same storage under other axes, which the caller fills in before it calls `count_elements`.
cdef Strided new_view(Strided source, int rank)

cdef void count_elements(Strided array) noexcept

# TypeError unless an `out` argument is a device array.
cdef int check_on_device(object out) except -1


cdef inline Py_ssize_t broadcast_step(Strided array, int rank, int axis) noexcept:
    """The stride along `axis` once the array is broadcast to `rank` axes."""
    axis -= rank - array.rank
    return array.steps[axis] if axis >= 0 and array.extents[axis] != 1 else 0


cdef inline size_t address_bits(Strided array) noexcept:
    """The first address and the strides, or-ed: what divides this divides every address."""
    cdef size_t bits = array.storage.address() + array.offset
    cdef int axis
    for axis in range(array.rank):
        bits |= array.steps[axis] if array.extents[axis] > 1 else 0
    return bits


cdef inline PyObject* borrow(object array) noexcept:
    """A pointer that does not own `array`; NULL for None."""
    if array is None:
        return NULL
    return <PyObject*>array
