"""Products with the Q of a QR factorisation, by SciPy's LAPACK."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gpuarray._providers.host.access import scipy_module, view

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["apply_reflections", "refined_solution"]

_BLOCK = 64  # the most reflections that LAPACK applies at once


def refined_solution(a: ndarray, b: ndarray, precision: str, square: bool) -> ndarray | None:
    """Always None: SciPy wraps no solver in mixed precision, so the caller refines for itself."""
    return None


def apply_reflections(packed: ndarray, scales: ndarray, b: ndarray, adjoint: bool) -> None:
    """Multiplies `b` by Q or its adjoint, in place. The matrices are dense and column-major."""
    target = view(b, True)
    name, turned = ("unmqr", "C") if b.dtype.kind == "c" else ("ormqr", "T")
    multiply = scipy_module("linalg.lapack").get_lapack_funcs(name, dtype=b.dtype)
    room = _BLOCK * (b.shape[1] + _BLOCK + 1)
    operation = turned if adjoint else "N"
    target[...] = multiply("L", operation, view(packed), view(scales), target, room)[0]
