"""Launches the kernel that checks, scales, decomposes and sorts small matrices in one go."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Written, dedicated
from gpuarray._kernels.dedicated.spectra import SHARED_BYTES, THREADS
from gpuarray._routines.kernel_operands import aligned

if TYPE_CHECKING:
    import numpy

__all__ = ["hermitian_by_jacobi", "singular_by_jacobi"]

_NO_STACK = (None, 0, 0, 0, 0, 0)
_SCRATCH_BYTES = 1 << 28
"""The most for one launch, where the matrices do not fit in shared memory."""


def _stack(a: ndarray, write: bool) -> tuple[Any, ...]:
    size, (matrix, row, column) = a.itemsize, a.strides
    return Written(a) if write else a, matrix // size, row // size, column // size, *a.shape[1:]


@lru_cache(maxsize=256)
def _teams(order: int, nbytes: int, room: int, count: int) -> tuple[int, int]:
    """The matrices for each block, and the threads for each pair of rows."""
    pairs = order // 2
    # Few matrices are spread out, since more threads then finish each one sooner.
    per_block = max(1, min(room // nbytes, THREADS // pairs, count // 256))
    lanes = min(THREADS // (per_block * pairs), order)
    return per_block, 1 << lanes.bit_length() - 1


def _launch(
    a: ndarray, vectors: list[ndarray], hermitian: bool, conjugated: bool
) -> tuple[ndarray, ndarray]:
    count, order, columns = a.shape
    code, kind = a.dtype.char, "complex" if a.dtype.kind == "c" else "real"
    values, outcomes = ndarray((count, columns), code.lower()), ndarray(count, "i4")
    kernel, planes = dedicated(f"jacobi_{kind}"), 1 + len(vectors)
    nbytes = (planes * order * (order | 1) | 1) * (16 if kind == "complex" else 8)
    per_block, lanes = _teams(order, nbytes, SHARED_BYTES[kind], count)

    def run(scratch: Any, a: ndarray, values: ndarray, outcomes: ndarray, *sets: ndarray) -> None:
        kernel(
            -(-len(a) // per_block),
            *_stack(a, False),
            *(_stack(sets[0], True) if sets else _NO_STACK),
            *(_stack(sets[1], True) if sets[1:] else _NO_STACK),
            *(Written(values), Written(outcomes), scratch),
            *(len(a), per_block, lanes, planes, hermitian, conjugated, code in "fF"),
        )

    if nbytes <= SHARED_BYTES[kind]:
        run(None, a, values, outcomes, *vectors)
    else:
        step = min(count, _SCRATCH_BYTES // nbytes)
        scratch = Written(ndarray(step * nbytes, "u1"))
        for start in range(0, count, step):
            run(scratch, *(x[start : start + step] for x in (a, values, outcomes, *vectors)))
    return values, outcomes


def hermitian_by_jacobi(
    a: ndarray, dtype: numpy.dtype[Any], lower: bool, vectors: bool
) -> tuple[ndarray, ndarray | None, ndarray]:
    """The eigenvalues, eigenvectors and outcomes of a stack of three axes, of order 2 or more."""
    a, v = aligned(a, dtype), ndarray(a.shape, dtype) if vectors else None
    w, outcomes = _launch(a if lower else a.mT, [] if v is None else [v], True, not lower)
    return w, v, outcomes


def singular_by_jacobi(
    a: ndarray, dtype: numpy.dtype[Any], vectors: bool, full: bool
) -> tuple[Any, ndarray, Any, ndarray]:
    """U, S, Vh and the outcomes of a stack of three axes, with a side of 2 or more."""
    (count, m, n), a = a.shape, aligned(a, dtype)
    u = vh = None
    sets = []
    if vectors:
        u = ndarray((count, m, m if full else min(m, n)), dtype)
        vh = ndarray((count, n if full else min(m, n), n), dtype)
        sets = [u, vh.mT] if m >= n else [vh.mT, u]
    s, outcomes = _launch(a if m >= n else a.mT, sets, False, False)
    return u, s, vh, outcomes
