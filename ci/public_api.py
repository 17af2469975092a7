"""The walk over gpuarray's public names, for the manual's reference and for `tests/compat`.

A module is public if no part of its name starts with an underscore. Its public names are those of
its `__all__`. A class's are the members without a leading underscore, and the special methods,
that it or a base of ours defines. The walk imports gpuarray, and touches no device.
"""

import ast
import functools
import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, NamedTuple

__all__ = ["Kind", "Public", "members", "modules", "walk"]

Kind = Literal[
    "module",
    "class",
    "function",
    "ufunc",
    "object",  # an instance of a class of ours, such as `mgrid` or `jit.syncthreads`
    "constant",
    "foreign",  # NumPy's own class, function, module or object, under our name
    "method",
    "property",
    "attribute",  # set on instances or on the class, with no descriptor and so no docstring
]

# What Python, Cython or a decorator puts in a class, which depends on their versions.
_BOOKKEEPING = frozenset(
    f"__{name}__"
    for name in (
        *("abstractmethods", "annotate", "annotate_func", "annotations", "annotations_cache"),
        *("classdictcell", "conditional_annotations"),
        *("class_getitem", "classcell", "dataclass_fields", "dataclass_params", "del", "dict"),
        *("doc", "firstlineno", "getnewargs", "init", "init_subclass", "match_args", "module"),
        *("new", "orig_bases", "parameters", "pyx_vtable", "replace", "slotnames", "slots"),
        *("getattribute", "signature", "static_attributes", "type_params", "weakref"),
    )
)


class Public(NamedTuple):
    """One public name."""

    name: str
    """In full: `gpuarray.cuda.Stream.synchronize`."""
    value: Any
    """The object. For a member it is as the class holds it; None for an instance's attribute."""
    kind: Kind
    same_as: str | None = None
    """The main name of an object that has several. A class's members follow that name only."""


def _ours(value: object) -> bool:
    name = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
    return isinstance(name, str) and name.partition(".")[0] == "gpuarray"


def modules() -> list[ModuleType]:
    """Every public module, imported, each package before what it holds."""

    def below(module: ModuleType) -> Iterator[ModuleType]:
        yield module
        names = [found.name for found in pkgutil.iter_modules(getattr(module, "__path__", []))]
        for name in sorted(name for name in names if not name.startswith("_")):
            yield from below(importlib.import_module(f"{module.__name__}.{name}"))

    return list(below(importlib.import_module("gpuarray")))


def _kind(value: object) -> Kind:
    if isinstance(value, importlib.import_module("gpuarray").ufunc):
        return "ufunc"
    if inspect.ismodule(value):
        return "module" if _ours(value) else "foreign"
    if inspect.isclass(value):
        return "class" if _ours(value) else "foreign"
    if inspect.isroutine(value):
        return "function" if _ours(value) else "foreign"
    if _ours(type(value)):
        return "object"
    return "constant" if type(value).__module__ == "builtins" else "foreign"


@functools.cache
def _classes_in(file: str) -> dict[str, ast.ClassDef]:
    statements = ast.parse(Path(file).read_bytes()).body
    return {node.name: node for node in statements if isinstance(node, ast.ClassDef)}


def _set_on_instances(cls: type) -> set[str]:
    """What the methods of a class written in Python assign to `self`, and what it annotates."""
    # Not by `inspect.getsource`, which a public `__module__` sends to the wrong file.
    files = {each.__code__.co_filename for each in vars(cls).values() if inspect.isfunction(each)}
    found = [_classes_in(file).get(cls.__name__) for file in sorted(files) if file.endswith(".py")]
    if not (definition := next(filter(None, found), None)):
        return set()
    declared = [node.target for node in definition.body if isinstance(node, ast.AnnAssign)]
    return {node.id for node in declared if isinstance(node, ast.Name)} | {
        node.attr
        for node in ast.walk(definition)
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and isinstance(node.value, ast.Name)
        and node.value.id == "self"
    }


def _member_kind(value: object) -> Kind:
    if inspect.isdatadescriptor(value) or isinstance(value, functools.cached_property):
        return "property"
    return "method" if inspect.isroutine(value) else "attribute"


def members(cls: type, name: str) -> list[Public]:
    """The public members of a class that is called `name`, in alphabetical order."""
    found: dict[str, Any] = {}
    for base in filter(_ours, reversed(cls.__mro__)):
        found = dict.fromkeys(_set_on_instances(base)) | found | dict(vars(base))
    return [
        Public(f"{name}.{key}", value, _member_kind(value))
        for key, value in sorted(found.items())
        if not key.startswith("_")
        or (key.startswith("__") and key.endswith("__") and key not in _BOOKKEEPING)
    ]


def walk() -> Iterator[Public]:
    """Every public name once: a module, then its names in order, each class with its members."""
    public = modules()
    listed = [
        (f"{module.__name__}.{key}", getattr(module, key))
        for module in public
        for key in module.__all__
    ]

    def rank(item: tuple[str, Any]) -> tuple[bool, int, str]:
        name, value = item
        renamed = name.rpartition(".")[2] != getattr(value, "__name__", None)
        return renamed, name.count("."), name

    main = {id(value): name for name, value in sorted(listed, key=rank, reverse=True)}
    main |= {id(module): module.__name__ for module in public}
    for module in public:
        yield Public(module.__name__, module, "module")
        for key in sorted(module.__all__):
            name, value = f"{module.__name__}.{key}", getattr(module, key)
            kind = _kind(value)
            if kind in ("constant", "foreign"):
                yield Public(name, value, kind)
            elif main[id(value)] != name:
                yield Public(name, value, kind, main[id(value)])
            elif kind != "module":
                yield Public(name, value, kind)
                if kind == "class":
                    yield from members(value, name)
