"""A Lanczos basis on the device, and its projected matrix on the host.

Steps run as the kernels of `core/cuda/krylov/lanczos.cuh`, which need no waiting. Where those do
not apply, or report that one has failed, the rest of the cycle orthogonalises step by step.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.construction import to_array
from gpuarray._core.dedicated import Written
from gpuarray._routines.algebra.products import matmul
from gpuarray._routines.creation import zeros
from gpuarray.scipy.sparse.linalg._failures import ArpackError
from gpuarray.scipy.sparse.linalg._krylov_kernels import THREADS, blocks_for, krylov_kernel, shares
from gpuarray.scipy.sparse.linalg._random_vectors import random_vectors
from gpuarray.scipy.sparse.linalg._vectors import epsilon, length, orthogonalise, wide

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gpuarray._core.array import ndarray
    from gpuarray.random import Generator
    from gpuarray.scipy.sparse.linalg._maps import Map

__all__ = ["Lanczos"]

_FAILED_STEP, _LENGTH, _HEADER = 0, 1, 4
_MEASURE_RESIDENT, _SWEEP_RESIDENT = 4, 2
_ROW_ALIGNMENT = 32


class _Rows:
    """`size + 1` vectors, and before them the one that the step after a restart subtracts."""

    def __init__(self, size: int, order: int, dtype: numpy.dtype[Any]) -> None:
        self.pitch = -(-order // _ROW_ALIGNMENT) * _ROW_ALIGNMENT
        self.memory = zeros((size + 2, self.pitch), dtype)
        self.padded = self.memory[1:]
        self.basis = self.padded[:, :order]
        self.each = list(self.basis)


class Lanczos:
    """For an operator that is self-adjoint in the inner product of `weight`.

    With `in_range`, start vectors pass through the operator first, which clears them of the null
    space of a singular weight.
    """

    def __init__(
        self, operator: Map, weight: Map | None, size: int, rng: Generator, in_range: bool
    ) -> None:
        self.operator, self.weight, self.rng, self.in_range = operator, weight, rng, in_range
        self.size, self.order, self.dtype = size, operator.shape[0], operator.dtype
        self.rows = _Rows(size, self.order, self.dtype)
        self.spare: _Rows | None = None
        self.kept = 0
        self.is_complete = False
        """Whether the basis spans all that the operator can reach."""

        drift_words = size * wide(self.dtype).itemsize // 8
        self.state = numpy.zeros(_HEADER + 2 * size + 2 * drift_words)
        self.diagonal, self.coupling = self.state[_HEADER:][: 2 * size].reshape(2, size)
        self.drift = self.state[_HEADER + 2 * size :][:drift_words].view(wide(self.dtype))
        self._clear_drift()
        self.is_fused = weight is None and size < THREADS
        if self.is_fused:
            nbytes = self.order * self.dtype.itemsize
            self.passes = [
                (krylov_kernel("lanczos", name, self.dtype, resident), blocks_for(nbytes, resident))
                for name, resident in (("Measure", _MEASURE_RESIDENT), ("Sweep", _SWEEP_RESIDENT))
            ]
            self.shares = shares(self.passes[0][1] * (size + 1))

    def _clear_drift(self) -> None:
        self.state[[_FAILED_STEP, _LENGTH]] = math.inf, 1
        self.drift[:] = 0

    def _orthonormalise(self, j: int) -> tuple[NDArray[Any], float]:
        row = self.rows.each[j]
        if j:
            parts, rest = orthogonalise(row, self.rows.basis[:j], self.weight)
        else:
            parts, rest = numpy.zeros(0), length(row, self.weight)
        if not math.isfinite(rest):
            raise ArpackError(-9999, {-9999: "a product or the start vector is not finite"})
        row /= rest or 1.0
        # Subnormal elements have too few digits to be made orthogonal.
        if 0 < rest < float(numpy.finfo(self.dtype).tiny) / epsilon(self.dtype):
            rest *= self._orthonormalise(j)[1]
        return parts, rest

    def begin(self, j: int, start: ndarray | None = None) -> bool:
        """Make row `j` from `start` or at random. False if no direction is left for it."""
        for _ in range(3 if j < self.order else 0):
            row = self.rows.each[j]
            row[...] = random_vectors(self.rng, row.shape, row.dtype) if start is None else start
            start = None
            if self.in_range:
                self._orthonormalise(j)
                row[...] = self.operator(row)
            if self._orthonormalise(j)[1]:
                return True
        return False

    def favour_dominant(self) -> None:
        """Replace the first row by its product, unless that is zero.

        A dominant eigenvector then fills that row, and its rounding errors do not reach the others.
        """
        image = self.operator(self.rows.each[0])
        if length(image, self.weight):
            self.begin(0, image)

    def _fused_steps(self) -> int:
        """Gives the first step that is still to do."""
        rows, multiply, stepwise = self.rows.each, self.operator.into, self.operator.is_opaque
        state = to_array(self.state)
        (measure, measure_blocks), (sweep, sweep_blocks) = self.passes
        fields = (self.kept, Written(self.rows.padded), Written(state), self.shares)
        sizes = (self.order, self.rows.pitch, self.size)
        for j in range(self.kept, self.size):
            multiply(rows[j], rows[j + 1])
            measure(measure_blocks, j, *fields, *sizes)
            sweep(sweep_blocks, j, *fields, *sizes)
            # The user's code must not be given what follows a failed step.
            if stepwise and state.item(_FAILED_STEP) <= j:
                break
        self.state[:] = state.get()
        return int(min(self.state[_FAILED_STEP], self.size))

    def extend(self) -> tuple[NDArray[Any], float]:
        """Fill the basis. It gives the upper triangle of the projection, and the last coupling."""
        size, rows = self.size, self.rows.each
        for j in range(self._fused_steps() if self.is_fused else self.kept, size):
            self._clear_drift()
            self.operator.into(rows[j], rows[j + 1])
            parts, self.coupling[j] = self._orthonormalise(j + 1)
            self.diagonal[j] = parts[j].real
            if not self.coupling[j] and not self.begin(j + 1):
                size, self.is_complete = j + 1, True
                break
        self.is_complete |= size == self.order
        projection = numpy.diag(self.diagonal[:size])
        above = numpy.arange(size - 1)
        projection[above, numpy.maximum(above + 1, self.kept)] = self.coupling[: size - 1]
        return projection, 0.0 if self.is_complete else float(self.coupling[-1])

    def least_coupling(self) -> float:
        """Among the steps of this cycle. A small one means that a Krylov space has closed."""
        return float(self.coupling[self.kept :].min())

    def restart(self, values: NDArray[Any], vectors: NDArray[Any], afresh: bool = False) -> bool:
        """Keep these Ritz pairs. `afresh` takes them as exact, and goes on from a random vector."""
        kept = self.kept = len(values)
        couplings = vectors[-1] * (0 if afresh else self.coupling[-1])
        change = numpy.zeros((kept + 2, self.size + 1), self.dtype)
        change[0, :-1], change[1:-1, :-1] = vectors @ couplings, vectors.T
        change[-1] = numpy.append(-self.drift, 1) / self.state[_LENGTH]  # the next vector
        target = self.spare or _Rows(self.size, self.order, self.dtype)
        matmul(to_array(change), self.rows.padded, out=target.memory[: kept + 2])
        self.rows, self.spare = target, self.rows
        self.diagonal[:kept], self.coupling[:kept] = values, couplings
        self._clear_drift()
        return not afresh or self.begin(kept)

    def combine(self, vectors: NDArray[Any]) -> ndarray:
        """The vectors with these coordinates, as columns."""
        result: ndarray = self.rows.basis[: len(vectors)].T @ to_array(vectors.astype(self.dtype))
        return result
