"""Arithmetic on the coefficients of polynomials, which run from the highest power down."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.construction import allocate_like, as_operand, to_array
from gpuarray._core.dedicated import Written, alignment_of
from gpuarray._core.element import type_code
from gpuarray._core.subclassing import inherit, plain_view, wrap_like
from gpuarray._kernels.dedicated.numerics import HORNER_POINTS
from gpuarray._routines.creation import ones, zeros, zeros_like
from gpuarray._routines.kernel_operands import aligned, kernel_for, step_of
from gpuarray._routines.manipulation import concatenate
from gpuarray._routines.numerics.closeness import array_equal, isclose
from gpuarray._routines.numerics.polynomial_algebra import eigenvalues_of
from gpuarray._routines.ordering import sort
from gpuarray._routines.ranges import arange
from gpuarray._routines.shaping import atleast_1d

if TYPE_CHECKING:
    from gpuarray._core.ufunc import ufunc

__all__ = [
    "combine",
    "derivative",
    "evaluate",
    "from_roots",
    "integral",
    "long_division",
    "trimmed",
]


def _as_line(value: Any) -> ndarray:
    line: ndarray = atleast_1d(value)
    if line.ndim != 1:
        raise ValueError(f"a polynomial must be 1d, but its coefficients have shape {line.shape}")
    return line


def _from_first(line: ndarray, kept: ndarray) -> ndarray:
    """`line` from the first true place of `kept`, or else its last element. It waits."""
    kept[-1] = True
    return line[int(kept.argmax()) :]


def trimmed(value: Any) -> ndarray:
    """At least one coefficient, and no leading zero. It waits if they are on the device."""
    line = _as_line(value)
    if line.size <= 1:
        return line if line.size else zeros(1, line.dtype)
    on_host = type(value) is numpy.ndarray or (
        isinstance(value, (list, tuple)) and not any(isinstance(c, ndarray) for c in value)
    )
    if on_host:
        return line[next((i for i, c in enumerate(value) if c != 0), -1) :]
    return _from_first(line, line != 0)


def evaluate(p: ndarray, x: Any) -> ndarray:
    """The polynomial's value at each of `x`. Each coefficient may be an array."""
    x = as_operand(x)
    if len(p) == 0 or p.ndim > 1:
        total = zeros_like(x)
        for coefficient in p:
            total = total * x + coefficient
        return total
    dtype = numpy.promote_types(x.dtype, p.dtype)
    # In 64 bits, narrower integers keep the right low bits, and booleans count their true terms.
    working = numpy.dtype("i8") if dtype.kind in "biu" else dtype
    result: ndarray = allocate_like(plain_view(x), working, "K", None)
    if result.size:
        points = x
        if x.dtype != working or x.strides != result.strides or alignment_of(x) % x.itemsize:
            points, result[...] = result, x
        p, kernel = aligned(p, working), kernel_for("evaluate_polynomial", working)
        blocks = -(-x.size // (kernel.threads * HORNER_POINTS[type_code(working)]))
        kernel(blocks, p, step_of(p), p.size, points, Written(result), x.size)
    result = result.astype(dtype, copy=False)
    values: ndarray = wrap_like(result if result.ndim else result[()], x)
    return values


def combine(operation: ufunc, first: Any, second: Any) -> ndarray:
    """`operation` on the coefficients of equal powers."""
    lines = atleast_1d(first, second)
    terms = max(map(len, lines))
    result: ndarray = operation(
        *(p if len(p) == terms else concatenate([zeros(terms - len(p), p.dtype), p]) for p in lines)
    )
    return result


def long_division(dividend: Any, divisor: Any) -> tuple[ndarray, ndarray]:
    """The quotient, and the remainder less its leading terms up to 1e-8 in size. It waits."""
    u, v = (to_array(_as_line(each)) + 0.0 for each in (dividend, divisor))
    if u.size == 0 or v.size == 0:
        raise IndexError(f"both polynomials need a coefficient, but have {u.size} and {v.size}")
    dtype, terms = numpy.promote_types(u.dtype, v.dtype), u.size - v.size + 1
    rest = u.astype(dtype, copy=False)
    if terms > 0:
        quotient, scale, v = ndarray(terms, dtype), aligned(1.0 / v[:1], dtype), aligned(v, dtype)
        kernel_for("divide_polynomial", dtype)(
            1, Written(rest), v, step_of(v), v.size, scale, Written(quotient), terms
        )
    else:
        quotient = zeros(1, dtype)
    return quotient, inherit(_from_first(rest, ~isclose(rest, 0)), dividend)


def _read_order(order: Any) -> int:
    times = int(order)
    if times < 0:
        raise ValueError(
            f"the order of a derivative or integral cannot be negative, but is {times}"
        )
    return times


def derivative(p: ndarray, order: Any) -> ndarray:
    """The coefficients of the derivative of this order."""
    times, terms = _read_order(order), len(p)
    p = _as_line(p)
    for _ in range(min(times, terms + 1)):
        p = p[:-1] * arange(len(p) - 1, 0, -1)
    return p


def integral(p: ndarray, order: Any, constants: Any) -> ndarray:
    """The integral of this order, with a constant for each integration or one for all."""
    times = _read_order(order)
    given = zeros(times) if constants is None else atleast_1d(constants)
    if len(given) == 1 and times > 1:
        given = given + zeros(times)
    if len(given) < times:
        raise ValueError(f"{times} integrations need 1 or {times} constants, but got {len(given)}")
    for i in range(times):
        p = concatenate([p / arange(len(p), 0, -1), given[i : i + 1]])
    return p


def from_roots(value: Any) -> ndarray:
    """The monic polynomial with these roots. Complex ones wait, to see if they pair up."""
    roots = atleast_1d(value)
    if roots.ndim == 2 and roots.shape[0] == roots.shape[1] > 0:
        roots = eigenvalues_of(roots)
    if roots.ndim != 1:
        raise ValueError(f"the roots must be 1d or a square matrix, but have shape {roots.shape}")
    if roots.size == 0:
        return ones(1)
    dtype = roots.dtype if roots.dtype.char in "fFD" else numpy.dtype(float)
    roots = aligned(roots, dtype)
    result, scratch = ndarray(roots.size + 1, dtype), ndarray(roots.size + 1, dtype)
    kernel_for("expand_roots", dtype)(
        1, roots, step_of(roots), roots.size, Written(result), Written(scratch)
    )
    if dtype.kind == "c" and array_equal(sort(roots), sort(roots.conj())):
        return result.real.copy()
    return result
