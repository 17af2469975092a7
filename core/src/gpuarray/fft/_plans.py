"""Plans that a user keeps."""

from __future__ import annotations

import math
import threading
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy

from gpuarray._routines.operands import plain
from gpuarray._runtime.stream import thread_state
from gpuarray.fft._handles import Handle
from gpuarray.fft._request import read_request
from gpuarray.fft._schedule import Geometry, schedule

if TYPE_CHECKING:
    from gpuarray.fft._request import Request

__all__ = ["ENTERED", "Plan", "get_fft_plan"]

_FAMILIES = {"C2C": "fft", "R2C": "rfft", "C2R": "irfft"}


class _Entered(threading.local):
    def __init__(self) -> None:
        self.plans: list[Plan] = []


ENTERED = _Entered()
"""The plans whose blocks this thread is in, the innermost last."""


class _Purpose(NamedTuple):
    """What a call must have in common with its plan."""

    kind: str
    precision: str
    lengths: tuple[int, ...]
    axes: tuple[int, ...] | None
    batch: int
    device: int

    def __str__(self) -> str:
        where = f" over axes {self.axes}" if self.axes else ""
        return (
            f"{self.batch} {self.kind} transforms of shape {self.lengths}{where}, "
            f"in {numpy.dtype(self.precision)} on device {self.device}"
        )


def _purpose(request: Request) -> _Purpose:
    if len(request.rounds) != 1:
        raise ValueError("a plan is for one or more axes, none of them repeated")
    job = request.rounds[0]
    batch = math.prod(n for axis, n in enumerate(request.shape) if axis not in job.axes)
    axes = job.axes if len(job.axes) > 1 else None
    return _Purpose(job.kind, job.precision, job.lengths, axes, batch, thread_state().device_id)


class Plan:
    """What `get_fft_plan` returns. In its `with` block, this thread's transforms use it."""

    def __init__(self, request: Request) -> None:
        self._purpose = _purpose(request)
        self._handles: dict[Geometry, Handle] = {}

    def _check(self, request: Request) -> None:
        if (purpose := _purpose(request)) != self._purpose:
            raise ValueError(
                f"The plan is for {self._purpose}, but the call asks for {purpose}. "
                "Give get_fft_plan the array, shape and axes of the call."
            )

    def _handle(self, geometry: Geometry) -> Handle:
        """An input with another layout than the planned one may need more of them."""
        return self._handles.get(geometry) or self._handles.setdefault(geometry, Handle(geometry))

    def __enter__(self) -> Self:
        ENTERED.plans.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        ENTERED.plans.pop()

    def __repr__(self) -> str:
        return f"<plan for {self._purpose}>"


def _as_tuple(value: Any) -> tuple[Any, ...] | None:
    if value is None:
        return None
    return tuple(value) if numpy.iterable(value) else (value,)


def get_fft_plan(a: Any, shape: Any = None, axes: Any = None, value_type: str = "C2C") -> Plan:
    """A plan for transforms of arrays like `a`, to pass as `plan=` or to enter with `with`.

    `shape` and `axes` are the transform's `s` and `axes`, or its `n` and `axis`. `value_type` is
    "C2C" for `fft` and `ifft`, "R2C" for `rfft` and `ihfft`, and "C2R" for `irfft` and `hfft`.
    The plan is not in the cache. A call that it does not fit raises `ValueError`.
    """
    if value_type not in _FAMILIES:
        raise ValueError(f'value_type must be "C2C", "R2C" or "C2R", but got {value_type!r}')
    x = plain(a)
    request = read_request(_FAMILIES[value_type], x, _as_tuple(shape), _as_tuple(axes), None)
    plan = Plan(request)
    if 0 not in request.shape:
        for step in schedule(request.rounds[0], x.shape, x.dtype, x.strides).steps:
            if isinstance(step.method, Geometry):
                plan._handle(step.method)
    return plan
