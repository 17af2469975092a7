"""Numbers and objects as text."""

from __future__ import annotations

import functools
import importlib
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._routines.downloads import downloaded

if TYPE_CHECKING:
    from typing import TextIO

__all__ = [
    "base_repr",
    "binary_repr",
    "format_float_positional",
    "format_float_scientific",
    "info",
]


def base_repr(number: Any, base: int = 2, padding: int = 0) -> str:
    """The digits of an integer in a base from 2 to 36, after `padding` zeros. Waits."""
    return numpy.base_repr(*downloaded((number, base, padding)))


def binary_repr(num: Any, width: int | None = None) -> str:
    """The bits of an integer; with `width`, a negative one is in two's complement. Waits."""
    return numpy.binary_repr(*downloaded((num, width)))


def format_float_positional(
    x: Any,
    precision: int | None = None,
    unique: bool = True,
    fractional: bool = True,
    trim: str = "k",
    sign: bool = False,
    pad_left: int | None = None,
    pad_right: int | None = None,
    min_digits: int | None = None,
) -> str:
    """A float without an exponent, by default in the fewest digits that identify it. Waits."""
    arguments = (x, precision, unique, fractional, trim, sign, pad_left, pad_right, min_digits)
    return numpy.format_float_positional(*downloaded(arguments))


def format_float_scientific(
    x: Any,
    precision: int | None = None,
    unique: bool = True,
    trim: str = "k",
    sign: bool = False,
    pad_left: int | None = None,
    exp_digits: int | None = None,
    min_digits: int | None = None,
) -> str:
    """A float with an exponent, by default in the fewest digits that identify it. Waits."""
    arguments = (x, precision, unique, trim, sign, pad_left, exp_digits, min_digits)
    return numpy.format_float_scientific(*downloaded(arguments))


def _layout_of(a: ndarray) -> dict[str, object]:
    return {
        "class": type(a).__name__,
        "shape": a.shape,
        "strides": a.strides,
        "itemsize": a.itemsize,
        "aligned": a.flags.aligned,
        "contiguous": a.flags.c_contiguous,
        "fortran": a.flags.f_contiguous,
        "device": a.device.id,
        "type": a.dtype,
    }


def info(
    object: Any = None, maxwidth: int = 76, output: TextIO | None = None, toplevel: str = "gpuarray"
) -> None:
    """Print the layout of an array, or the help of an object or of a dotted name in `toplevel`."""
    subject = info if object is None else object
    if isinstance(subject, str):
        try:
            path = subject.removeprefix(f"{toplevel}.").split(".")
            subject = functools.reduce(getattr, path, importlib.import_module(toplevel))
        except AttributeError:
            print(f"{toplevel} has nothing named {object}.", file=output)
            return
    if isinstance(subject, ndarray):
        for label, value in _layout_of(subject).items():
            print(f"{label}: {value}", file=output)
    else:
        numpy.info(subject, maxwidth, output)
