"""Named tuples to and from JSON's values, checked against their annotations."""

from __future__ import annotations

import types
import typing
from collections.abc import Mapping
from typing import Any, Literal, TypeVar

__all__ = ["decode", "encode"]

_Record = TypeVar("_Record")


def encode(value: object) -> Any:
    """A value as dicts, lists and scalars."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: encode(item) for key, item in value.items()}
    return [encode(item) for item in value] if isinstance(value, tuple | list) else value


def decode(kind: type[_Record], value: object, place: str) -> _Record:
    """The reverse of `encode`. Unknown fields are skipped. `ValueError` names what is wrong."""
    return typing.cast(_Record, _decode(kind, value, place))


def _decode(kind: Any, value: Any, place: str) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return None if value is None else _decode(arguments[0], value, place)
    if origin is Literal:
        _expect(value in arguments, f"one of {', '.join(map(repr, arguments))}", value, place)
        return value
    if origin is tuple:
        _expect(isinstance(value, list), "a list", value, place)
        return tuple(_decode(arguments[0], item, f"{place}[{i}]") for i, item in enumerate(value))
    if kind in (str, int, bool):
        _expect(type(value) is kind, f"of type {kind.__name__}", value, place)
        return value
    _expect(isinstance(value, dict), "an object", value, place)
    if origin is Mapping:
        return {key: _decode(arguments[1], item, f"{place}.{key}") for key, item in value.items()}
    fields = typing.get_type_hints(kind)
    for name in fields:
        if name not in value and name not in kind._field_defaults:
            raise ValueError(f"{place}.{name} is missing")
    return kind(**{n: _decode(fields[n], value[n], f"{place}.{n}") for n in fields if n in value})


def _expect(holds: bool, what: str, value: object, place: str) -> None:
    if not holds:
        raise ValueError(f"{place} must be {what}, not {value!r:.60}")
