"""From the arguments of a `jit` kernel to its launcher, with no Python code on a repeated call."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize, PyBytes_GET_SIZE
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.number cimport PyNumber_Index
from libc.stdint cimport int64_t, uint16_t
from libc.stdlib cimport llabs
from libc.string cimport memcmp

from gpuarray._core.element cimport (
    BOOL, COMPLEX128, FLOAT64, INT64, UINT64, is_integer, size_of, type_of,
)
from gpuarray._core.strided cimport Strided, address_bits
from gpuarray._runtime.stream cimport current_stream, resolve_stream
from gpuarray._runtime.table cimport GA_MAX_DYNAMIC_SHARED_BYTES

from numpy import generic as numpy_scalar

from gpuarray._core.foreign_arrays import all_shared
from gpuarray._runtime import loss

# An argument's form is its type, these flags and its rank. kernel.py reads them.
cdef enum:
    ARRAY = 1 << 4
    PYTHON = 1 << 5  # for a scalar
    DENSE = 1 << 5
    SMALL = 1 << 6
    ROWS = 1 << 7
    READ_ONLY = 1 << 8
    RANK_SHIFT = 9

cdef enum:
    MOST_ARGUMENTS = 254
    MOST_SMALL = 1 << 30
    MOST_BLOCKS = 1 << 20  # in a short grid, along each axis

cdef dict scalar_types = {}


@cython.cdivision(True)
cdef int form_of_array(Strided array) noexcept:
    cdef int form = ARRAY | array.type | array.rank << RANK_SHIFT, axis
    cdef int size = size_of(array.type)
    cdef double count = 1, span = 0, step, largest = 0
    for axis in range(array.rank):
        step = llabs(array.steps[axis])
        count *= array.extents[axis] or 1
        span += step * max(array.extents[axis] - 1, 0)
        largest = max(largest, step)
    if count <= MOST_SMALL and max(span, largest) <= <double>size * MOST_SMALL:
        form |= SMALL
    if array.is_dense(False):
        form |= DENSE | ROWS
    elif array.steps[array.rank - 1] == size:
        form |= ROWS
    return form | READ_ONLY if array.read_only or array.is_scalar else form


cdef int form_of_integer(object value, int type) except -1:
    cdef int overflow
    cdef int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow)
    if overflow == 0:
        return type | SMALL if 0 <= number <= MOST_SMALL else type
    if overflow < 0 or value >> 64:
        raise OverflowError(f"the argument {value} does not fit in 64 bits")
    return UINT64


cdef int form_of(object value, int position) except -1:
    cdef int code
    if isinstance(value, Strided):
        if address_bits(<Strided>value) & (size_of((<Strided>value).type) - 1):
            raise ValueError(
                f"argument {position + 1} is not aligned to the size of its elements: pass a copy"
            )
        return form_of_array(<Strided>value)
    if type(value) is float:
        return PYTHON | FLOAT64
    if isinstance(value, int):
        return PYTHON | BOOL if type(value) is bool else form_of_integer(value, PYTHON | INT64)
    if isinstance(value, numpy_scalar):
        if type(value) not in scalar_types:
            scalar_types[type(value)] = type_of(value.dtype)
        code = scalar_types[type(value)]
        if is_integer(code) and size_of(code) >= 4:
            return form_of_integer(PyNumber_Index(value), code)
        return code
    if isinstance(value, (float, complex)):
        return PYTHON | (FLOAT64 if isinstance(value, float) else COMPLEX128)
    raise TypeError(
        f"argument {position + 1} is a {type(value).__module__}.{type(value).__name__}, but a "
        "kernel takes device arrays and scalars: upload arrays with gpuarray.asarray()"
    )


cdef bint is_long(object grid) except -1:
    """What is no grid at all is left for the launcher to refuse."""
    for extent in grid if isinstance(grid, (tuple, list)) else (grid,):
        if (type(extent) is int or hasattr(extent, "__index__")) and extent > MOST_BLOCKS:
            return True
    return False


@cython.final
cdef class Variant:
    """The kernel for one device and one set of argument types."""

    cdef object launcher, launch
    cdef tuple extra  # the arguments that come after the user's
    cdef object room  # for dynamic shared memory

    def __init__(self, launcher, tuple extra):
        self.launcher, self.launch, self.extra = launcher, launcher.launch, extra
        self.room = launcher.function.attribute(GA_MAX_DYNAMIC_SHARED_BYTES)


cdef make_room(Variant variant, nbytes):
    """A kernel must ask for more than 48 KiB, and a `jit` one has no attribute to ask by."""
    # Variants with the same source share a function, so its limit must never go down.
    variant.room = variant.launcher.function.attribute(GA_MAX_DYNAMIC_SHARED_BYTES)
    if nbytes <= variant.room:
        return
    try:
        variant.launcher.set_attribute(GA_MAX_DYNAMIC_SHARED_BYTES, nbytes)
    except (RuntimeError, ValueError, OverflowError) as error:
        if loss.is_loss(error):
            raise
        raise ValueError(f"the device cannot give a block shared_mem={nbytes} bytes") from error
    variant.room = nbytes


cdef class Dispatcher:
    """A subclass's `_specialise(forms, long_grid, device)` gives a `Variant`'s arguments."""

    cdef dict variants
    cdef bytes last_key
    cdef Variant last

    def __cinit__(self):
        self.variants, self.last_key = {}, b""

    cdef Variant find(self, object grid, tuple args):
        cdef uint16_t[MOST_ARGUMENTS + 2] words
        cdef Py_ssize_t n, count = len(args), size = 2 * (count + 2)
        if count > MOST_ARGUMENTS:
            raise TypeError(f"a kernel takes at most {<int>MOST_ARGUMENTS} arguments, not {count}")
        words[0], words[1] = current_stream().device_id, is_long(grid)
        for n in range(count):
            words[n + 2] = form_of(args[n], n)
        if size == PyBytes_GET_SIZE(self.last_key):
            if memcmp(words, PyBytes_AS_STRING(self.last_key), size) == 0:
                return self.last
        key = PyBytes_FromStringAndSize(<char*>words, size)
        found = self.variants.get(key)
        if found is None:
            forms = [words[n + 2] for n in range(count)]
            found = Variant(*self._specialise(forms, words[1] != 0, words[0]))
            self.variants[key] = found
        self.last_key, self.last = key, found
        return found

    cdef launch(self, grid, block, tuple args, shared_mem, stream):
        cdef Variant found
        try:
            found = self.find(grid, args)
        except TypeError:  # only now, so that other launches pay nothing for it
            args = all_shared(args, resolve_stream(stream))
            if args is None:
                raise
            found = self.find(grid, args)
        if shared_mem and hasattr(shared_mem, "__index__") and shared_mem > found.room:
            make_room(found, shared_mem)
        found.launch(grid, block, args + found.extra, shared_mem, stream)

    def __call__(self, grid, block, args, shared_mem=0, stream=None):
        """Launch `grid` blocks of `block` threads. The first call with these types compiles."""
        if not isinstance(args, (tuple, list)):
            raise TypeError(f"args must be a tuple, such as (x,), not a {type(args).__name__}")
        self.launch(grid, block, tuple(args), shared_mem, stream)

    def __getitem__(self, grid_and_block):
        """`kernel[grid, block](*args, shared_mem=0, stream=None)` launches too."""
        if type(grid_and_block) is not tuple or len(<tuple>grid_and_block) != 2:
            raise TypeError(f"launch with kernel[grid, block](...), not kernel[{grid_and_block!r}]")
        cdef Configured configured = Configured.__new__(Configured)
        configured.kernel = self
        configured.grid, configured.block = <tuple>grid_and_block
        return configured


@cython.final
cdef class Configured:
    """A kernel with its grid and block."""

    cdef Dispatcher kernel
    cdef object grid, block

    def __call__(self, *args, shared_mem=0, stream=None):
        self.kernel.launch(self.grid, self.block, args, shared_mem, stream)
