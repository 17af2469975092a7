"""The way of a file's contents between NumPy's arrays and ours."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.array_likes import host_array
from gpuarray._core.construction import as_operand, to_array
from gpuarray._core.element import supported_dtype

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

__all__ = ["for_writing", "is_bfloat16", "parsed_as", "uploaded"]

_SWAPPED_AT_ONCE = 1 << 20  # elements


def is_bfloat16(dtype: DTypeLike | None) -> bool:
    """NumPy can neither parse this dtype nor name it in a file."""
    try:
        return numpy.dtype(dtype).name == "bfloat16"
    except (TypeError, ValueError):  # genfromtxt also takes a sequence with a type for each column
        return False


def parsed_as(dtype: DTypeLike | None) -> tuple[Any, Any]:
    """The dtype in which NumPy should parse text, and the one to cast that to, or None."""
    return (numpy.float64, dtype) if is_bfloat16(dtype) else (dtype, None)


def _check_dtype(dtype: numpy.dtype[Any], advice: str) -> None:
    try:
        supported_dtype(dtype if dtype.isnative else dtype.newbyteorder())
    except TypeError:
        raise TypeError(f"a device array cannot hold the dtype {dtype}: {advice}") from None


def _swapped_in_parts(host: NDArray[Any]) -> ndarray:
    """`host` may map a file that is larger than the host's memory, so it is never copied whole."""
    order = "F" if host.flags.fnc else "C"
    result = ndarray(host.shape, host.dtype.newbyteorder(), order=order)
    source, target = host.ravel("A"), result.ravel("A")
    for start in range(0, host.size, _SWAPPED_AT_ONCE):
        part = slice(start, start + _SWAPPED_AT_ONCE)
        target[part].set(source[part].astype(result.dtype))
    return result


def uploaded(host: NDArray[Any], reader: str, dtype: DTypeLike | None = None) -> ndarray:
    """What NumPy's function `reader` returned, on the device, cast to `dtype` if one is given."""
    advice = f"read it with numpy.{reader}, and upload the numbers with gpuarray.asarray"
    if host.dtype.names is not None and reader in ("genfromtxt", "loadtxt"):
        advice = "pass unpack=True to get an array for each column, or one dtype and no names"
    elif host.dtype == "V2":
        advice = "if NumPy saved bfloat16 there, upload numpy.load(file).view(ml_dtypes.bfloat16)"
    _check_dtype(host.dtype, advice)
    if host.dtype.isnative or not host.flags.forc:
        return to_array(host, dtype)
    return _swapped_in_parts(numpy.asarray(host))


def for_writing(value: Any, writer: str) -> NDArray[Any]:
    """`value` as a NumPy array of a dtype that we can read back. Host data stays on the host."""
    if isinstance(value, numpy.ndarray) and getattr(value, "mask", None) is not None:
        raise TypeError("a masked array would lose its mask: pass its filled() or its data")
    host = host_array(value)
    if host is not None:
        _check_dtype(host.dtype, f"write it with numpy.{writer}")
        return host
    return as_operand(value).get(order="A")
