"""`einsum`: its arguments, and the running of a plan. Nothing here waits."""

from __future__ import annotations

import functools
import itertools
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.element import supported_dtype
from gpuarray._core.fold_types import DType, widened
from gpuarray._core.folding import check_out, deliver
from gpuarray._core.restriding import strided_view
from gpuarray._core.subclassing import plain_view
from gpuarray._core.views import broadcast_view
from gpuarray._routines.algebra.einsum.plans import Plan, plan_for
from gpuarray._routines.algebra.einsum.search import read_strategy, take_group
from gpuarray._routines.algebra.einsum.subscripts import split_arguments
from gpuarray._routines.creation import zeros
from gpuarray._routines.operands import plain

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import DTypeLike

__all__ = ["einsum"]

_CASTINGS = ("no", "equiv", "safe", "same_kind", "unsafe")


def _read_order(order: Any, arrays: Sequence[ndarray]) -> str:
    """C or F, or K for whichever is cheapest."""
    if order is None:
        return "K"
    if not isinstance(order, str):
        raise TypeError(f"order must be a string, but got {type(order).__name__}")
    letter = order.upper()
    if letter not in ("C", "F", "A", "K"):
        raise ValueError(f"order must be one of 'C', 'F', 'A' and 'K', but got {order!r}")
    if letter == "A":
        return "F" if all(a.flags.f_contiguous for a in arrays) else "C"
    return letter


@functools.lru_cache(maxsize=256)
def _common_dtype(
    inputs: tuple[DType, ...], out: DType | None, dtype: DType | None, casting: Any, reads_out: bool
) -> DType:
    if casting not in _CASTINGS:
        raise ValueError(f"casting must be one of {_CASTINGS}, but got {casting!r}")
    sources = inputs if out is None else (*inputs, out)
    common = supported_dtype(numpy.result_type(*sources)) if dtype is None else dtype
    casts = [(f"operand {i}", source, common) for i, source in enumerate(inputs)]
    if out is not None:
        casts.append(("the result", common, out))
        if reads_out:
            casts.append(("out", out, common))
    for what, source, target in casts:
        if not numpy.can_cast(source, target, casting):
            raise TypeError(
                f"einsum cannot cast {what} from {source} to {target} under the rule {casting!r}: "
                "pass another `casting` or `dtype`"
            )
    return common


def _relabelled(a: ndarray, labels: str, wanted: str) -> ndarray:
    """A view with the `wanted` labels. A repeated one is a diagonal; a dropped one has extent 1."""
    extents, strides = dict(zip(labels, a.shape, strict=True)), dict.fromkeys(labels, 0)
    if len(wanted) == len(labels):
        return a.transpose([*map(labels.index, wanted)])
    for label, stride in zip(labels, a.strides, strict=True):
        strides[label] += stride
    return strided_view(a, [extents[c] for c in wanted], [strides[c] for c in wanted], False)


def _run(plan: Plan, values: list[ndarray], dtype: DType, out: ndarray | None) -> ndarray:
    """Takes `values` over, so that each intermediate result is freed once it has been used."""
    steps = plan.steps
    for step, group in steps[:-1]:
        values.append(step.run(take_group(values, group), dtype, None))
    step, group = steps[-1]
    return step.run(values[::-1] if group[0] else values, dtype, out)


def _run_in_slices(plan: Plan, values: list[ndarray], dtype: DType) -> ndarray:
    terms, output, extents = plan.reduced
    result = zeros(plan.reduced.shape, dtype)
    pieces = [
        [(label, slice(start, start + length)) for start in range(0, extents[label], length)]
        for label, length in plan.cuts.items()
    ]
    for chosen in map(dict, itertools.product(*pieces)):
        total, *parts = (
            a[(*(chosen.get(label, slice(None)) for label in term), ...)]
            for a, term in zip((result, *values), (output, *terms), strict=True)
        )
        total += _run(plan, parts, dtype, None)
    return result


def _evaluate(plan: Plan, values: list[ndarray], dtype: DType, out: ndarray | None) -> ndarray:
    """The result. It is `out`, or a view of that, if the last step could write there."""
    if plan.is_zero:
        return zeros(plan.shape, dtype)
    given, reduced = plan.given, plan.reduced
    for i in plan.reviewed:
        values[i] = _relabelled(values[i], given.terms[i], reduced.terms[i])
    is_squeezed = len(reduced.output) != len(given.output)
    if plan.cuts:
        result = _run_in_slices(plan, values, widened(dtype))
    elif out is None or out.dtype != dtype or out.shape != plan.shape:
        result = _run(plan, values, dtype, None)
    else:
        _run(plan, values, dtype, plain_view(out.squeeze() if is_squeezed else out))
        return out
    return result.reshape(plan.shape) if is_squeezed else result


def _check_out(out: Any, plan: Plan) -> None:
    if not isinstance(out, ndarray):
        raise TypeError(f"out must be a gpuarray array, but got {type(out).__name__}")
    fits = out.ndim == len(plan.shape) and all(
        needed in (1, extent) for needed, extent in zip(plan.shape, out.shape, strict=True)
    )
    if not fits:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {plan.shape}")
    check_out(out, out)


def einsum(
    *operands: Any,
    out: ndarray | None = None,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    casting: str = "safe",
    optimize: Any = False,
) -> ndarray:
    """The sum of products that the subscripts describe, such as `einsum("ij,jk->ik", a, b)`.

    One operand with nothing to sum gives a view. Operands are always contracted in pairs;
    `optimize` chooses the search for their order, as in `einsum_path`. With `order="K"` the result
    has whichever layout needs no copy. It does not wait for the device.
    """
    subscripts, given = split_arguments(operands)
    arrays = [a if type(a) is ndarray else plain(a) for a in given]
    strategy = read_strategy(optimize)
    plan = plan_for(subscripts, tuple([a.shape for a in arrays]), strategy)
    layout = "K" if order == "K" else _read_order(order, arrays)
    if out is not None:
        _check_out(out, plan)
    dtype = _common_dtype(
        tuple([a.dtype for a in arrays]),
        None if out is None else out.dtype,
        None if dtype is None else supported_dtype(dtype),
        casting,
        strategy.search is None,  # NumPy then adds to `out`, so it checks the cast back too
    )

    if plan.is_view:
        result = _relabelled(arrays[0], plan.given.terms[0], plan.given.output)
    else:
        # Without `optimize` NumPy keeps no partial product, so none may overflow 16 bits here.
        is_one_loop = strategy.search is None and len(plan.steps) > 1
        target = ndarray(plan.shape, dtype, order=layout) if out is None and layout != "K" else out
        result = _evaluate(plan, arrays, widened(dtype) if is_one_loop else dtype, target)
    if out is not None:
        if result is not out:
            deliver(broadcast_view(result.astype(dtype, copy=False), out.shape), out)
        return out
    if layout != "K" or result.dtype is not dtype:
        result = result.astype(dtype, layout, copy=False)
    return result if plan.shape else result[()]
