"""`ndarray`."""

from cpython.number cimport PyNumber_AsSsize_t, PyNumber_Index

from gpuarray._core.element cimport (
    COMPLEX64, dtype_of, is_integer, size_of, type_of, warn_if_imaginary_is_lost,
)
from gpuarray._core.elementwise cimport copy_of, fill_with
from gpuarray._core.host cimport overwrite_from_host, to_host
from gpuarray._core.indexing cimport assign, get_item, set_item
from gpuarray._core.operators cimport Operators
from gpuarray._core.shapes cimport read_axis, read_order, read_shape
from gpuarray._core.strided cimport AxisOrder, Shape, Strided, new_array, set_array_class
from gpuarray._core.views cimport (
    broadcast_view, complex_part, ravel, reinterpret, reshape, squeeze, transpose, whole_view,
)
from gpuarray._runtime.storage cimport adopt, allocate
from gpuarray._runtime.stream cimport Stream, current_stream, resolve_stream, stream_on

import numpy

from gpuarray._core import clipping, printing, reductions
from gpuarray._core.flags import Flags
from gpuarray._core.host import ImplicitDownloadError
from gpuarray._core.reductions import NOT_GIVEN
from gpuarray._core.ufunc import UFUNCS
from gpuarray._core.views import diagonal_view
from gpuarray._runtime.device import Device


cdef int place(Strided array, object memptr, object strides) except -1:
    """Gives a new array its storage, and checks that every element lies inside it."""
    low, high = 0, array.count * size_of(array.type)
    if strides is not None:
        strides = [PyNumber_AsSsize_t(step, ValueError) for step in strides]
        if len(strides) != array.rank:
            raise ValueError(f"strides {strides} do not match shape {array.shape_tuple()}")
        for axis in range(array.rank):
            array.steps[axis] = strides[axis]
        if array.count != 0:
            reaches = [(n - 1) * step for n, step in zip(array.shape_tuple(), strides)]
            low = sum([reach for reach in reaches if reach < 0])
            high = sum([reach for reach in reaches if reach > 0]) + size_of(array.type)
    if memptr is None:
        offset, available = 0, array.count * size_of(array.type)
    else:
        storage, offset, available = adopt(memptr)
    if available >= 0 and (low < -offset or high > available):
        raise (TypeError if strides is None else ValueError)(
            f"an array of shape {array.shape_tuple()} spans bytes {low} to {high}, "
            f"but its memory spans {-offset} to {available}"
        )
    array.storage = allocate(available, current_stream()) if memptr is None else storage
    array.offset = offset
    return 0


cdef Stream queue_for(Strided array, object stream):
    """Transfers work whichever device is current."""
    return stream_on(array.storage.device_id) if stream is None else resolve_stream(stream)


cdef object download(Strided array):
    return to_host(array, c"C", None, queue_for(array, None), True)


cdef object only_element(Strided array):
    if array.rank != 0:
        raise TypeError(
            "only 0-dimensional arrays can be converted to Python scalars, "
            f"but this one has shape {array.shape_tuple()}: index it, or call item()"
        )
    return download(array)


cdef class ndarray(Operators):
    """ndarray(shape, dtype=float, memptr=None, strides=None, order="C")

    An array in device memory, with NumPy's interface.

    Operations are queued on the current stream and return at once. Only those that bring values to
    the host wait: `get`, `item`, `tolist`, `repr` and conversions such as `float(a)`.

    The constructor leaves new memory as it finds it. Given `memptr`, it uses that memory instead.
    """

    # Makes NumPy's operators hand over to ours.
    __array_ufunc__ = None

    # Not `__init__`, which a caller could skip or repeat.
    def __cinit__(self, shape, dtype=float, memptr=None, strides=None, order="C"):
        cdef Shape extents
        cdef AxisOrder fortran
        read_shape(shape, &extents)
        for axis in range(extents.rank):
            fortran[axis] = axis
        self.type = type_of(dtype)
        self.set_dense(&extents, &fortran[0] if read_order(order, "CF", c"C") == c"F" else NULL)
        place(self, memptr, strides)

    @property
    def shape(self):
        """The extent of each axis."""
        return self.shape_tuple()

    @property
    def strides(self):
        """The bytes between neighbours along each axis."""
        return tuple([self.steps[i] for i in range(self.rank)])

    @property
    def dtype(self):
        """The NumPy dtype of the elements."""
        return dtype_of(self.type)

    @property
    def ndim(self):
        """The number of axes."""
        return self.rank

    @property
    def size(self):
        """The number of elements."""
        return self.count

    @property
    def itemsize(self):
        """The bytes of one element."""
        return size_of(self.type)

    @property
    def nbytes(self):
        """The bytes of all elements."""
        return self.count * size_of(self.type)

    @property
    def base(self):
        """The array that this one is a view of, or None."""
        return self.owner

    @property
    def flags(self):
        """Whether the array is contiguous, owns its memory and may be written."""
        return Flags(self)

    def _flag_values(self):
        """C-contiguous, Fortran-contiguous, owns its memory, writeable, aligned."""
        cdef size_t bits = self.storage.address() + self.offset
        for axis in range(self.rank):
            bits |= self.steps[axis] if self.extents[axis] > 1 else 0
        return (
            self.is_dense(False), self.is_dense(True), self.owner is None,
            not (self.read_only or self.is_scalar),
            self.count == 0 or bits % dtype_of(self.type).alignment == 0,
        )

    def setflags(self, write=None):
        """Allow or forbid writing through this array, and through views made from it later."""
        if write is None:
            return
        if write and (self.is_scalar or (self.owner is not None and not self.owner.flags["W"])):
            raise ValueError("a scalar, or a view of a read-only array, cannot be made writeable")
        self.read_only = not write

    @property
    def data(self):
        """A `MemoryPointer` to the first element. Its `ptr` is the address."""
        return self.storage.export(self.offset)

    @property
    def device(self):
        """The `Device` that holds the elements."""
        return Device(self.storage.device_id)

    @property
    def T(self):
        """A view with the axes reversed."""
        return transpose(self, None)

    @property
    def mT(self):
        """A view with the last two axes exchanged."""
        if self.rank < 2:
            raise ValueError(f"mT needs two axes, but the shape is {self.shape_tuple()}")
        return self.swapaxes(-1, -2)

    @property
    def real(self):
        """A view of the real parts."""
        return complex_part(self, 0) if self.type >= COMPLEX64 else self

    @real.setter
    def real(self, value):
        assign(self.real, value)

    @property
    def imag(self):
        """A view of the imaginary parts: read-only zeros if the array is real."""
        cdef Shape scalar
        if self.type >= COMPLEX64:
            return complex_part(self, 1)
        scalar.rank = 0
        zero = new_array(&scalar, NULL, self.type, current_stream())
        fill_with(zero, 0, current_stream())
        zero.read_only = True
        zero = broadcast_view(zero, self.shape_tuple())
        zero.is_scalar = self.is_scalar
        return zero

    @imag.setter
    def imag(self, value):
        if self.type < COMPLEX64:
            raise TypeError(f"an array of {self.dtype} has no imaginary part to set")
        assign(self.imag, value)

    def get(self, stream=None, order="C", out=None, blocking=True):
        """The values as a NumPy array. Waits, unless `blocking` is false and `out` is pinned."""
        letter = read_order(order, "CFA", c"C")
        return to_host(self, letter, out, queue_for(self, stream), blocking)

    def set(self, arr, stream=None):
        """Overwrite the values from a NumPy array of the same shape and dtype."""
        overwrite_from_host(self, arr, queue_for(self, stream))

    def item(self, *index):
        """One element as a Python number. Waits."""
        if len(index) == 1 and isinstance(index[0], tuple):
            index = index[0]
        index = tuple([PyNumber_Index(each) for each in index])
        if not index and self.count != 1:
            raise ValueError(f"item() needs an index for an array of size {self.count}")
        if len(index) == 1 and self.rank != 1:
            if not -self.count <= index[0] < self.count:
                raise IndexError(f"index {index[0]} is out of bounds for size {self.count}")
            index = numpy.unravel_index(index[0] % self.count, self.shape_tuple())
        elif index and len(index) != self.rank:
            raise ValueError(f"item() got {len(index)} indices for {self.rank} axes")
        return download(get_item(self, (*index, ...)) if index else self).item()

    def tolist(self):
        """The values as nested lists. Waits."""
        return download(self).tolist()

    def tobytes(self, order="C"):
        """The bytes of the elements in this order. Waits."""
        letter = read_order(order, "CFAK", c"C")
        letter = c"C" if letter == c"K" else letter
        return to_host(self, letter, None, queue_for(self, None), True).tobytes("A")

    def __array__(self, dtype=None, copy=None):
        raise ImplicitDownloadError(
            "a gpuarray array is never downloaded implicitly: call a.get() or gpuarray.asnumpy(a)"
        )

    def __bool__(self):
        if self.count != 1:
            raise ValueError(
                f"The truth value of an array with {self.count} elements is ambiguous. "
                "Use a.any(), a.all() or a.size"
            )
        return bool(download(self))

    def __int__(self):
        return int(only_element(self))

    def __float__(self):
        return float(only_element(self))

    def __complex__(self):
        return complex(only_element(self))

    def __index__(self):
        if not is_integer(self.type):
            raise TypeError(f"only an integer array can be an index, not one of {self.dtype}")
        return int(only_element(self))

    def __round__(self, ndigits=None):
        return round(only_element(self)[()], ndigits)

    def __trunc__(self):
        return int(self)

    def __format__(self, spec):
        return format(only_element(self)[()], spec) if spec or self.rank == 0 else str(self)

    def __repr__(self):
        return printing.array_repr(self)

    def __str__(self):
        return printing.array_str(self)

    def __len__(self):
        if self.rank == 0:
            raise TypeError("len() of a 0-d array")
        return self.extents[0]

    def __iter__(self):
        if self.rank == 0:
            raise TypeError("iteration over a 0-d array")
        return map(self.__getitem__, range(self.extents[0]))

    def __contains__(self, value):
        matches = self == value
        return bool(matches.any() if isinstance(matches, Strided) else matches)

    def __getitem__(self, key):
        return get_item(self, key)

    def __setitem__(self, key, value):
        set_item(self, key, value)

    def __delitem__(self, key):
        raise ValueError("cannot delete array elements")

    def fill(self, value):
        """Set every element to one value."""
        if getattr(value, "ndim", 0) or isinstance(value, (list, tuple)):
            raise ValueError("fill takes one value: assign to a[...] to broadcast an array")
        assign(self, value)

    def copy(self, order="C"):
        """A new array with the same values."""
        result = copy_of(self, self.type, read_order(order, "CFAK", c"C"), current_stream())
        result.is_scalar = self.is_scalar
        return result

    def __copy__(self):
        return self.copy("K")

    def __deepcopy__(self, memo):
        return self.copy("K")

    def astype(self, dtype, order="K", casting="unsafe", *, copy=True):
        """The values cast to `dtype`; the array itself if `copy` is false and nothing changes."""
        cdef int type = type_of(dtype)
        cdef char letter = read_order(order, "CFAK", c"K")
        if casting != "unsafe" and not numpy.can_cast(self.dtype, dtype_of(type), casting):
            raise TypeError(
                f"Cannot cast array data from {self.dtype} to {dtype_of(type)} "
                f"according to the rule {casting!r}"
            )
        if not copy and type == self.type and (
            letter == c"K"
            or (letter != c"F" and self.is_dense(False))
            or (letter != c"C" and self.is_dense(True))
        ):
            return self
        warn_if_imaginary_is_lost(self.type, type)
        result = copy_of(self, type, letter, current_stream())
        result.is_scalar = self.is_scalar
        return result

    def view(self, dtype=None):
        """The same memory, read as `dtype` if one is given."""
        return whole_view(self) if dtype is None else reinterpret(self, type_of(dtype))

    def reshape(self, *shape, order="C", copy=None):
        """The same elements under another shape: a view if the strides allow it."""
        if not shape:
            raise TypeError("reshape() needs a shape")
        wanted = shape[0] if len(shape) == 1 else shape
        return reshape(self, wanted, read_order(order, "CFA", c"C"), copy)

    def ravel(self, order="C"):
        """The elements along one contiguous axis: a view if they already lie that way."""
        return ravel(self, read_order(order, "CFAK", c"C"), False)

    def flatten(self, order="C"):
        """A copy of the elements along one axis."""
        return ravel(self, read_order(order, "CFAK", c"C"), True)

    def transpose(self, *axes):
        """A view with the axes in this order, or reversed."""
        return transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def swapaxes(self, axis1, axis2):
        """A view with two axes exchanged."""
        axes = list(range(self.rank))
        first, second = read_axis(axis1, self.rank), read_axis(axis2, self.rank)
        axes[first], axes[second] = second, first
        return transpose(self, axes)

    def squeeze(self, axis=None):
        """A view without the given axes of extent 1, or without all of them."""
        return squeeze(self, axis)

    def diagonal(self, offset=0, axis1=0, axis2=1):
        """See `gpuarray.diagonal`."""
        return diagonal_view(self, offset, axis1, axis2)

    def conjugate(self):
        """The complex conjugates; the array itself if it is real."""
        return UFUNCS["conjugate"](self) if self.type >= COMPLEX64 else self

    def conj(self):
        """The same as `conjugate`."""
        return self.conjugate()

    def clip(self, min=None, max=None, out=None, **options):
        """See `gpuarray.clip`."""
        return clipping.clip(self, min, max, out, options)

    def sum(self, axis=None, dtype=None, out=None, keepdims=False, initial=NOT_GIVEN, where=True):
        """See `gpuarray.sum`."""
        return reductions.fold("sum", self, axis, dtype, out, keepdims, initial, where)

    def prod(self, axis=None, dtype=None, out=None, keepdims=False, initial=NOT_GIVEN, where=True):
        """See `gpuarray.prod`."""
        return reductions.fold("prod", self, axis, dtype, out, keepdims, initial, where)

    def min(self, axis=None, out=None, keepdims=False, initial=NOT_GIVEN, where=True):
        """See `gpuarray.min`."""
        return reductions.fold("min", self, axis, None, out, keepdims, initial, where)

    def max(self, axis=None, out=None, keepdims=False, initial=NOT_GIVEN, where=True):
        """See `gpuarray.max`."""
        return reductions.fold("max", self, axis, None, out, keepdims, initial, where)

    def argmin(self, axis=None, out=None, *, keepdims=False):
        """See `gpuarray.argmin`."""
        return reductions.position("argmin", self, axis, out, keepdims)

    def argmax(self, axis=None, out=None, *, keepdims=False):
        """See `gpuarray.argmax`."""
        return reductions.position("argmax", self, axis, out, keepdims)

    def any(self, axis=None, out=None, keepdims=False, *, where=True):
        """See `gpuarray.any`."""
        return reductions.truth("count", self, axis, bool, out, keepdims, where)

    def all(self, axis=None, out=None, keepdims=False, *, where=True):
        """See `gpuarray.all`."""
        return reductions.truth("all", self, axis, bool, out, keepdims, where)

    def mean(self, axis=None, dtype=None, out=None, keepdims=False, *, where=True):
        """See `gpuarray.mean`."""
        return reductions.average("mean", self, axis, dtype, out, keepdims, where)

    def var(
        self, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None
    ):
        """See `gpuarray.var`."""
        return reductions.spread(
            "var", self, axis, dtype, out, ddof, keepdims, where, mean, NOT_GIVEN, False
        )

    def std(
        self, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None
    ):
        """See `gpuarray.std`."""
        return reductions.spread(
            "var", self, axis, dtype, out, ddof, keepdims, where, mean, NOT_GIVEN, True
        )

    def cumsum(self, axis=None, dtype=None, out=None):
        """See `gpuarray.cumsum`."""
        return reductions.scan("sum", self, axis, dtype, out)

    def cumprod(self, axis=None, dtype=None, out=None):
        """See `gpuarray.cumprod`."""
        return reductions.scan("prod", self, axis, dtype, out)


set_array_class(ndarray)
