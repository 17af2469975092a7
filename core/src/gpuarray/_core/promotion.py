"""Which loop of an operation a call uses. NumPy's own resolver decides, so the rules are its."""

import functools
from inspect import Parameter, Signature
from typing import Any

import numpy

from gpuarray._core.element import supported_dtype, type_code
from gpuarray._core.loop_search import Kind, search_loops
from gpuarray._kernels.late_rows import LATE_ROWS, ROWS
from gpuarray._kernels.operations import OPERATIONS, Loop, Operation
from gpuarray._kernels.tiers import need_compiler

__all__ = ["call_signature", "listed_loops", "numpy_ufunc", "resolve_dtypes", "resolve_loop"]


def numpy_ufunc(name: str) -> Any:
    """NumPy's ufunc for one of our operations."""
    return numpy._core.umath.clip if name == "clip" else getattr(numpy, name)  # type: ignore[attr-defined, unused-ignore]


@functools.cache
def call_signature(nin: int, nout: int) -> Signature:
    """What `inspect.signature` shows for a ufunc."""
    inputs = ["x"] if nin == 1 else [f"x{n + 1}" for n in range(nin)]
    out = None if nout == 1 else (None,) * nout
    options = {"where": True, "casting": "same_kind", "order": "K", "dtype": None}
    options |= {"subok": True, "signature": None}
    return Signature(
        [
            *(Parameter(name, Parameter.POSITIONAL_ONLY) for name in inputs),
            Parameter("out", Parameter.POSITIONAL_OR_KEYWORD, default=out),
            *(Parameter(name, Parameter.KEYWORD_ONLY, default=x) for name, x in options.items()),
        ]
    )


def listed_loops(name: str) -> list[str]:
    """`ufunc.types`: those of NumPy's loops that we have, in its order and with its letters."""
    if name in LATE_ROWS:
        return ["->".join(loop) for loop in LATE_ROWS[name].loops]
    codes = {letter: type_code(letter) for letter in "?bBhHiIlLqQefdFD"}
    ours = {f"{loop.inputs}->{loop.outputs}" for loop in OPERATIONS[name].loops}
    theirs = dict.fromkeys(numpy_ufunc(name).types)
    return [loop for loop in theirs if loop.translate(str.maketrans(codes)) in ours]


def _resolved_by_numpy(
    name: str, kinds: tuple[Any, ...], casting: str, **options: Any
) -> tuple[numpy.dtype[Any], ...]:
    # The two rules agree on native dtypes, and NumPy can crash on "equiv" with a Python scalar.
    rule = "no" if casting == "equiv" else casting
    resolved = tuple(numpy_ufunc(name).resolve_dtypes(kinds, casting=rule, **options))
    for kind, chosen in zip(kinds, resolved, strict=True):
        if casting == "equiv" and isinstance(kind, type) and chosen != kind:
            raise TypeError(
                f"cannot cast Python {kind.__name__} to {chosen} under the casting rule 'equiv'"
            )
    return resolved


def _loop_of(name: str, resolved: tuple[numpy.dtype[Any], ...]) -> Loop:
    codes, nin = "".join(map(type_code, resolved)), OPERATIONS[name].nin
    loop = Loop(codes[:nin], codes[nin:])
    if loop not in OPERATIONS[name].loops:
        raise TypeError(f"{name} has no loop for {', '.join(map(str, resolved))}")
    return loop


def resolve_dtypes(
    name: str, dtypes: tuple[Any, ...], signature: object, casting: str | None, reduction: bool
) -> tuple[numpy.dtype[Any], ...]:
    """`ufunc.resolve_dtypes`."""
    if row := LATE_ROWS.get(name):
        if reduction:
            raise NotImplementedError(f"{row.name} cannot reduce")
        return search_loops(row, dtypes, signature, casting or "same_kind")
    options: dict[str, Any] = {} if signature is None else {"signature": signature}
    if casting is None:
        resolved = numpy_ufunc(name).resolve_dtypes(dtypes, reduction=reduction, **options)
    else:
        resolved = _resolved_by_numpy(name, dtypes, casting, reduction=reduction, **options)
    _loop_of(name, resolved)
    return tuple(resolved)


def _signature(signature: object, dtype: object, nin: int, nout: int) -> dict[str, Any]:
    if dtype is None:
        return {} if signature is None else {"signature": signature}
    if signature is not None:
        raise TypeError("give either dtype or signature, not both")
    return {"signature": (None,) * nin + (supported_dtype(dtype),) * nout}


def _common_type(inputs: tuple[Kind, ...]) -> numpy.dtype[Any]:
    return numpy.result_type(*(kind() if isinstance(kind, type) else kind for kind in inputs))


def _composite_loop(operation: Operation, inputs: tuple[Kind, ...]) -> tuple[numpy.dtype[Any], ...]:
    """The loop for the inputs' common type, or for float64 if that is not inexact."""
    common = _common_type(inputs[: operation.nin - operation.constants])
    code = "d" if common.kind in "biu" else type_code(common)
    for loop in operation.loops:
        if loop.inputs[0] == code:
            return tuple(common if c == "E" else numpy.dtype(c) for c in "".join(loop))
    raise TypeError(f"{operation.name} does not take {common} values")


def resolve_loop(
    name: str,
    inputs: tuple[Kind, ...],
    outputs: tuple[numpy.dtype[Any] | None, ...],
    dtype: object,
    signature: object,
    casting: str,
) -> tuple[tuple[numpy.dtype[Any], ...], bool]:
    """The dtypes that the operation takes and gives, and whether that loop can raise a fault."""
    operation = ROWS[name]
    if name in LATE_ROWS:
        need_compiler(operation.name)  # here, since the call itself may be deferred
        fixed = _signature(signature, dtype, operation.nin, operation.nout).get("signature")
        return search_loops(operation, (*inputs, *outputs), fixed, casting), False
    if operation.composite:
        return _composite_loop(operation, inputs), False
    if name == "where":
        chosen = _common_type(inputs[1:])
        return (numpy.dtype(bool), chosen, chosen, chosen), False
    if all(kind is int for kind in inputs):  # NumPy would compare these as objects
        inputs = (numpy.dtype(int), *inputs[1:])
    options = _signature(signature, dtype, operation.nin, operation.nout)
    resolved = _resolved_by_numpy(name, (*inputs, *outputs), casting, **options)
    return resolved, operation.can_fault(_loop_of(name, resolved))
