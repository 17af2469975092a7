"""The discrete cosine and sine transforms. Nothing here waits."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.fold_types import is_inexact, widened
from gpuarray._routines.kernel_operands import aligned
from gpuarray._routines.operands import with_extent
from gpuarray.fft._entry import transform
from gpuarray.fft._request import bad_length
from gpuarray.scipy.fft._arguments import one_axis, operand, several_axes
from gpuarray.scipy.fft._naming import Transform, named
from gpuarray.scipy.fft._recipes import recipe_for
from gpuarray.scipy.fft._twiddles import run_shuffle

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from gpuarray.scipy.fft._arguments import Selection
    from gpuarray.scipy.fft._recipes import Recipe

__all__ = ["dct", "dctn", "dst", "dstn", "idct", "idctn", "idst", "idstn"]

_INVERSE_TYPES = {1: 1, 2: 3, 3: 2, 4: 4}
_INVERSE_NORMS = {"backward": "forward", "ortho": "ortho", "forward": "backward"}
_FEW_LINES = 8  # with fewer side by side, a warp still reaches enough of each to coalesce
# Past these sizes, two transposes cost less than the library's transform across the fast axis.
_LINE_BYTES, _LARGE_BYTES = 4096, 4 << 20

_DOC = """The {} along {}. It does not wait.

`type` is 1 to 4. `orthogonalize`, the default with `norm="ortho"`, weights the end points so that
the matrix is orthogonal. `x` is kept whatever `overwrite_x` permits, and `workers` limits host
threads, so it changes nothing.
"""


def _workspace(outer: int, length: int, inner: int, dtype: DTypeLike) -> ndarray:
    """Lines along the middle axis, which is the fastest or the slowest, as the libraries need."""
    if inner == 1:
        return ndarray((outer, length, 1), dtype)
    if inner < _FEW_LINES:
        return ndarray((outer, inner, length), dtype).swapaxes(1, 2)
    return ndarray((length, outer, inner), dtype).swapaxes(0, 1)


def _along(x: ndarray, axis: int, n: int, recipe: Recipe) -> ndarray:
    """Transform one axis of aligned reals, cut or padded to `n` points."""
    shape, real = x.shape, x.dtype
    outer, inner = math.prod(shape[:axis]), math.prod(shape[axis + 1 :])
    if outer == 0 or inner == 0:
        return ndarray(with_extent(shape, axis, n), real)
    if inner >= _FEW_LINES and x.nbytes > _LARGE_BYTES and recipe.length * x.itemsize > _LINE_BYTES:
        turned = _along(x.swapaxes(axis, -1).copy(), x.ndim - 1, n, recipe)
        return turned.swapaxes(axis, -1).copy()
    lines = x.reshape(outer, shape[axis], inner)
    before, family, length, after = recipe
    work = _workspace(
        outer,
        length // 2 + 1 if family == "irfft" else length,
        inner,
        real if family == "rfft" else real.char.upper(),
    )
    run_shuffle(before, lines[:, :n] if n < shape[axis] else lines, work, real)
    unscaled = "forward" if family == "irfft" else "backward"
    work = transform(family, work, (length,), (1,), unscaled, overwrite=True, internal=True)
    result = ndarray(with_extent(shape, axis, n), real)
    run_shuffle(after, work, result.reshape(outer, n, inner), real)
    return result


def _run(
    name: str, x: ndarray, selection: Selection, type: int, norm: str | None, orthogonalize: Any
) -> ndarray:
    norm = "backward" if norm is None else norm
    if type not in _INVERSE_TYPES:
        raise ValueError(f"the type of {name} must be 1, 2, 3 or 4, but is {type!r}")
    if norm not in _INVERSE_NORMS:
        raise ValueError(f'Invalid norm value {norm!r}: use "backward", "ortho" or "forward"')
    if name.startswith("i"):
        type, norm = _INVERSE_TYPES[type], _INVERSE_NORMS[norm]
    orthogonalize = norm == "ortho" if orthogonalize is None else bool(orthogonalize)
    sine, (lengths, axes) = name.endswith("st"), selection
    if not axes:
        return x
    lengths = lengths or tuple(x.shape[axis] for axis in axes)
    if 0 in lengths:
        raise bad_length(0)
    if type == 1 and not sine and 1 in lengths:
        raise RuntimeError(f"{name} of type 1 needs two points or more, but got lengths {lengths}")

    dtype = widened(x.dtype) if is_inexact(x.dtype) else numpy.dtype("f8")
    x = aligned(x.copy() if x.flags.fnc else x, dtype)
    if dtype.kind == "c":  # the two parts are two lines
        x = x[..., None].view(dtype.char.lower())
    for axis, n in zip(axes, lengths, strict=True):
        x = _along(x, axis, n, recipe_for(sine, int(type), n, norm, orthogonalize))
    return x.view(dtype)[..., 0] if dtype.kind == "c" else x


def _forms(name: str, summary: str) -> tuple[Transform, Transform]:
    """The functions for one axis and for any number."""

    def of_one(
        x: Any,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> ndarray:
        a = operand(x, workers)
        return _run(name, a, one_axis(a, n, axis), type, norm, orthogonalize)

    def of_several(
        x: Any,
        type: int = 2,
        s: Any = None,
        axes: Any = None,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> ndarray:
        a = operand(x, workers)
        return _run(name, a, several_axes(a, s, axes), type, norm, orthogonalize)

    return (
        named(of_one, name, _DOC.format(summary, "one axis")),
        named(of_several, f"{name}n", _DOC.format(summary, "any axes, by default all")),
    )


dct, dctn = _forms("dct", "discrete cosine transform")
idct, idctn = _forms("idct", "inverse of `dct` of the same type")
dst, dstn = _forms("dst", "discrete sine transform")
idst, idstn = _forms("idst", "inverse of `dst` of the same type")
