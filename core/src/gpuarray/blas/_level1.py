"""Level 1: reductions, updates and rotations of vectors."""

from __future__ import annotations

from typing import Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.multiplying import product
from gpuarray._routines.creation import zeros
from gpuarray.blas._arguments import (
    Routine,
    arrays,
    check_shape,
    extents,
    named,
    real_only,
    writable,
)
from gpuarray.blas._call import Call, overlap

__all__ = [
    "asum",
    "axpy",
    "copy",
    "dot",
    "dotc",
    "dotu",
    "iamax",
    "iamin",
    "nrm2",
    "rot",
    "rotg",
    "rotm",
    "rotmg",
    "scal",
    "swap",
]


def _vectors(*values: Any) -> list[ndarray]:
    vectors = arrays(*values)
    x, y = vectors[0], vectors[-1]
    if x.ndim != 1 or x.shape != y.shape:
        check_shape(y, "y", *extents(x, "x", 1))
    return vectors


def _deliver(result: ndarray, out: Any) -> Any:
    is_on_host = isinstance(out, numpy.ndarray)
    target = out if is_on_host else writable(out, "out")
    if target.size != 1:
        raise ValueError(f"out must have one element, but has shape {target.shape}")
    if result.dtype.kind != "i" and not numpy.can_cast(result.dtype, target.dtype, "same_kind"):
        raise TypeError(f"out has dtype {target.dtype}, which cannot hold one of {result.dtype}")
    target[...] = result.get() if is_on_host else result
    return out


def _check_room(out: Any, largest: int) -> None:
    """`TypeError` if `out` would wrap or round a position up to `largest`."""
    if not isinstance(out, (ndarray, numpy.ndarray)):
        return
    with numpy.errstate(over="ignore"):
        last = numpy.array([max(largest - 1, 0), largest])
        if last.astype(out.dtype).tolist() != last.tolist():
            raise TypeError(f"out has dtype {out.dtype}, which cannot hold a position of {largest}")


def _measure(name: str, summary: str) -> Routine:
    @named(name, summary)
    def routine(x: Any, out: Any = None) -> Any:
        """The result is 0-d, or goes into `out`. It waits only if `out` is a NumPy array."""
        (x,) = _vectors(x)
        if out is not None and name.startswith("i"):
            _check_room(out, x.size)
        position = "i4" if x.size < 1 << 31 else "i8"
        dtype = position if name.startswith("i") else x.dtype.char.lower()
        result = ndarray((), dtype) if x.size else zeros((), dtype)
        if x.size:
            call = Call(x.dtype)
            call.run(name, x.size, *call.vector(x), result)
        return result[()] if out is None else _deliver(result, out)

    return routine


def _inner_product(name: str, summary: str) -> Routine:
    @named(name, summary)
    def routine(x: Any, y: Any, out: Any = None) -> Any:
        """The result is 0-d, or goes into `out`. It waits only if `out` is a NumPy array."""
        x, y = _vectors(x, y)
        if name == "dot":
            real_only(name, x.dtype, "dotu or dotc")
        result = product(x, y, x.dtype, False, False, name == "dotc")
        return result if out is None else _deliver(result, out)

    return routine


asum = _measure("asum", "The sum of `abs(x.real) + abs(x.imag)`.")
nrm2 = _measure("nrm2", "The Euclidean norm of `x`.")
iamax = _measure("iamax", "Where `abs(x.real) + abs(x.imag)` is first largest, counting from 1.")
iamin = _measure("iamin", "Where `abs(x.real) + abs(x.imag)` is first smallest, counting from 1.")
dot = _inner_product("dot", "The sum of `x * y`, for real vectors.")
dotu = _inner_product("dotu", "The sum of `x * y`.")
dotc = _inner_product("dotc", "The sum of `conj(x) * y`.")


def axpy(a: Any, x: Any, y: ndarray) -> ndarray:
    """`y += a * x`. Returns `y`."""
    source, target = _vectors(x, writable(y, "y"))
    call = Call(target.dtype, target)
    (factor,) = call.scalars(a)
    if target.size:
        call.run("axpy", target.size, factor, *call.vector(source), *call.vector(target, True))
    return y


def scal(a: Any, x: ndarray) -> ndarray:
    """`x *= a`. Returns `x`."""
    (target,) = _vectors(writable(x, "x"))
    call = Call(target.dtype, target)
    (factor,) = call.scalars(a)
    if target.size:
        call.run("scal", target.size, factor, *call.vector(target, True))
    return x


def copy(x: Any, y: ndarray) -> ndarray:
    """`y[:] = x`. Returns `y`."""
    source, target = _vectors(x, writable(y, "y"))
    target[...] = source
    return y


def _both_written(x: ndarray, y: ndarray) -> tuple[Call, list[ndarray]]:
    first, second = vectors = _vectors(writable(x, "x"), writable(y, "y"))
    if overlap(first, second):
        raise ValueError("x and y are both written, so they must not share memory")
    return Call(first.dtype, first, second), vectors


def _mix(name: str, call: Call, vectors: list[ndarray], *coefficients: Any) -> None:
    x, y = vectors
    if x.size:
        call.run(name, x.size, *call.vector(x, True), *call.vector(y, True), *coefficients)


def swap(x: ndarray, y: ndarray) -> tuple[ndarray, ndarray]:
    """Exchanges the elements of `x` and `y`, and returns both."""
    _mix("swap", *_both_written(x, y))
    return x, y


def rot(x: ndarray, y: ndarray, c: Any, s: Any) -> tuple[ndarray, ndarray]:
    """`x, y = c * x + s * y, c * y - conj(s) * x` in place, with a real `c`. Returns both."""
    call, vectors = _both_written(x, y)
    _mix("rot", call, vectors, *call.scalars(c, s, real=(0,)))
    return x, y


def rotm(x: ndarray, y: ndarray, param: Any) -> tuple[ndarray, ndarray]:
    """Applies the modified rotation `param` of `rotmg` to real vectors in place. Returns both."""
    call, vectors = _both_written(x, y)
    real_only("rotm", x.dtype, "rot")
    param = arrays(param, vectors[0])[0]
    check_shape(param, "param", 5)
    _mix("rotm", call, vectors, call.packed(param))
    return x, y


def _workspace(values: tuple[Any, ...], size: int) -> ndarray:
    """A new vector that starts with these scalars, and goes on with zeros."""
    types = [each.dtype if isinstance(each, ndarray) else each for each in values]
    numbers = (int, float, complex, numpy.number, numpy.ndarray, numpy.dtype)
    if not all(isinstance(each, numbers) for each in types):
        raise TypeError(f"numbers or 0-d arrays were expected, but got {values!r}")
    (work,) = arrays(zeros(size, numpy.result_type(*types, 1.0)))
    for place, value in enumerate(Call(work.dtype).scalars(*values)):
        work[place : place + 1] = value
    return work


def rotg(a: Any, b: Any) -> tuple[ndarray, ndarray, ndarray]:
    """`(c, s, r)`, where `rot` with `c` and `s` takes `(a, b)` to `(r, 0)`. All three are 0-d."""
    work = _workspace((a, b), 4)
    Call(work.dtype).run("rotg", work[0:], work[1:], work[2:].real, work[3:])
    return work.real[2], work[3], work[0]


def rotmg(d1: Any, d2: Any, x1: Any, y1: Any) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """The modified rotation that zeroes the second of `(sqrt(d1) * x1, sqrt(d2) * y1)`.

    Returns `(param, d1, d2, x1)`: the five values that `rotm` takes, and the updated scalars.
    """
    work = _workspace((d1, d2, x1, y1), 9)
    real_only("rotmg", work.dtype, "rotg")
    Call(work.dtype).run("rotmg", *(work[place:] for place in range(5)))
    return work[4:], work[0], work[1], work[2]
