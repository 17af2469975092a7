"""The fields of an array, which the rest of the core works on. `ndarray` adds the methods."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject, PyTypeObject
from cpython.pyport cimport PY_SSIZE_T_MAX

from gpuarray._core.element cimport dtype_of, size_of
from gpuarray._core.plans cimport elementwise
from gpuarray._runtime.storage cimport allocate


cdef extern from *:
    """
    static PyObject* instantiate(PyTypeObject* base, PyTypeObject* cls, PyObject* no_arguments) {
      return base->tp_new(cls, no_arguments, NULL);
    }
    """
    object instantiate(PyTypeObject* base, PyTypeObject* cls, PyObject* no_arguments)

cdef object array_class = None
cdef tuple no_arguments = ()


cdef class Strided:
    def __dealloc__(self):
        if self.extents != self.inline_axes:
            PyMem_Free(self.extents)

    cdef int set_rank(self, int rank) except -1:
        if rank > MAX_RANK:
            raise ValueError(f"an array can have at most {MAX_RANK} axes, not {rank}")
        self.extents = self.inline_axes
        if rank > INLINE_RANK:
            self.extents = <Py_ssize_t*>PyMem_Malloc(2 * rank * sizeof(Py_ssize_t))
            if self.extents == NULL:
                raise MemoryError
        self.steps = self.extents + rank
        self.rank = rank
        return 0

    @cython.cdivision(True)
    cdef int set_dense(self, const Shape* shape, const int* order) except -1:
        cdef Py_ssize_t extent, step = size_of(self.type)
        cdef int i, axis
        self.set_rank(shape.rank)
        for i in range(shape.rank):
            self.extents[i] = shape.extents[i]
        for i in range(shape.rank):
            axis = order[i] if order != NULL else shape.rank - 1 - i
            extent = shape.extents[axis]
            self.steps[axis] = step
            if (step | extent) >> 31 and extent > PY_SSIZE_T_MAX // step:
                raise ValueError(
                    f"array is too big: shape {self.shape_tuple()} of {dtype_of(self.type)} "
                    "needs more than 2**63 bytes"
                )
            step *= extent or 1
        count_elements(self)
        if self.count == 0:
            for i in range(shape.rank):
                self.steps[i] = 0
        return 0

    cdef void get_shape(self, Shape* shape) noexcept:
        cdef int i
        shape.rank = self.rank
        for i in range(self.rank):
            shape.extents[i] = self.extents[i]

    cdef tuple shape_tuple(self):
        return tuple([self.extents[i] for i in range(self.rank)])

    cdef bint is_dense(self, bint fortran) noexcept:
        cdef Py_ssize_t step = size_of(self.type)
        cdef int i, axis
        if self.count == 0:
            return True
        for i in range(self.rank):
            axis = i if fortran else self.rank - 1 - i
            if self.extents[axis] != 1 and self.steps[axis] != step:
                return False
            step *= self.extents[axis]
        return True

    cdef int check_writeable(self) except -1:
        if self.is_scalar:
            raise TypeError(
                "a scalar, such as a[i] or a.sum(), is a snapshot and cannot be written to: "
                "use the view a[i, ...], or copy it with gpuarray.array()"
            )
        if self.read_only:
            raise ValueError("the destination is read-only: write to a copy of it instead")
        return 0

    cdef int bind(self, Operand* operand, int computed, Stream stream, bint write) except -1:
        self.storage.acquire(stream, write)
        self.describe(operand, computed)
        return 0

    cdef void describe(self, Operand* operand, int computed) noexcept:
        operand.value[0] = self.storage.address() + self.offset
        operand.value[1] = 0
        operand.access, operand.size = elementwise, size_of(self.type)
        operand.stored, operand.computed = self.type, computed


cdef int set_array_class(type cls) except -1:
    global array_class
    array_class = cls
    return 0


cdef inline Strided blank():
    """Skips the constructors of the derived classes, so they must add no fields or C methods."""
    return <Strided>instantiate(
        <PyTypeObject*>Strided, <PyTypeObject*>array_class, <PyObject*>no_arguments
    )


cdef Strided bare_array(const Shape* shape, const int* order, int type):
    cdef Strided array = blank()
    array.type = type
    array.set_dense(shape, order)
    return array


cdef Strided new_array(const Shape* shape, const int* order, int type, Stream stream):
    cdef Strided array = bare_array(shape, order, type)
    array.storage = allocate(array.count * size_of(type), stream)
    return array


cdef Strided new_view(Strided source, int rank):
    cdef Strided view = blank()
    view.set_rank(rank)
    view.storage, view.offset, view.type = source.storage, source.offset, source.type
    view.read_only = source.read_only
    view.owner = source if source.owner is None else source.owner
    return view


cdef void count_elements(Strided array) noexcept:
    cdef int i
    array.count = 1
    for i in range(array.rank):
        array.count *= array.extents[i]


cdef int check_on_device(object out) except -1:
    if not isinstance(out, Strided):
        raise TypeError(
            f"out must be a gpuarray.ndarray, not {type(out).__module__}.{type(out).__name__}: "
            "compute first, then call .get(out=...)"
        )
    return 0
