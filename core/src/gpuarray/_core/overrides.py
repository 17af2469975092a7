"""Calls of ufuncs with subclasses, or with other types that have an `__array_ufunc__`.

Ordinary calls never come here. These are offered to each override, and failing one they are made
with plain views, whose results then go through `__array_wrap__`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array_likes import ImplicitDownloadError
from gpuarray._core.routines import ROUTINES
from gpuarray._core.strided import Strided
from gpuarray._core.subclassing import is_subclass_instance, overrides_ufuncs, plain_view, wrap_like

if TYPE_CHECKING:
    from gpuarray._core.ufunc import ufunc

__all__ = ["call", "call_method"]

# The names of each method's operands, and of the parameters that may follow them by position.
_PARAMETERS = {
    "reduce": (("array",), ("axis", "dtype", "out", "keepdims", "initial", "where")),
    "accumulate": (("array",), ("axis", "dtype", "out")),
    "reduceat": (("array", "indices"), ("axis", "dtype", "out")),
}
_NO_OVERRIDE = object()
_NO_VALUE = vars(numpy)["_NoValue"]


def _in_turn(operands: tuple[Any, ...]) -> list[Any]:
    """One operand of each overriding type: from left to right, but a subclass before its bases."""
    waiting = list({type(x): None for x in operands if overrides_ufuncs(x)})
    first = {type(x): x for x in reversed(operands)}
    ordered = []
    while waiting:
        kind = next(k for k in waiting if not any(o is not k and issubclass(o, k) for o in waiting))
        waiting.remove(kind)
        ordered.append(first[kind])
    return ordered


def _offer(function: ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """The answer of the first override that takes the call, or `_NO_OVERRIDE` if there is none."""
    candidates = _in_turn((*inputs, *options.get("out", ()), options.get("where")))
    for each in candidates:
        if type(each).__array_ufunc__ is None:
            raise TypeError(f"{type(each).__name__} refuses ufuncs: its __array_ufunc__ is None")
    for each in candidates:
        # Dask tells matmul by identity, and cannot parse its signature.
        is_dask_product = function.__name__ == "matmul" and hasattr(each, "__dask_keys__")
        offered = numpy.matmul if is_dask_product else function
        result = type(each).__array_ufunc__(each, offered, method, *inputs, **options)
        if result is not NotImplemented:
            return result
    if candidates:
        names = ", ".join(type(each).__name__ for each in candidates)
        raise TypeError(
            f"{function.__name__}.{method} got NotImplemented from __array_ufunc__ of: {names}"
        )
    return _NO_OVERRIDE


def _is_host_container(value: Any) -> bool:
    return (
        overrides_ufuncs(value) and not isinstance(value, Strided) and hasattr(value, "__array__")
    )


def _plain(value: Any) -> Any:
    return plain_view(value) if is_subclass_instance(value) else value


def _wrapper(inputs: tuple[Any, ...]) -> Any:
    """The first input of the highest priority. On a tie, a subclass beats a plain array."""
    ranked = [x for x in inputs if isinstance(x, Strided) or type(x) is numpy.ndarray]
    return max(
        ranked,
        key=lambda x: (getattr(x, "__array_priority__", 0.0), is_subclass_instance(x)),
        default=None,
    )


def call(
    function: ufunc,
    inputs: tuple[Any, ...],
    outputs: tuple[Any, ...] | None,
    options: dict[str, Any],
) -> Any:
    """`function(*inputs, out=outputs, **options)`. `outputs` replaces an `out` in `options`."""
    offered = {name: value for name, value in options.items() if name != "out"}
    given = outputs if outputs and any(each is not None for each in outputs) else ()
    if given:
        offered["out"] = given
    try:
        result = _offer(function, "__call__", inputs, offered)
    except ImplicitDownloadError:
        # The override works only on the host, as that of a pandas.Series does: upload its owner.
        if not any(map(_is_host_container, inputs)):
            raise
        uploads = tuple(numpy.asarray(x) if _is_host_container(x) else x for x in inputs)
        return call(function, uploads, outputs, options)
    if result is not _NO_OVERRIDE:
        return result

    plain = {name: _plain(value) for name, value in options.items()}
    if given:
        plain["out"] = tuple(map(_plain, given))
    results = function(*map(_plain, inputs), **plain)
    model = _wrapper(inputs) if options.get("subok", True) else None
    finished = []
    for n, result in enumerate(results if function.nout > 1 else (results,)):
        context = (function, inputs + given, n)
        if not given or given[n] is None:
            finished.append(wrap_like(result, model, context))
        else:
            finished.append(wrap_like(given[n], given[n], context))
    return tuple(finished) if function.nout > 1 else finished[0]


def _by_keyword(
    method: str, args: tuple[Any, ...], options: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The operands, and all other arguments by name, as overrides expect them."""
    operands, others = _PARAMETERS[method]
    names = operands + others
    if len(args) > len(names):
        raise TypeError(f"{method}() takes at most {len(names)} arguments, but got {len(args)}")
    named = dict(zip(names, args, strict=False))
    if twice := named.keys() & options.keys():
        raise TypeError(f"{method}() got {twice.pop()} both by position and by keyword")
    named |= options
    if unknown := named.keys() - set(names):
        raise TypeError(f"{method}() got an unexpected keyword argument {unknown.pop()!r}")
    if missing := set(operands) - named.keys():
        raise TypeError(f"{method}() needs the argument {missing.pop()!r}")
    return tuple(named.pop(name) for name in operands), named


def call_method(
    function: ufunc, method: str, args: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    """`function.reduce(*args, **options)`, or another of the five methods."""
    if method in _PARAMETERS:
        args, options = _by_keyword(method, args, options)
    elif len(args) != 2 and (method, len(args)) != ("at", 3):
        raise TypeError(f"{method}() cannot take {len(args)} positional arguments")
    offered = dict(options)
    if offered.get("initial") is _NO_VALUE:
        del offered["initial"]
    out = offered.pop("out", None)
    outputs = out if isinstance(out, tuple) else (out,)
    if method != "outer" and len(outputs) != 1:
        raise ValueError(f"out must have 1 entry, but has {len(outputs)}")
    if any(each is not None and each is not ... for each in outputs):
        offered["out"] = outputs
    result = _offer(function, method, args, offered)
    if result is not _NO_OVERRIDE:
        return result
    run = ROUTINES[f"ufunc.{method}"]
    if method == "outer":  # which is a call of the ufunc, and so wraps its results
        return run(function, *args, **options)
    result = run(function, *map(_plain, args), **options)
    return result if method == "at" or "out" in offered else wrap_like(result, args[0])
