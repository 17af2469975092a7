"""NumPy's handling of floating-point errors, which reaches host scalars but not the device."""

from __future__ import annotations

import warnings
from typing import Any

import numpy
from numpy import geterr, geterrcall, seterrcall

__all__ = ["errstate", "geterr", "geterrcall", "seterr", "seterrcall"]

_ACTIONS = ("raise", "call", "log", "print")
_UNCHANGED = object()


def _warn_of_actions(modes: dict[str, Any]) -> None:
    asked = [f"{error}={mode!r}" for error, mode in modes.items() if mode in _ACTIONS]
    if asked:
        warnings.warn(
            f"{', '.join(asked)} applies only to NumPy's own arrays and scalars: operations on "
            "device arrays never report floating-point errors. Test their results with isfinite.",
            RuntimeWarning,
            stacklevel=3,
        )


def seterr(
    all: Any = None, divide: Any = None, over: Any = None, under: Any = None, invalid: Any = None
) -> Any:
    """Set how NumPy treats floating-point errors on the host, and return the previous modes.

    The device reports none, so "raise", "call", "log" and "print" give a `RuntimeWarning` here.
    """
    modes = {"all": all, "divide": divide, "over": over, "under": under, "invalid": invalid}
    _warn_of_actions(modes)
    return numpy.seterr(**modes)


class errstate(numpy.errstate):
    """`seterr` for the length of a `with` block or a decorated function, with the same warning."""

    __slots__ = ()

    def __init__(
        self,
        *,
        call: Any = _UNCHANGED,
        all: Any = None,
        divide: Any = None,
        over: Any = None,
        under: Any = None,
        invalid: Any = None,
    ) -> None:
        modes = {"all": all, "divide": divide, "over": over, "under": under, "invalid": invalid}
        super().__init__(**modes, **({} if call is _UNCHANGED else {"call": call}))
        _warn_of_actions(modes)
