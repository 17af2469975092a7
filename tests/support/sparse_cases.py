"""Runs a line of code on SciPy's sparse objects and on ours, and compares all that it gives.

Values are small integers, so sums are exact in any order and many of them cancel.
"""

import copy
import warnings

import numpy
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray
from gpuarray.scipy import sparse
from support.statements import evaluate

FORMATS = ("csr", "csc", "coo", "dia")
CLASSES = [f"{format}_{family}" for format in FORMATS for family in ("array", "matrix")]
DTYPES = "?bhilBHILfdFD"

# Earlier releases give other formats and dtypes, and refuse more, so they judge only values.
CURRENT = numpy.lib.NumpyVersion(scipy.__version__) >= "1.18.0"
needs_current_scipy = pytest.mark.skipif(not CURRENT, reason="needs SciPy 1.18")


def values(rng, shape, dtype="d"):
    """Some of them are zero."""
    dtype = numpy.dtype(dtype)
    real = rng.integers(0 if dtype.kind in "bu" else -3, 4, shape)
    return (real + 1j * rng.integers(-1, 2, shape) if dtype.kind == "c" else real).astype(dtype)


def messy(rng, name, shape, dtype="d", index="i4", density=0.6):
    """SciPy's object of that class, with explicit zeros, duplicates and unsorted indices."""
    cls, (height, width) = getattr(scipy.sparse, name), (1, *shape)[-2:]
    if name.startswith("dia"):
        offsets = rng.permutation(numpy.arange(-height - 1, width + 2))[:4]
        return cls((values(rng, (offsets.size, width), dtype), offsets), shape=shape)
    count = int(density * height * width)
    # SciPy adds duplicate Booleans up in whichever dtype an operation works in.
    flat = rng.choice(height * width, count, replace=numpy.dtype(dtype) != bool)
    coords = [each.astype(index) for each in divmod(flat, max(width, 1))]
    data = values(rng, count, dtype)
    if name.startswith("coo"):
        return cls((data, tuple(coords[-len(shape) :])), shape=shape)
    major, minor = coords[::-1] if name.startswith("csc") else coords
    order = major.argsort(kind="stable")
    lines = numpy.arange((width if name.startswith("csc") else height) + 1)
    indptr = major[order].searchsorted(lines).astype(index)
    return cls((data[order], minor[order], indptr), shape=shape)


def upload(value):
    """Our twin of SciPy's object or of an array. Anything else is returned as it is."""
    if scipy.sparse.issparse(value):
        return getattr(sparse, type(value).__name__)(value)
    return gpuarray.array(value) if isinstance(value, numpy.ndarray) else value


def assert_same(ours, theirs, exact_class=CURRENT):
    """The same kind of thing, with the same shape, dtype and elements."""
    __tracebackhide__ = True
    if isinstance(theirs, (tuple, list)):
        assert len(ours) == len(theirs)
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair, exact_class)
        return
    if scipy.sparse.issparse(theirs):
        if exact_class:
            assert type(ours).__name__ == type(theirs).__name__, (type(ours), type(theirs))
        theirs = theirs.toarray()
    elif exact_class:
        assert not sparse.issparse(ours)
    if sparse.issparse(ours):
        downloaded = ours.get()
        getattr(downloaded, "check_format", lambda: None)()
        assert_array_equal(ours.toarray().get(), downloaded.toarray(), strict=True)
        ours = ours.toarray()
    if not isinstance(ours, gpuarray.ndarray):
        assert ours == theirs
        return
    ours, theirs = ours.get(), numpy.asarray(theirs)
    if exact_class:
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype), (ours, theirs)
    single = {ours.dtype.char, theirs.dtype.char} & set("efF")
    tolerance = 1e-5 if single else 1e-13
    assert_allclose(ours.ravel(), theirs.ravel(), tolerance, tolerance)


def _structure(a):
    names = {"coo": ("row", "col"), "dia": ("offsets",)}.get(a.format, ("indices", "indptr"))
    return [gpuarray.asnumpy(getattr(a, name)) for name in ("data", *names)]


def assert_same_structure(ours, theirs):
    __tracebackhide__ = True
    for pair in zip(_structure(ours), _structure(theirs), strict=True):
        assert_array_equal(*pair, strict=True)


def _outcome(code, names):
    with warnings.catch_warnings(), numpy.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return evaluate(code, names)


def check(code, exact_class=CURRENT, **operands):
    """`code` gives the same result or the same exception, and changes its operands alike.

    In it `S` is the package and `np` is NumPy. Arrays are uploaded, except those named `host`.
    """
    __tracebackhide__ = True
    try:
        _check(code, exact_class, operands)
    except BaseException as error:
        kinds = (f"{name}: {type(x).__name__} {x.shape} {x.dtype}" for name, x in operands.items())
        error.add_note("with " + ", ".join(kinds))
        raise


def _check(code, exact_class, operands):
    theirs = {"S": scipy.sparse, "np": numpy, **copy.deepcopy(operands)}
    ours = {name: x if name == "host" else upload(x) for name, x in operands.items()}
    ours |= {"S": sparse, "np": numpy}
    try:
        expected = _outcome(code, theirs)
    except Exception as error:
        if CURRENT:
            kind = next(each for each in type(error).__mro__ if each.__module__ == "builtins")
            with pytest.raises(kind):
                _outcome(code, ours)
        return
    assert_same(_outcome(code, ours), expected, exact_class)
    for name in operands:
        if name != "host":
            assert_same(ours[name], theirs[name], exact_class)


def draws(count, classes=CLASSES, dtypes=DTYPES, least=0):
    """Random generators, each with a class, a shape, a dtype, an index dtype and a density."""
    for seed in range(count):
        rng = numpy.random.default_rng(seed)
        shape = tuple(rng.choice([n for n in (0, 1, 2, 3, 5, 8) if n >= least], 2).tolist())
        index, density = rng.choice(["i4", "i8"]), rng.choice([0, 0.3, 0.6, 1])
        yield rng, (classes[seed % len(classes)], shape, dtypes[seed % len(dtypes)], index, density)
