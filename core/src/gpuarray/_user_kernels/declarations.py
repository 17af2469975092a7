"""Parameter lists such as `"raw T x, float32 y"`, and the types that a call gives them."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy

from gpuarray._core.element import supported_dtype
from gpuarray._core.kernel_types import type_id
from gpuarray._kernels.dtypes import TYPES

__all__ = [
    "CTYPES",
    "RAW",
    "VIEWED",
    "WRITTEN",
    "Decided",
    "ParameterInfo",
    "check_name",
    "decide_types",
    "parse_parameters",
    "settled_type",
]

# The bits of a parameter's role, and the kinds of argument, as in operands.pxd.
RAW, WRITTEN, VIEWED = 1, 2, 4
_NUMPY_SCALAR, _PYTHON_BOOL, _HANDLE = 16, 32, 36

_IDS = {element.code: number for number, element in enumerate(TYPES)}
_WEAK = {_PYTHON_BOOL + n: value for n, value in enumerate((False, 0, 0.0, 0j))}

CTYPES = (
    "bool",
    *("signed char", "short", "int", "long long"),
    *("unsigned char", "unsigned short", "unsigned int", "unsigned long long"),
    *("float16", "bfloat16", "float", "double", "complex<float>", "complex<double>"),
)
"""What users' C++ calls each type, by its id."""


class ParameterInfo(NamedTuple):
    """One parameter. For a placeholder, `dtype` is None and `ctype` is its letter."""

    name: str
    dtype: numpy.dtype[Any] | None
    ctype: str
    raw: bool
    is_const: bool


class Decided(NamedTuple):
    """The types of one call."""

    ids: tuple[int, ...]
    placeholders: dict[str, int]
    arrays: tuple[bool, ...]
    """Whether each argument is an array."""


def check_name(name: object, what: str) -> None:
    """Raise unless `name` can stand in C++ as a name."""
    if not isinstance(name, str):
        raise TypeError(f"{what} must be a string, not {type(name).__name__}")
    if not (name.isascii() and name.isidentifier()):
        raise ValueError(f"Invalid {what} {name!r}: use letters, digits and _, and no digit first")


def _dtype_of(number: int) -> numpy.dtype[Any]:
    return numpy.dtype(TYPES[number].name)


def _named_dtype(word: str, declaration: str) -> numpy.dtype[Any]:
    if word == "bfloat16":
        import importlib

        with contextlib.suppress(ImportError):
            importlib.import_module("ml_dtypes")
    try:
        return supported_dtype(word)
    except (TypeError, ValueError, SyntaxError):
        raise TypeError(
            f"The type in {declaration!r} must be one letter, as a placeholder, or one of "
            f"{', '.join(element.name for element in TYPES)} (which needs ml_dtypes for bfloat16)"
        ) from None


def _parse(declaration: str, is_const: bool) -> ParameterInfo:
    if len(declaration.split()) < 2:
        raise ValueError(f"The parameter {declaration!r} needs a type and a name, as in 'T x'")
    *keywords, word, name = declaration.split()
    check_name(name, "parameter name")
    for keyword in keywords:
        if keyword not in ("raw", "_non_const"):
            raise ValueError(
                f"Unknown keyword {keyword!r} in the parameter {declaration!r}: write 'raw' or "
                "nothing, then a type such as uint32, then a name"
            )
    raw, is_const = "raw" in keywords, is_const and "_non_const" not in keywords
    if len(word) == 1:
        check_name(word, "type placeholder")
        return ParameterInfo(name, None, word, raw, is_const)
    dtype = _named_dtype(word, declaration)
    return ParameterInfo(name, dtype, CTYPES[type_id(dtype)], raw, is_const)


def parse_parameters(
    inputs: str, outputs: str, reserved: Sequence[str]
) -> tuple[tuple[ParameterInfo, ...], tuple[ParameterInfo, ...]]:
    """Both lists of a kernel, whose own code needs the `reserved` names."""
    ins, outs = (
        tuple(_parse(part.strip(), is_const) for part in text.split(",")) if text.strip() else ()
        for text, is_const in ((inputs, True), (outputs, False))
    )
    names = [parameter.name for parameter in ins + outs]
    for name in names:
        if name in reserved or name.startswith("_ga_"):
            raise ValueError(f"Can not use {name!r} as a parameter name: the kernel defines it")
        if names.count(name) > 1:
            raise ValueError(f"Two parameters are named {name!r}")
    return ins, outs


def _bound_by_arrays(parameters: Sequence[ParameterInfo], kinds: bytes) -> dict[str, int]:
    """Each placeholder's last argument that is an array, so an output if there is one."""
    return {
        parameter.ctype: n
        for n, (parameter, kind) in enumerate(zip(parameters, kinds, strict=False))
        if parameter.dtype is None and kind < _NUMPY_SCALAR
    }


def settled_type(
    parameters: Sequence[ParameterInfo], n: int, kinds: bytes
) -> numpy.dtype[Any] | None:
    """The type of parameter `n`, if its declaration or an array gives it one."""
    source = _bound_by_arrays(parameters, kinds).get(parameters[n].ctype)
    return parameters[n].dtype if source is None else _dtype_of(kinds[source])


def decide_types(name: str, parameters: Sequence[ParameterInfo], kinds: bytes) -> Decided:
    """Arrays must have their parameter's type exactly. Scalars are converted to it."""
    sources = _bound_by_arrays(parameters, kinds)
    placeholders = {letter: kinds[n] for letter, n in sources.items()}
    scalars: dict[str, list[Any]] = {}
    for parameter, kind in zip(parameters, kinds, strict=False):
        if parameter.dtype is None and parameter.ctype not in sources:
            number = _IDS["L"] if kind == _HANDLE else kind - _NUMPY_SCALAR
            value = _WEAK[kind] if kind in _WEAK else _dtype_of(number)
            scalars.setdefault(parameter.ctype, []).append(value)
    placeholders |= {key: type_id(numpy.result_type(*each)) for key, each in scalars.items()}

    ids = []
    for parameter in parameters:
        if parameter.dtype is None and parameter.ctype not in placeholders:
            raise TypeError(
                f"No argument of {name} decides the type {parameter.ctype} of {parameter.name}: "
                "pass the output arrays too"
            )
        fixed = parameter.dtype is not None
        ids.append(type_id(parameter.dtype) if fixed else placeholders[parameter.ctype])
    for parameter, kind, wanted in zip(parameters, kinds, ids, strict=False):
        given = _IDS["L"] if kind == _HANDLE else kind
        if given < _NUMPY_SCALAR and given != wanted:
            reason = "is declared as"
            if parameter.ctype in sources:
                other = parameters[sources[parameter.ctype]].name
                reason = f"shares the type {parameter.ctype} with {other}, which is"
            raise TypeError(
                f"Type is mismatched: argument {parameter.name} of {name} is {TYPES[given].name}, "
                f"but it {reason} {TYPES[wanted].name}. Convert it with astype."
            )
    arrays = [kind < _NUMPY_SCALAR for kind in kinds] + [True] * (len(parameters) - len(kinds))
    return Decided(tuple(ids), placeholders, tuple(arrays))
