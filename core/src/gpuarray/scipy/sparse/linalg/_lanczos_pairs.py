"""One run of the Lanczos method, from a start vector to eigenpairs, for `eigsh` and `svds`."""

from __future__ import annotations

import math
import operator
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray.scipy.sparse.linalg._failures import ArpackError
from gpuarray.scipy.sparse.linalg._lanczos import Lanczos
from gpuarray.scipy.sparse.linalg._maps import Map
from gpuarray.scipy.sparse.linalg._pencil_refinement import refined
from gpuarray.scipy.sparse.linalg._random_vectors import device_generator
from gpuarray.scipy.sparse.linalg._square_systems import read_vector
from gpuarray.scipy.sparse.linalg._thick_restart import converge
from gpuarray.scipy.sparse.linalg._vectors import length

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gpuarray._core.array import ndarray

__all__ = ["lanczos_pairs", "usual_size"]


def _purify(x: ndarray, image: ndarray, weight: Map) -> None:
    """Replace `x` by its image if they differ mostly in the null space of a singular `weight`.

    The inner product is blind to that part, so rounding errors grow there unchecked.
    """
    change = image - x
    if 100 * length(change, weight) < length(change) / length(x):
        x[...] = image


def _require_orthonormal(vectors: ndarray, weight: Map) -> None:
    """An indefinite `weight` gives no inner product, and Ritz values that are no eigenvalues.

    So can a singular one, once the vectors have grown large in its null space.
    """
    products = (vectors.conj().T @ weight.of_columns(vectors)).get()
    if not abs(products - numpy.eye(len(products))).max() < 0.1:
        message = (
            "the vectors are not orthonormal in M (or A, in buckling mode): it must be positive "
            "semidefinite, and if it is singular, take its null space out of the problem"
        )
        raise ArpackError(-9999, {-9999: message})


def usual_size(k: int) -> int:
    """The default of `ncv`."""
    return max(2 * k + 1, 20)


def lanczos_pairs(
    multiply: Map,
    k: int,
    which: str,
    *,
    v0: Any,
    ncv: int | None,
    maxiter: int | None,
    tol: float,
    rng: Any,
    weight: Map | None = None,
    stiffness: Map | None = None,
    is_inverse: bool = False,
    with_vectors: bool = True,
) -> tuple[NDArray[Any], Any]:
    """The converged ones of `k` eigenvalues, most wanted first, and their vectors as columns.

    `stiffness` is the matrix that `multiply` applies before the inverse of `weight`, if it does so.
    """
    n = multiply.shape[0]
    size = min(n, usual_size(k) if ncv is None else operator.index(ncv))
    if size <= k < n:
        raise ValueError(f"ncv must be greater than k, but they are {ncv} and {k}")
    restarts = 10 * n if maxiter is None else operator.index(maxiter)
    if restarts <= 0:
        raise ValueError(f"maxiter must be positive, but got {maxiter}")
    start = None if v0 is None else read_vector(v0, n, "v0").astype(multiply.dtype)
    if start is not None and not start.any():
        raise ArpackError(-9, {-9: "Starting vector is zero: pass another v0, or none"})
    # With a start vector and no generator, the result is the same on every run.
    generator = device_generator(0 if rng is None and start is not None else rng)
    lanczos = Lanczos(multiply, weight, size, generator, is_inverse)
    if not lanczos.begin(0, start):
        raise ArpackError(-9, {-9: "every start vector has length zero in the inner product of M"})
    if which == "LM" and not is_inverse:
        lanczos.favour_dominant()
    pairs, others = converge(lanczos, k, which, float(tol), restarts + 1)
    values, has_all = pairs.values, len(pairs.values) == k
    if has_all and not (with_vectors or weight):
        return values, None
    vectors = lanczos.combine(pairs.vectors)
    if weight and len(values):
        _require_orthonormal(vectors, weight)
    if is_inverse and weight:
        for x, value in zip(vectors.T, values.tolist(), strict=True):
            _purify(x, multiply(x) / (value or math.inf), weight)
    if stiffness and weight and has_all:
        values, vectors = refined(values, vectors, others, lanczos, stiffness, weight)
    return values, vectors if with_vectors or not has_all else None
