"""The class `ufunc`: it reads a call's arguments, and hands them to an override or a launch."""

cimport cython

from gpuarray._core.kernel cimport operation_id
from gpuarray._core.multiplying cimport plain_product
from gpuarray._core.shapes cimport read_order
from gpuarray._core.strided cimport Strided
from gpuarray._core.subclassing cimport is_special, overrides_ufuncs
from gpuarray._core.ufunc_launch cimport Launcher, Options

import warnings

from gpuarray._core import generalized, overrides
from gpuarray._core.foreign_arrays import shared
from gpuarray._core.numpy_release import NUMPY_RELEASE
from gpuarray._core.promotion import call_signature, listed_loops, numpy_ufunc, resolve_dtypes
from gpuarray._core.routines import ROUTINES
from gpuarray._kernels.late_rows import LATE_ROWS, NAMES, ROWS, add_row
from gpuarray._kernels.operations import OPERATIONS

cdef int GENERALIZED = -1  # the operation of a ufunc with core axes
cdef dict products = generalized.PRODUCTS
cdef int where_id = operation_id("where")
cdef int minimum_id = operation_id("minimum"), maximum_id = operation_id("maximum")
cdef frozenset keyword_names = frozenset(
    ["out", "where", "dtype", "signature", "casting", "order", "subok"]
)
cdef frozenset generalized_names = keyword_names - {"where"} | {"axes", "axis", "keepdims"}
# A warning about a call's form is given only if the installed NumPy gives it too.
cdef bint numpy_warns = NUMPY_RELEASE >= (2, 4)


cdef inline bint any_special(tuple values) except -1:
    for value in values:
        if is_special(value):
            return True
    return False


cdef int check_keywords(ufunc function, dict keywords) except -1:
    """Also renames `sig` to `signature`."""
    if "sig" in keywords:
        if "signature" in keywords:
            raise TypeError("give either sig or signature, not both")
        keywords["signature"] = keywords.pop("sig")
    names = generalized_names if function.operation == GENERALIZED else keyword_names
    for name in keywords:
        if name not in names:
            raise TypeError(f"{function.name}() got an unexpected keyword argument {name!r}")
    return 0


cdef tuple read_outputs(ufunc function, tuple args, object out):
    """One entry for each output, or None if the call names none."""
    cdef int nin = function.nin, nout = function.nout
    if len(args) > nin:
        if out is not None:
            raise TypeError("out was given both by position and by keyword")
        if numpy_warns and function.operation in (minimum_id, maximum_id):
            warnings.warn(
                f"a third positional argument of {function.name} is deprecated, since it is the "
                "output and not another input: write out=",
                DeprecationWarning,
            )
        return args[nin:] + (None,) * (nin + nout - len(args))
    if out is None or out is Ellipsis:
        return None
    if not isinstance(out, tuple):
        if nout > 1:
            raise TypeError(f"out must be a tuple of {nout} arrays for {function.name}")
        return (out,)
    if len(out) != nout:
        raise ValueError(f"out must have {nout} entries, but has {len(out)}")
    return tuple(out)


cdef tuple own_outputs(tuple outputs):
    """The outputs, with our arrays in place of other libraries'."""
    for each in outputs:
        if each is not None and not isinstance(each, Strided):
            return tuple([shared(output) for output in outputs])
    return outputs


cdef Options read_options(dict keywords):
    """None if they are all at their defaults."""
    subok = keywords.get("subok", True)
    if subok is not True and subok is not False:
        raise TypeError(f"subok must be True or False, but got {subok!r}")
    cdef Options options = Options.__new__(Options)
    options.where = keywords.get("where", True)
    options.casting = keywords.get("casting", "same_kind")
    options.dtype, options.signature = keywords.get("dtype"), keywords.get("signature")
    options.order = read_order(keywords.get("order"), "CFAK", c"K")
    if (
        options.where is True and options.dtype is None and options.signature is None
        and options.casting == "same_kind" and options.order == c"K"
    ):
        return None
    return options


cdef object call(ufunc function, tuple args, dict keywords):
    cdef int nin = function.nin, nout = function.nout
    if not nin <= len(args) <= nin + nout:
        raise TypeError(
            f"{function.name}() takes from {nin} to {nin + nout} positional arguments "
            f"but {len(args)} were given"
        )
    cdef bint names_out = "out" in keywords, has_options = len(keywords) > names_out
    if has_options:
        check_keywords(function, keywords)
    out, where = keywords.get("out"), keywords.get("where", True)
    cdef tuple inputs = args[:nin], outputs = read_outputs(function, args, out)
    if (
        any_special(inputs) or (outputs is not None and any_special(outputs))
        or (where is not True and is_special(where))
    ) and function.operation != where_id:  # which is no ufunc in NumPy
        if names_out and out is None and nout > 1 and any([overrides_ufuncs(x) for x in inputs]):
            raise TypeError(f"out must be a tuple of {nout} arrays for {function.name}")
        return overrides.call(function, inputs, outputs, keywords)
    if where is not True and numpy_warns and not names_out:
        if all([each is None for each in args[nin:]]):
            warnings.warn(
                "'where' used without 'out' leaves the other elements of the result "
                "uninitialised: pass out=None if that is meant"
            )
    cdef Options options = read_options(keywords) if has_options else None
    if outputs is not None:
        outputs = own_outputs(outputs)
    if function.operation == GENERALIZED:
        result = ROUTINES["ufunc.generalized"](function.name, inputs, outputs, keywords)
    else:
        result = function.apply(inputs, outputs, options)
    if out is Ellipsis:
        for array in result if nout > 1 else (result,):
            (<Strided>array).is_scalar = False
    return result


cdef object call_method(ufunc function, str method, tuple args, dict options):
    if method != "outer" and key_of(function) in LATE_ROWS:
        raise NotImplementedError(f"of a ufunc's methods, {function.name} has only outer")
    if method != "at":
        for value in args:
            if value is Ellipsis:
                raise TypeError(f"{method}() takes ... only by keyword, as out=...")
    for value in (*args, *options.values()):
        if any_special(value) if type(value) is tuple else is_special(value):
            return overrides.call_method(function, method, args, options)
    if function.operation == GENERALIZED:
        error = TypeError if method in ("outer", "at") else RuntimeError
        raise error(f"{function.name} has the signature {function.signature}, and so no {method}")
    return ROUTINES["ufunc." + method](function, *args, **options)


@cython.final
cdef class ufunc(Launcher):
    """A function that works element by element, with NumPy's broadcasting and promotion.

    It takes `out`, `where`, `dtype`, `signature`, `casting`, `order` and `subok` as NumPy's does.
    It returns once the work is queued, and raises no floating-point warnings.
    """

    def __init__(self, *args, **options):
        raise TypeError("cannot create 'gpuarray.ufunc' instances")

    def __reduce__(self):
        return self.name

    def __repr__(self):
        return f"<ufunc '{self.name}'>"

    @property
    def nargs(self):
        """The number of inputs and outputs together."""
        return self.nin + self.nout

    @property
    def types(self):
        """The loops for NumPy's own dtypes, written as `ff->f`."""
        return generalized.loops() if self.operation == GENERALIZED else listed_loops(key_of(self))

    @property
    def ntypes(self):
        """The number of loops."""
        return len(self.types)

    @property
    def identity(self):
        """The value that leaves the other operand unchanged, or None."""
        return numpy_ufunc(self.name).identity if key_of(self) in OPERATIONS else None

    @property
    def signature(self):
        """The core axes of the operands, or None for a function that works element by element."""
        return products[self.name].signature if self.operation == GENERALIZED else None

    def __call__(self, *args, **keywords):
        if not keywords and len(args) == self.nin and not any_special(args):
            if self.operation != GENERALIZED:
                return self.apply(args, None, None)
            _, rows, columns, conjugates, _ = products[self.name]
            result = plain_product(args[0], args[1], rows, columns, conjugates)
            if result is not None:
                return result
        return call(self, args, keywords)

    def reduce(self, *args, **options):
        """Combine the elements along the given axes, or all of them for None.

        It takes `array, axis=0, dtype=None, out=None, keepdims=False, initial, where=True`.
        """
        return call_method(self, "reduce", args, options)

    def accumulate(self, *args, **options):
        """The running results of `reduce` along one axis.

        It takes `array, axis=0, dtype=None, out=None`.
        """
        return call_method(self, "accumulate", args, options)

    def reduceat(self, *args, **options):
        """`reduce` over the slices from each index to the next, along one axis.

        It takes `array, indices, axis=0, dtype=None, out=None`.
        """
        return call_method(self, "reduceat", args, options)

    def outer(self, A, B, /, **options):
        """The function of each element of `A` with each of `B`. It takes the options of a call."""
        check_keywords(self, options)
        return call_method(self, "outer", (A, B), options)

    def at(self, a, indices, b=None, /):
        """Update `a[indices]` in place, once for each time that an index occurs."""
        return call_method(self, "at", (a, indices) if b is None else (a, indices, b), {})

    def resolve_dtypes(self, dtypes, *, signature=None, casting=None, reduction=False):
        """The dtypes that a call would compute in, given those of its operands.

        An output may be None, and `int`, `float` and `complex` stand for Python numbers.
        """
        if self.operation == GENERALIZED:
            return generalized.resolve_dtypes(self.name, dtypes, signature, casting, reduction)
        return resolve_dtypes(key_of(self), dtypes, signature, casting, reduction)


cpdef str key_of(ufunc function):
    """Its key in `ROWS`, if it works element by element."""
    return None if function.operation == GENERALIZED else NAMES[function.operation]


def late_ufunc(str key, row, str module):
    """Add a late row, and make its ufunc. It pickles as the row's name in `module`."""
    add_row(key, row)
    return from_table(key, module)


cdef ufunc from_table(str key, str module):
    cdef ufunc function = ufunc.__new__(ufunc)
    row = ROWS[key]
    function.bind(key)
    function.__name__, function.__qualname__, function.__module__ = row.name, row.name, module
    function.__signature__ = call_signature(row.nin, row.nout)
    function.__doc__ = f"{row.summary}\n\nElement by element; see `gpuarray.ufunc` for the options."
    return function


cdef ufunc with_core_axes(str name):
    cdef ufunc function = ufunc.__new__(ufunc)
    function.name, function.nin, function.nout, function.operation = name, 2, 1, GENERALIZED
    function.__name__, function.__qualname__, function.__module__ = name, name, "gpuarray"
    function.__signature__ = generalized.call_signature()
    function.__doc__ = generalized.docstring(name)
    return function


UFUNCS = {name: from_table(name, "gpuarray") for name in OPERATIONS}
GENERALIZED_UFUNCS = {name: with_core_axes(name) for name in products}
