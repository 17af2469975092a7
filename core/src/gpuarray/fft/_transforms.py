"""NumPy's fourteen transforms: two signatures, and a table."""

from __future__ import annotations

import operator
import warnings
from typing import TYPE_CHECKING, Any, Protocol

from gpuarray.fft._entry import transform
from gpuarray.fft._request import bad_length

if TYPE_CHECKING:
    from collections.abc import Sequence

    from gpuarray._core.array import ndarray

__all__ = [
    "fft",
    "fft2",
    "fftn",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftn",
]


class _OneAxis(Protocol):
    def __call__(
        self,
        a: Any,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        out: ndarray | None = None,
    ) -> ndarray: ...


class _SeveralAxes(Protocol):
    def __call__(
        self,
        a: Any,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = ...,
        norm: str | None = None,
        out: ndarray | None = None,
    ) -> ndarray: ...


_SUMMARIES = {
    "fft": "The discrete Fourier transform",
    "ifft": "The inverse discrete Fourier transform",
    "rfft": "The spectrum of real values, without its negative frequencies,",
    "irfft": "The real values that have this half of a spectrum",
    "hfft": "The real spectrum of a Hermitian signal, given half of it,",
    "ihfft": "Half of the Hermitian signal that has this real spectrum",
}
_COMMON = """
`norm` says which direction divides by the number of points: "backward" (the default) or "forward".
With "ortho" both divide by its root. Single precision stays single. The call does not wait for
the device, though making a plan for a new shape may.
"""


def _publish(function: Any, name: str, family: str, where: str, lengths: str) -> None:
    if family in ("irfft", "hfft"):
        lengths = f"{lengths} is the size of the result; m bins give 2 * (m - 1) points by default."
    else:
        lengths = f"The input is first cut, or padded with zeros, to {lengths}."
    function.__name__ = function.__qualname__ = name
    function.__module__ = "gpuarray.fft"
    function.__doc__ = f"{_SUMMARIES[family]} {where}.\n\n{lengths}{_COMMON}"


def _over_one_axis(family: str) -> _OneAxis:
    def function(
        a: Any,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        out: ndarray | None = None,
    ) -> ndarray:
        if n is None:
            return transform(family, a, None, (axis,), norm, out=out)
        if operator.index(n) < 1:  # -1 has a meaning only in `s`
            raise bad_length(n)
        return transform(family, a, (n,), (axis,), norm, out=out)

    _publish(function, family, family, "along one axis", "`n`")
    return function


def _warn_as_numpy(s: Sequence[int | None], axes: object) -> None:
    if axes is None:
        message = "`axes` should not be `None` if `s` is given, as of NumPy 2.0: name the axes"
        warnings.warn(message, DeprecationWarning, stacklevel=3)
    if any(n is None for n in s):
        message = "NumPy 2.0 deprecated passing an array containing `None` values to `s`: use -1"
        warnings.warn(message, DeprecationWarning, stacklevel=3)


def _over_axes(family: str, default: tuple[int, int] | None) -> _SeveralAxes:
    def function(
        a: Any,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = default,
        norm: str | None = None,
        out: ndarray | None = None,
    ) -> ndarray:
        if s is not None:
            s = tuple(s)
            _warn_as_numpy(s, axes)
        return transform(family, a, s, axes, norm, out=out)

    where = "over the last two axes" if default else "over all axes"
    halved = ", of which the last is the halved one" if "r" in family else ""
    name = family + ("2" if default else "n")
    _publish(function, name, family, f"{where} or those given{halved}", "`s`")
    return function


fft = _over_one_axis("fft")
ifft = _over_one_axis("ifft")
rfft = _over_one_axis("rfft")
irfft = _over_one_axis("irfft")
hfft = _over_one_axis("hfft")
ihfft = _over_one_axis("ihfft")
fft2 = _over_axes("fft", (-2, -1))
ifft2 = _over_axes("ifft", (-2, -1))
rfft2 = _over_axes("rfft", (-2, -1))
irfft2 = _over_axes("irfft", (-2, -1))
fftn = _over_axes("fft", None)
ifftn = _over_axes("ifft", None)
rfftn = _over_axes("rfft", None)
irfftn = _over_axes("irfft", None)
