"""A call of `matmul`, `vecdot`, `matvec` or `vecmat`: its keywords, its dtypes and its axes."""

from __future__ import annotations

import functools
import operator
from typing import TYPE_CHECKING, Any

import numpy
from numpy.exceptions import AxisError
from numpy.lib.array_utils import normalize_axis_index

from gpuarray._core.array import ndarray
from gpuarray._core.element import supported_dtype
from gpuarray._core.generalized import PRODUCTS, resolve_dtypes
from gpuarray._core.multiplying import check_output, product
from gpuarray._routines.operands import plain

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

__all__ = ["call"]


@functools.lru_cache(maxsize=1024)
def _loop(name: str, dtypes: tuple[Any, ...], signature: Any, casting: Any) -> numpy.dtype[Any]:
    return resolve_dtypes(name, dtypes, signature, casting)[0]


def _dtype(name: str, dtypes: tuple[Any, ...], options: Mapping[str, Any]) -> numpy.dtype[Any]:
    signature = options.get("signature")
    if (dtype := options.get("dtype")) is not None:
        if signature is not None:
            raise TypeError("give either dtype or signature, not both")
        signature = (None, None, supported_dtype(dtype))
    if (casting := options.get("casting", "same_kind")) is None:
        raise TypeError("casting must be the name of a rule, such as 'same_kind', not None")
    return _loop(name, dtypes, signature, casting)


def _keeps_axis(name: str, options: Mapping[str, Any]) -> bool:
    if "axis" in options and "axes" in options:
        raise TypeError("give either axis or axes, not both")
    for keyword in ("axis", "keepdims"):
        if keyword in options and name != "vecdot":
            raise TypeError(
                f"{name} cannot take {keyword}, since its signature is {PRODUCTS[name].signature}: "
                "name each operand's axes with axes="
            )
    keepdims = options.get("keepdims", False)
    if not isinstance(keepdims, bool):
        raise TypeError(f"keepdims must be True or False, but got {keepdims!r}")
    return keepdims


def _named_axes(name: str, counts: Sequence[int], options: Mapping[str, Any]) -> list[Any] | None:
    """The core axes of both operands and the result, or None if they are the last."""
    if "axis" in options:
        return [(operator.index(options["axis"]),) * count for count in counts]
    if "axes" not in options:
        return None
    axes = options["axes"]
    if not isinstance(axes, list):
        raise TypeError(f"axes must be a list, not a {type(axes).__name__}")
    if len(axes) == 2 and name == "vecdot":
        axes = [*axes, (-1,) * counts[2]]
    if len(axes) != 3:
        raise ValueError(f"axes needs an entry for each operand and the result, but is {axes}")
    named = []
    for n, (entry, count) in enumerate(zip(axes, counts, strict=True)):
        if not isinstance(entry, tuple) and not hasattr(entry, "__index__"):
            raise TypeError(f"entry {n} of axes must be a tuple or an integer, but is {entry!r}")
        named.append(entry if isinstance(entry, tuple) else (entry,))
        if len(named[n]) != count:
            raise AxisError(f"{name}: operand {n} has {count} core axes, but axes names {entry}")
    return named


def _core_last(rank: int, core: Sequence[Any]) -> list[int]:
    """The permutation that moves these axes to the end."""
    last = [normalize_axis_index(operator.index(axis), rank) for axis in core]
    if len(set(last)) < len(last):
        raise ValueError(f"axes names an axis twice in {core}")
    return [axis for axis in range(rank) if axis not in last] + last


def call(
    name: str, inputs: tuple[Any, Any], outputs: tuple[Any] | None, options: Mapping[str, Any]
) -> ndarray:
    """What the ufunc does once no operand overrides it."""
    keepdims = _keeps_axis(name, options)
    a, b = map(plain, inputs)
    out = outputs[0] if outputs else None
    if out is not None:
        check_output(out)
    signature, has_rows, has_columns, conjugates, _ = PRODUCTS[name]
    rows = a.ndim > 1 if has_rows is None else has_rows
    columns = b.ndim > 1 if has_columns is None else has_columns
    dtype = _dtype(name, (a.dtype, b.dtype, None if out is None else out.dtype), options)
    counts = (1 + rows, 1 + columns, rows + columns + keepdims)
    for n, operand in enumerate((a, b, out)):
        if operand is not None and operand.ndim < counts[n]:
            raise ValueError(
                f"{name}: operand {n} has shape {operand.shape}, which is too few axes for the "
                f"signature {signature}"
            )
    axes = _named_axes(name, counts, options)
    if axes:
        a, b = a.transpose(_core_last(a.ndim, axes[0])), b.transpose(_core_last(b.ndim, axes[1]))

    if out is not None:
        target = out.transpose(_core_last(out.ndim, axes[2])) if axes else out
        if keepdims:
            if target.shape[-1] != 1:
                raise ValueError(f"with keepdims, out needs an axis of extent 1: {out.shape}")
            target = target[..., 0]
        # As in NumPy, it may lack leading axes of extent 1.
        lacking = max(a.ndim - counts[0], b.ndim - counts[1]) + rows + columns - target.ndim
        product(a, b, dtype, rows, columns, conjugates, target[(None,) * lacking + (...,)])
        return out  # type: ignore[no-any-return]

    result = product(a, b, dtype, rows, columns, conjugates, order=options.get("order"))
    if keepdims:
        result = result[..., None] if result.ndim else result.reshape(1).copy()
    if axes and result.ndim:
        moved = _core_last(result.ndim, axes[2])
        if moved != sorted(moved):
            result = result.transpose([moved.index(axis) for axis in range(result.ndim)])
    return result
