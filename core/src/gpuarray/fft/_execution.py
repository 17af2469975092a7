"""Runs one round of a transform."""

from __future__ import annotations

from typing import TYPE_CHECKING

import gpuarray._providers as providers
from gpuarray._core.dedicated import Divisor, Written, alignment_of, may_overlap
from gpuarray._core.ufunc import UFUNCS
from gpuarray._kernels.dedicated.fourier import RESCALED_BINS
from gpuarray._routines.kernel_operands import kernel_for
from gpuarray._routines.operands import along
from gpuarray.fft._schedule import ALIGNMENT, Geometry, schedule

if TYPE_CHECKING:
    from collections.abc import Callable

    from gpuarray._core.array import ndarray
    from gpuarray.fft._handles import Handle
    from gpuarray.fft._request import Round
    from gpuarray.fft._schedule import Buffer

__all__ = ["fill", "run_round"]


def fill(target: ndarray, source: ndarray) -> ndarray:
    """Copies `source` into the corner of `target`, and zeroes the rest."""
    corner = target
    if source.shape != target.shape:
        for axis, extent in enumerate(source.shape):
            if extent < corner.shape[axis]:
                corner[along(axis, slice(extent, None))] = 0
                corner = corner[along(axis, slice(extent))]
    corner[...] = source.real if target.dtype.kind == "f" else source
    return target


def _rescale(source: ndarray, target: ndarray, scale: float, conjugate: bool) -> ndarray:
    if target is not source or scale != 1 or conjugate:
        kernel, count = kernel_for("rescale_bins", source.dtype), source.size
        blocks = -(-count // (kernel.threads * RESCALED_BINS))
        kernel(blocks, source, Written(target), count, scale, -scale if conjugate else scale)
    return target


def _make_hermitian(spectrum: ndarray, lengths: tuple[int, ...]) -> None:
    *_, rows, columns, n = 1, 1, *lengths
    bins = n // 2 + 1
    kernel, lines = kernel_for("mirror_planes", spectrum.dtype), spectrum.size // bins
    extents = Divisor(rows), Divisor(columns), bins
    kernel(-(-lines // kernel.threads), Written(spectrum), lines, *extents, 2 - n % 2)


def _can_receive(out: ndarray, buffer: Buffer, source: ndarray) -> bool:
    return (
        buffer.describes(out.shape, out.dtype, out.strides)
        and alignment_of(out) >= ALIGNMENT
        and not may_overlap(out, source)
    )


def run_round(
    job: Round,
    x: ndarray,
    owned: bool,
    out: ndarray | None,
    handle_for: Callable[[Geometry], Handle],
) -> ndarray:
    """The result, which is `out` if that could take it directly. If `owned`, `x` is used up."""
    cut, steps, result, reorders = schedule(job, x.shape, x.dtype, x.strides)
    if cut:
        x = x[cut]
    scale, forward = job.scale, job.forward
    for step in steps:
        method, source, buffer, copies = step
        kind = method.kind if isinstance(method, Geometry) else "columns"
        endangered = not owned and kind in ("C2C", "R2C") and not providers.fft.keeps_input()
        if copies or endangered or alignment_of(x) < ALIGNMENT:
            x, owned = fill(source.new(), x), True
        if isinstance(method, Geometry) and kind == "C2R":
            # The library destroys its input, and the copy that this calls for can scale it too.
            # So can a copy of the result.
            if forward or not (owned and reorders):
                x, scale = _rescale(x, x if owned else source.new(), scale, forward), 1.0
            _make_hermitian(x, method.lengths)
        if out is not None and step is steps[-1] and not reorders and _can_receive(out, buffer, x):
            target = out
        else:
            target = x if owned and source.dtype == buffer.dtype else buffer.new()
        if isinstance(method, Geometry):
            handle_for(method).run(x, target, forward if kind == "C2C" else kind == "R2C")
        else:
            method.run(x, target, forward, scale)
            scale = 1.0
        x, owned = target, True
        if kind == "R2C":
            x, scale = _rescale(x, x, scale, not forward), 1.0
    if not reorders:
        return x if scale == 1 else _rescale(x, x, scale, False)
    target = out if out is not None and _can_receive(out, result, x) else result.new()
    if scale == 1:
        return fill(target, x)
    if job.kind == "C2R":
        UFUNCS["multiply"](x.real, scale, out=target)
        return target
    return _rescale(fill(target, x), target, scale, False)
