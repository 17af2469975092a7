"""The way into every transform, for NumPy's functions and for SciPy's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.subclassing import plain_view
from gpuarray._routines.operands import plain
from gpuarray.fft._cache import cached_handle
from gpuarray.fft._callbacks import ACTIVE, run_with_callbacks
from gpuarray.fft._execution import run_round
from gpuarray.fft._plans import ENTERED, Plan
from gpuarray.fft._request import read_request

if TYPE_CHECKING:
    from collections.abc import Iterable

    from gpuarray.fft._request import Request

__all__ = ["transform"]


def _checked_out(out: object, request: Request) -> ndarray:
    if not isinstance(out, ndarray):
        raise TypeError(f"out must be a gpuarray.ndarray, not {type(out).__name__}")
    transformed = {axis for job in request.rounds for axis in job.axes}
    if out.ndim != len(request.shape) or any(
        extent != out.shape[axis] and (extent != 1 or axis in transformed)
        for axis, extent in enumerate(request.shape)
    ):
        raise ValueError(f"out has wrong shape: {out.shape} for a result of {request.shape}")
    if not numpy.can_cast(request.dtype, out.dtype, "same_kind"):
        raise TypeError(f"Cannot cast the result from {request.dtype} to {out.dtype}, that of out")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    return plain_view(out)


def transform(
    family: str,
    a: Any,
    s: Iterable[Any] | None,
    axes: Iterable[Any] | None,
    norm: str | None,
    *,
    out: ndarray | None = None,
    overwrite: bool = False,
    plan: Plan | None = None,
    internal: bool = False,
) -> ndarray:
    """The n-dimensional form of "fft", "ifft", "rfft", "irfft", "hfft" or "ihfft".

    With `overwrite`, `a` may be destroyed, and the result may be in its memory. An `internal`
    transform is a part of some other function, so it ignores the user's `with` blocks.
    """
    x = a if type(a) is ndarray else plain(a)
    request = read_request(family, x, s, axes, norm)
    target = None if out is None else x if out is a else out
    if target is not None:
        target = _checked_out(target, request)
    if plan is None and not internal and ENTERED.plans:
        plan = ENTERED.plans[-1]
    if plan is None:
        handle_for = cached_handle
    elif isinstance(plan, Plan):
        plan._check(request)
        handle_for = plan._handle
    else:
        raise TypeError(f"plan must come from get_fft_plan, but is a {type(plan).__name__}")
    if 0 in request.shape:
        x = ndarray(request.shape, request.dtype)
    elif ACTIVE.blocks and not internal:
        x = run_with_callbacks(request, x, handle_for)
    elif x.size == 0:  # it is all padding, and an early round may have nothing to transform
        x = ndarray(request.shape, request.dtype)
        x[...] = 0
    else:
        owned = out is a or (overwrite and x.flags.writeable)
        for job in request.rounds:
            x = run_round(job, x, owned, target if job is request.rounds[-1] else None, handle_for)
            owned = True
    if out is None:
        return x if x.dtype == request.dtype else x.astype(request.dtype)
    if target is not None and x is not target:
        target[...] = x
    return out
