"""The uarray protocol, through which `scipy.fft` hands its calls to ours."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray._core.array import ndarray
from gpuarray._routines.operands import plain
from gpuarray.scipy.fft import _cosines, _fourier, _hankel

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

__all__ = ["__ua_convert__", "__ua_domain__", "__ua_function__"]

__ua_domain__ = "numpy.scipy.fft"

_FUNCTIONS = {
    name: getattr(module, name)
    for module in (_cosines, _fourier, _hankel)
    for name in module.__all__
}


def __ua_convert__(dispatchables: Iterable[Any], coerce: bool) -> Any:
    """Accept device arrays, and with `coerce` upload the others. SciPy keeps what we decline."""
    values = []
    for each in dispatchables:
        if not isinstance(each.value, ndarray) and not (coerce and each.coercible):
            return NotImplemented
        values.append(plain(each.value))
    return values


def __ua_function__(method: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    """Run our function of the same name."""
    ours = _FUNCTIONS.get(method.__name__)
    if ours is None:
        return NotImplemented
    if ours in (_hankel.fht, _hankel.ifht):
        # SciPy repeats an array that came by keyword as `x`, whatever its parameter's name.
        kwargs = {name: value for name, value in kwargs.items() if name != "x"}
    return ours(*args, **kwargs)
