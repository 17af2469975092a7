"""Level 2: products of a matrix and a vector, and triangular solves."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._routines.creation import zeros
from gpuarray.blas import _storage
from gpuarray.blas._arguments import (
    Routine,
    arrays,
    band_width,
    check_shape,
    extents,
    named,
    operation,
    real_only,
    writable,
)
from gpuarray.blas._call import Call, fill, is_row_major

if TYPE_CHECKING:
    from collections.abc import Callable

    from gpuarray._core.array import ndarray

__all__ = [
    "gbmv",
    "gemv",
    "hbmv",
    "hemv",
    "hpmv",
    "sbmv",
    "spmv",
    "symv",
    "tbmv",
    "tbsv",
    "tpmv",
    "tpsv",
    "trmv",
    "trsv",
]

_TURNED = {"N": "T", "T": "N", "C": "N"}


def _accumulate(
    name: str, call: Call, head: tuple[Any, ...], a: Any, x: ndarray, y: ndarray, *factors: Any
) -> None:
    """`y = alpha * A @ x + beta * y`, where `head` and `a` are the arguments that describe `A`."""
    alpha, beta = call.scalars(*factors)
    if y.size:
        call.run(name, *head, alpha, *a, *call.vector(x), beta, *call.vector(y, True))


def gemv(transa: Any, alpha: Any, a: Any, x: Any, beta: Any, y: ndarray) -> ndarray:
    """`y = alpha * op(a) @ x + beta * y`, where `transa` is "N", "T" or "H". Returns `y`."""
    a, x, target = arrays(a, x, writable(y, "y"))
    trans = operation(transa, a.dtype)
    rows, columns = extents(a, "a", 2, trans)
    check_shape(x, "x", columns)
    check_shape(target, "y", rows)
    if columns == 0:  # BLAS would leave `y` unscaled
        trans, a, x = "N", zeros((rows, 1), a.dtype), zeros(1, a.dtype)
    turned = is_row_major(a)
    call = Call(a.dtype, target, conjugated=turned and trans == "C")
    if turned:
        a, trans = a.T, _TURNED[trans]
    _accumulate("gemv", call, (trans, *a.shape), call.matrix(a), x, target, alpha, beta)
    return y


def gbmv(
    transa: Any, kl: int, ku: int, alpha: Any, a: Any, x: Any, beta: Any, y: ndarray
) -> ndarray:
    """`gemv` for a matrix `A` with `kl` diagonals below the main one and `ku` above. Returns `y`.

    `a[ku + i - j, j]` holds `A[i, j]`. The vectors give the number of rows of `A`.
    """
    a, x, target = arrays(a, x, writable(y, "y"))
    trans = operation(transa, a.dtype)
    kl, ku = band_width(kl, "kl"), band_width(ku, "ku")
    sizes = extents(target, "y", 1) + extents(x, "x", 1)
    m, n = sizes if trans == "N" else sizes[::-1]
    check_shape(a, "a", max((*a.shape[:1], kl + ku + 1)), n)
    if x.size == 0:
        return gemv("N", alpha, zeros(sizes, a.dtype), x, beta, y)
    call = Call(a.dtype, target)
    band = call.matrix(a[: kl + ku + 1])
    _accumulate("gbmv", call, (trans, m, n, kl, ku), band, x, target, alpha, beta)
    return y


def _mirrored_product(
    name: str, stored: Callable[..., _storage.Triangle], operands: tuple[Any, ...], *options: Any
) -> None:
    alpha, a, x, beta, y = operands
    a, x, y = arrays(a, x, writable(y, "y"))
    check_shape(y, "y", *extents(x, "x", 1))
    if name in ("sbmv", "spmv"):
        real_only(name, a.dtype, name := f"h{name[1:]}")
    triangle = stored(a, x.size, *options)
    call = Call(a.dtype, y, conjugated=triangle.turned and name == "hemv")
    head = (fill(triangle.lower), *triangle.sizes)
    _accumulate(name, call, head, triangle.arguments(call), x, y, alpha, beta)


def _mirrored_products(kind: str, names: str) -> tuple[Routine, Routine, Routine]:
    in_full, in_band, in_packed = names.split()
    summary = f"`y = alpha * A @ x + beta * y` for a {kind} `A`. Returns `y`."

    @named(in_full, summary)
    def full(alpha: Any, a: Any, x: Any, beta: Any, y: ndarray, lower: bool = False) -> ndarray:
        """Only one triangle of `a` is read."""
        _mirrored_product(in_full, _storage.full, (alpha, a, x, beta, y), lower)
        return y

    @named(in_band, summary)
    def banded(
        k: int, alpha: Any, a: Any, x: Any, beta: Any, y: ndarray, lower: bool = False
    ) -> ndarray:
        """`a[k + i - j, j]` holds `A[i, j]` of the upper band, or `a[i - j, j]` of the lower."""
        _mirrored_product(in_band, _storage.banded, (alpha, a, x, beta, y), lower, k)
        return y

    @named(in_packed, summary)
    def packed(alpha: Any, ap: Any, x: Any, beta: Any, y: ndarray, lower: bool = False) -> ndarray:
        """`ap` holds one triangle, column by column."""
        _mirrored_product(in_packed, _storage.packed, (alpha, ap, x, beta, y), lower)
        return y

    return full, banded, packed


symv, sbmv, spmv = _mirrored_products("symmetric", "symv sbmv spmv")
hemv, hbmv, hpmv = _mirrored_products("Hermitian", "hemv hbmv hpmv")


def _apply_triangle(
    name: str, stored: Callable[..., _storage.Triangle], operands: tuple[Any, ...], *options: Any
) -> None:
    transa, a, x, unit_diagonal = operands
    a, x = arrays(a, writable(x, "x"))
    trans = operation(transa, a.dtype)
    triangle = stored(a, *extents(x, "x", 1), *options)
    if x.size == 0:
        return
    call = Call(a.dtype, x, conjugated=triangle.turned and trans == "C")
    call.run(
        name,
        fill(triangle.lower),
        _TURNED[trans] if triangle.turned else trans,
        "U" if unit_diagonal else "N",
        *triangle.sizes,
        *triangle.arguments(call),
        *call.vector(x, True),
    )


def _triangular(action: str, effect: str) -> tuple[Routine, Routine, Routine]:
    summary = f"{effect} for a triangular `A`. Returns `x`."

    @named(f"tr{action}", summary)
    def full(
        transa: Any, a: Any, x: ndarray, lower: bool = False, unit_diagonal: bool = False
    ) -> ndarray:
        """Only one triangle of `a` is read."""
        _apply_triangle(f"tr{action}", _storage.full, (transa, a, x, unit_diagonal), lower)
        return x

    @named(f"tb{action}", summary)
    def banded(
        transa: Any, k: int, a: Any, x: ndarray, lower: bool = False, unit_diagonal: bool = False
    ) -> ndarray:
        """`a[k + i - j, j]` holds `A[i, j]` of an upper band, or `a[i - j, j]` of a lower."""
        _apply_triangle(f"tb{action}", _storage.banded, (transa, a, x, unit_diagonal), lower, k)
        return x

    @named(f"tp{action}", summary)
    def packed(
        transa: Any, ap: Any, x: ndarray, lower: bool = False, unit_diagonal: bool = False
    ) -> ndarray:
        """`ap` holds the triangle, column by column."""
        _apply_triangle(f"tp{action}", _storage.packed, (transa, ap, x, unit_diagonal), lower)
        return x

    return full, banded, packed


trmv, tbmv, tpmv = _triangular("mv", "`x = op(A) @ x`")
trsv, tbsv, tpsv = _triangular("sv", "`x = inv(op(A)) @ x`, with no test for singularity,")
