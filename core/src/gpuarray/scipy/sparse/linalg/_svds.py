"""`svds`: eigenvectors of the smaller Gram matrix, then a dense SVD of their image."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.construction import to_array
from gpuarray._routines.operands import plain
from gpuarray.linalg import svd
from gpuarray.scipy.sparse.linalg._failures import ArpackNoConvergence, shortfall
from gpuarray.scipy.sparse.linalg._lanczos_pairs import lanczos_pairs, usual_size
from gpuarray.scipy.sparse.linalg._lobpcg import lobpcg
from gpuarray.scipy.sparse.linalg._maps import Map
from gpuarray.scipy.sparse.linalg._matrices import is_sparse
from gpuarray.scipy.sparse.linalg._random_vectors import device_generator, random_vectors
from gpuarray.scipy.sparse.linalg._square_systems import one_operator
from gpuarray.scipy.sparse.linalg._vectors import floating, length, unit_near, wide

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["svds"]

_SOLVERS = ("arpack", "lobpcg", "propack")


def _whole(value: Any, name: str, least: int, most: float) -> int:
    if int(value) != value or not least <= value <= most:
        raise ValueError(f"`{name}` must be an integer from {least} to {most}, but got {value!r}")
    return int(value)


def _choose(value: Any, name: str, choices: tuple[Any, ...]) -> None:
    if value not in choices:
        raise ValueError(f"`{name}` must be one of {choices}, but got {value!r}")


def _read_start(v0: Any, count: int) -> ndarray:
    start = plain(v0)
    if start.dtype.kind not in "fc":
        raise ValueError(f"`v0` must be of a floating or complex dtype, not {start.dtype}")
    if start.shape != (count,):
        raise ValueError(f"`v0` must have shape ({count},), but has {start.shape}")
    return start


def svds(
    A: Any,
    k: int = 6,
    ncv: int | None = None,
    tol: float = 0,
    which: str = "LM",
    v0: Any = None,
    maxiter: int | None = None,
    return_singular_vectors: bool | str = True,
    solver: str = "arpack",
    rng: Any = None,
    options: dict[str, Any] | None = None,
    *,
    random_state: Any = None,
) -> Any:
    """The `k` largest or smallest singular values, in ascending order, and their vectors.

    "arpack" and "propack" both run the Lanczos method of `eigsh`. It waits for the device.
    """
    solver = str(solver).lower()
    _choose(solver, "solver", _SOLVERS)
    _choose(which, "which", ("LM", "SM"))
    _choose(return_singular_vectors, "return_singular_vectors", (True, False, "u", "vh"))
    if options:
        raise NotImplementedError(f"no solver has options, but got {options!r}")
    if random_state is not None:
        if rng is not None:
            raise TypeError("svds() got multiple values for `rng`: drop `random_state`")
        rng = random_state
    matrix = one_operator(A)
    if matrix.dtype is not None and matrix.dtype.kind not in "iufc":
        raise ValueError(f"`A` must be of numeric data type, not {matrix.dtype}")
    (rows, columns), n = matrix.shape, min(matrix.shape)
    if n == 0:
        raise ValueError(f"`A` must not be empty, but its shape is {matrix.shape}")
    k = _whole(k, "k", 1, n if solver == "propack" else n - 1)
    ncv = None if ncv is None or solver != "arpack" else _whole(ncv, "ncv", k + 1, n - 1)
    maxiter = None if maxiter is None else _whole(maxiter, "maxiter", 1, math.inf)
    if tol < 0 or not math.isfinite(tol):
        raise ValueError(f"`tol` must be a non-negative number, but got {tol!r}")

    dtype, is_tall = floating(matrix.dtype), rows >= columns
    tall = matrix if is_tall else matrix.H
    start = None if v0 is None else _read_start(v0, rows if solver == "propack" else n)
    generator = device_generator(0 if rng is None and start is not None else rng)
    multiply = Map(tall, dtype)
    if start is not None and solver == "propack" and is_tall:
        start = multiply.adjoint(start)  # PROPACK starts from a left vector
    # Squaring must not take the singular values out of the dtype's range.
    probe = random_vectors(generator, (n,), dtype)
    gain = length(multiply(probe)) / length(probe)
    scale = unit_near(gain, dtype)
    if solver == "lobpcg" and not tol and 0 < gain < 1:
        scale = gain  # its default tolerance is absolute, so any block would pass for a small A
    if scale == 1:
        half = tall
    elif is_sparse(A) and solver != "lobpcg":
        # `Map` prepares the products of a matrix. Those of its multiple would add atomically.
        scaled = one_operator(matrix.args[0] * (1 / scale))
        half = scaled if is_tall else scaled.H
    else:
        half = tall / scale
    gram = half.H @ half

    if solver == "lobpcg":
        block = random_vectors(generator, (n, k), wide(dtype))
        if start is not None:
            block[:, 0] = start
        _, basis = lobpcg(gram, block, tol=tol**2, maxiter=maxiter, largest=which == "LM")
        basis = basis.astype(dtype, copy=False)
    else:
        if solver == "propack" and maxiter:  # for which it bounds the size of the basis
            ncv = min(usual_size(k), max(maxiter, k + 1))
        end = "LM" if which == "LM" else "SA"
        squares, basis = lanczos_pairs(
            Map(gram, dtype), k, end, v0=start, ncv=ncv, maxiter=maxiter, tol=tol**2, rng=generator
        )
        if len(squares) < k:
            message = shortfall(len(squares), k)
            if solver == "propack":
                raise numpy.linalg.LinAlgError(message)
            raise ArpackNoConvergence(message, to_array(squares * (scale * scale)), basis)

    image = multiply.of_columns(basis)
    if not return_singular_vectors:
        return svd(image, compute_uv=False)[::-1].copy()
    left, values, turn = svd(image, full_matrices=False)
    left, right = left[:, ::-1], basis @ turn[::-1].conj().T
    u, v = (left, right) if is_tall else (right, left)
    # SciPy leaves out a side only where that saves it work.
    drops_u = return_singular_vectors == "vh" and (rows > columns or solver == "propack")
    drops_v = return_singular_vectors == "u" and (rows <= columns or solver == "propack")
    return (
        None if drops_u else u.copy(),
        values[::-1].copy(),
        None if drops_v else v.conj().T.copy(),
    )
