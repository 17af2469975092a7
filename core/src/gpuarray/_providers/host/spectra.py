"""Eigenvalues and singular values on the CPU, from NumPy.

Each function takes a stack of three axes, laid out by `by_columns`, which it may overwrite. The
matrices are finite and not empty. It fills `values`, and sets `info` to nonzero where one failed.
"""

from __future__ import annotations

from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._providers.host.access import view

if TYPE_CHECKING:
    from collections.abc import Iterator

    from gpuarray._core.array import ndarray

__all__ = ["doubling_pays", "eig", "eigh", "eigh_is_reliable", "jacobi_order", "svd"]


@contextmanager
def _reporting(info: ndarray) -> Iterator[None]:
    try:
        yield
    except numpy.linalg.LinAlgError:
        view(info, True)[...] = 1


def jacobi_order(count: int, dtype: numpy.dtype[Any], hermitian: bool) -> int:
    """The order up to which our own kernel is the better way to decompose `count` matrices."""
    return 4


def doubling_pays(count: int, n: int, vectors: bool) -> bool:
    """Whether `eigh` at order `2 * n` is a faster way than `svd` for matrices with `n` columns."""
    return False


def eigh_is_reliable(a: ndarray) -> bool:
    """Whether what `eigh` finds for a stack of this shape and dtype needs no check."""
    return True


def eigh(a: ndarray, values: ndarray, info: ndarray, vectors: bool) -> None:
    """Reads the lower triangles. The eigenvalues ascend, and the `vectors` replace `a`."""
    with _reporting(info):
        if vectors:
            view(values, True)[...], view(a, True)[...] = numpy.linalg.eigh(view(a))
        else:
            view(values, True)[...] = numpy.linalg.eigvalsh(view(a))


def svd(a: ndarray, values: ndarray, info: ndarray, u: ndarray | None, vh: ndarray | None) -> None:
    """For matrices that are not wide. `u` is square or has their shape, and comes with `vh`."""
    with _reporting(info):
        if u is None or vh is None:
            view(values, True)[...] = numpy.linalg.svd(view(a), compute_uv=False)
        else:
            found = numpy.linalg.svd(view(a), u.shape != a.shape)
            view(u, True)[...], view(values, True)[...], view(vh, True)[...] = found


def eig(a: ndarray, values: ndarray, info: ndarray, vectors: ndarray | None) -> None:
    """The eigenvalues are complex, and the vectors have the dtype and the layout of `a`.

    So a conjugate pair of a real matrix has the real and the imaginary part of its first vector.
    """
    with _reporting(info):
        if vectors is None:
            view(values, True)[...] = numpy.linalg.eigvals(view(a))
            return
        w, v = numpy.linalg.eig(view(a))
        if a.dtype.kind != "c":
            v = numpy.where(w.imag[:, None] < 0, -v.imag, v.real)
        view(values, True)[...], view(vectors, True)[...] = w, v
