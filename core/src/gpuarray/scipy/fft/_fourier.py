"""SciPy's forms of the Fourier transforms. Nothing here waits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray.fft._entry import transform
from gpuarray.scipy.fft._arguments import one_axis, operand, several_axes
from gpuarray.scipy.fft._naming import Transform, named

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray
    from gpuarray.fft._plans import Plan
    from gpuarray.scipy.fft._arguments import Selection

__all__ = [
    "fft",
    "fft2",
    "fftn",
    "hfft",
    "hfft2",
    "hfftn",
    "ifft",
    "ifft2",
    "ifftn",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftn",
]

_TO_REAL = ("irfft", "hfft")

_DOC = """{} along {}. It does not wait.

`overwrite_x` permits it to destroy `x`, and `plan` is one from `get_fft_plan`. `workers` limits
host threads, so it changes nothing.
"""


def _run(
    family: str, x: ndarray, selection: Selection, norm: Any, overwrite: bool, plan: Plan | None
) -> ndarray:
    lengths, axes = selection
    if not axes and family not in ("fft", "ifft"):
        raise ValueError(f"{family}n must transform at least one axis")
    if family in _TO_REAL and x.dtype.char == "e":
        x = x.astype("f4")
    return transform(family, x, lengths, axes, norm, overwrite=bool(overwrite), plan=plan)


def _forms(family: str, summary: str) -> tuple[Transform, Transform, Transform]:
    """The functions of a family for one axis, for two, and for any number."""

    def of_one(
        x: Any,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: Plan | None = None,
    ) -> ndarray:
        a = operand(x, workers)
        return _run(family, a, one_axis(a, n, axis), norm, overwrite_x, plan)

    def of_several(default: tuple[int, int] | None) -> Transform:
        def function(
            x: Any,
            s: Any = None,
            axes: Any = default,
            norm: str | None = None,
            overwrite_x: bool = False,
            workers: int | None = None,
            *,
            plan: Plan | None = None,
        ) -> ndarray:
            a = operand(x, workers)
            lengths, chosen = several_axes(a, s, axes)
            if family in _TO_REAL and lengths is None and chosen and a.shape[chosen[-1]] == 1:
                lengths = tuple(a.shape[axis] for axis in chosen)  # one bin gives one point
            return _run(family, a, (lengths, chosen), norm, overwrite_x, plan)

        return function

    return (
        named(of_one, family, _DOC.format(summary, "one axis")),
        named(of_several((-2, -1)), f"{family}2", _DOC.format(summary, "two axes")),
        named(of_several(None), f"{family}n", _DOC.format(summary, "any axes, by default all")),
    )


fft, fft2, fftn = _forms("fft", "The discrete Fourier transform")
ifft, ifft2, ifftn = _forms("ifft", "The inverse Fourier transform")
rfft, rfft2, rfftn = _forms("rfft", "Half of the spectrum of real values")
irfft, irfft2, irfftn = _forms("irfft", "Real values from half of their spectrum")
hfft, hfft2, hfftn = _forms("hfft", "The real spectrum from half of a Hermitian signal")
ihfft, ihfft2, ihfftn = _forms("ihfft", "Half of a Hermitian signal from its real spectrum")
