"""Everything public, as lines that depend on neither Python's version nor NumPy's.

A line has a name, a kind, parameters in brackets if it is called, and after `|` what else is
promised of it, a word each: a base class, a constant's value, a setting's default and values.
"""

import argparse
import ast
import importlib
import inspect
import os
import pkgutil
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import WrapperDescriptorType
from typing import Any
from unittest import mock

import numpy

from ci.public_api import Public, members, walk
from ci.signatures import parse

__all__ = ["UNLISTED", "api_lines", "pickled_names"]

UNLISTED = (
    *(f"gpuarray.linalg:{name}Result" for name in ("Eig", "Eigh", "QR", "SVD", "Slogdet")),
    *(
        f"gpuarray._routines.ordering.uniqueness:Unique{name}Result"
        for name in ("All", "Counts", "Inverse")
    ),
    "gpuarray:__array_namespace_info__",
    "gpuarray._core.flags:Flags",
    "gpuarray._routines.fusing:Explanation",
    "gpuarray._routines.fusing:Launch",
    "gpuarray._user_kernels.declarations:ParameterInfo",
    "gpuarray.fft._cache:PlanCache",
    "gpuarray.fft._plans:Plan",
    "gpuarray.jit._kernel:JitKernel",
    "gpuarray.profiler._timings:Timings",
)
"""Classes that no `__all__` lists, but whose instances users are handed."""

_LITERALS = (bool, int, float, complex, str, bytes, type(None))
# Python passes the other special methods their arguments by position.
_CALLED_BY_KEYWORD = re.compile(r"__(array|array_namespace|array_wrap|call|dlpack)__|[^_].*")


def _default(value: object) -> str:
    if type(value) in _LITERALS:
        return repr(value)
    if type(value) is tuple:
        return f"({''.join(f'{_default(item)},' for item in value)})"
    if isinstance(value, numpy.dtype):
        return str(value.name)
    return value.__name__ if inspect.isclass(value) or inspect.isfunction(value) else "..."


def _written(arguments: ast.arguments, bound: bool) -> str:
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    if bound:
        del (arguments.posonlyargs or arguments.args)[:1]
    return f"({ast.unparse(arguments)})"


def _parameters(function: Any, bound: bool = False) -> str:
    # How much of a compiled function's signature `inspect` can read depends on Python's version.
    if text := getattr(function, "__text_signature__", None):
        return _written(parse(text.replace("$", "")), text.startswith("($"))
    found = inspect.signature(function).parameters.values()
    shown = [
        p.replace(annotation=p.empty)
        if p.default is p.empty
        else p.replace(annotation=p.empty, default=_Text(_default(p.default)))
        for p in found
    ]
    return _written(parse(str(inspect.Signature(shown))), bound)


class _Text(str):
    """Shows without quotes."""

    __repr__ = str.__str__


def _constructor(cls: type) -> str:
    """That of a compiled class is in its stub."""
    for base in cls.__mro__:
        if not base.__module__.startswith("gpuarray"):
            continue
        if isinstance(vars(base).get("__signature__"), inspect.Signature):
            return _parameters(base)
        for name in ("__init__", "__new__"):
            if name in vars(base) and inspect.isfunction(method := getattr(base, name)):
                return _parameters(method, bound=True)
        stub = Path(inspect.getfile(sys.modules[base.__module__]))
        stub = stub.with_name(stub.name.partition(".")[0] + ".pyi")
        for node in ast.parse(stub.read_text()).body if stub.exists() else []:
            if isinstance(node, ast.ClassDef) and node.name == base.__name__:
                for each in node.body:
                    if isinstance(each, ast.FunctionDef) and each.name in ("__init__", "__new__"):
                        return _written(each.args, bound=True)
    return ""


def _line(name: str, kind: str, parameters: str = "", *words: str) -> str:
    return " ".join(filter(None, [name, kind, parameters, "|" if words else "", *words]))


def _described(public: Public, classes: set[type]) -> str:
    name, value, kind, same_as = public
    if same_as and kind in ("module", "class"):
        return _line(name, "alias", "", same_as)
    if kind == "class":
        bases = [b for b in value.__mro__[1:-1] if b in classes or b.__module__ == "builtins"]
        words = [*sorted(base.__name__ for base in bases), *_fields(value)]
        return _line(name, kind, _constructor(value), *words)
    if kind == "function" or (kind == "object" and hasattr(value, "__signature__")):
        return _line(name, "function", _parameters(value))
    if kind == "ufunc":
        return _line(name, kind, "", f"nin={value.nin}", f"nout={value.nout}")
    if kind == "method":
        is_slot = isinstance(value, WrapperDescriptorType)
        if is_slot or not _CALLED_BY_KEYWORD.fullmatch(name.rpartition(".")[2]):
            return _line(name, kind)
        function = getattr(value, "__func__", value)
        return _line(name, kind, _parameters(function, not isinstance(value, staticmethod)))
    if kind in ("property", "attribute"):
        is_settable = isinstance(value, property) and value.fset is not None
        return _line(name, "attribute", "", *["settable"] * is_settable)
    # The version changes, and what `lib.format` holds is NumPy's.
    if type(value) in _LITERALS and not re.search(r"__version__|\.lib\.format\.", name):
        return _line(name, kind, "", f"={value!r}")
    return _line(name, kind)


def _fields(cls: Any) -> list[str]:
    """A result may be unpacked, so it can gain no field either."""
    return [f"fields={','.join(cls._fields)}"] if issubclass(cls, tuple) else []


def _unlisted() -> Iterator[str]:
    for path in UNLISTED:
        cls = pkgutil.resolve_name(path)
        yield _line(name := f"<{cls.__name__}>", "class", "", *_fields(cls))
        yield from (_described(member, set()) for member in members(cls, name))


def _settings() -> Iterator[str]:
    module = importlib.import_module("gpuarray._settings")
    names = set(re.findall(r"\bGPUARRAY_[A-Z0-9_]+\b", inspect.getsource(module)))
    names |= set(
        map(module.architectures_variable, importlib.import_module("gpuarray._matrix").TOOLKITS)
    )
    for name in sorted(names):
        words, read = [], getattr(module, name.removeprefix("GPUARRAY_").lower(), None)
        if read and name != "GPUARRAY_CACHE_DIR":
            with mock.patch.dict(os.environ, {name: ""}):
                words.append(f"default={read()}")
                os.environ[name] = "?"
                try:
                    read()
                except ValueError as error:
                    words += str(error).partition("use one of ")[2].replace(",", "").split()
        yield _line(f"${name}", "setting", "", *words)


def _commands(parser: argparse.ArgumentParser, name: str) -> Iterator[str]:
    options = [word for action in parser._actions for word in action.option_strings]
    yield _line(name, "command", "", *options)
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, below in action.choices.items():
                yield from _commands(below, f"{name}/{word}")


def api_lines() -> list[str]:
    """One for each name, setting, command and extra."""
    # Python 3.12 gave a name to the buffer protocol, which compiled classes had before.
    public = [each for each in walk() if not each.name.endswith("_buffer__")]
    classes = {each.value for each in public if each.kind == "class"}
    return [
        *(_described(each, classes) for each in public),
        _line("gpuarray.__array_api_version__", "constant"),
        _line(
            "gpuarray.special", "alias", "", importlib.import_module("gpuarray").special.__name__
        ),
        *_unlisted(),
        *_settings(),
        *_commands(importlib.import_module("gpuarray.__main__")._parser(), "bin/gpuarray"),
        *(
            _line(f"[{name}]", "extra")
            for name in importlib.import_module("gpuarray._matrix").EXTRAS
        ),
    ]


def pickled_names() -> set[str]:
    """Where a pickle looks for each public function and class that it finds in a private module."""
    values = [each.value for each in walk() if each.kind in ("function", "class")]
    values += map(pkgutil.resolve_name, UNLISTED)
    paths = {f"{value.__module__}:{value.__qualname__}" for value in values}
    return {path for path in paths if "._" in path.partition(":")[0] and "<" not in path}
