"""The signatures and docstrings of public names, from the objects, their stubs and their source."""

import ast
import functools
import inspect
import itertools
import re
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ci.manual.definitions import Place, find_member, lines_of

__all__ = ["docstring_of", "member_docstring", "signatures_of"]

_EMPTY = inspect.Parameter.empty
_WRITTEN_SIGNATURE = re.compile(r"\w+(\(.*\))\n\n")


@functools.cache
def _tree(path: Path) -> ast.Module:
    return ast.parse("\n".join(lines_of(path)))


def _stubs_of(place: Place, key: str, owner: type | None = None) -> list[ast.FunctionDef]:
    """How the stub beside a Cython file declares a function: once for each overload."""
    if place.path.suffix == ".py":
        return []
    body = _tree(place.path.with_suffix(".pyi")).body
    if owner is not None:
        classes = [node for node in body if isinstance(node, ast.ClassDef)]
        body = [each for node in classes if node.name == owner.__name__ for each in node.body]
    return [node for node in body if isinstance(node, ast.FunctionDef) and node.name == key]


@functools.cache
def _strings_after_assignments(path: Path) -> dict[int, str]:
    """The docstrings of attributes and constants, by the line of the assignment."""
    found = {}
    for node in ast.walk(_tree(path)):
        body = getattr(node, "body", None)
        for before, after in itertools.pairwise(body) if isinstance(body, list) else ():
            is_assignment = isinstance(before, (ast.Assign, ast.AnnAssign))
            text = getattr(after.value, "value", None) if isinstance(after, ast.Expr) else None
            if is_assignment and isinstance(text, str):
                found[before.lineno] = inspect.cleandoc(text)
    return found


def docstring_of(value: object, place: Place) -> str:
    """What its own docstring says, or else the string that follows its assignment."""
    if place.path.suffix == ".py" and place.line in _strings_after_assignments(place.path):
        return _strings_after_assignments(place.path)[place.line]
    if not (callable(value) or inspect.ismodule(value) or type(value).__module__ != "builtins"):
        return ""
    return _WRITTEN_SIGNATURE.sub("", inspect.cleandoc(value.__doc__ or ""), count=1)


def _member_docstrings(cls: type, key: str) -> Iterator[str | None]:
    for base in (each for each in cls.__mro__ if each.__module__.startswith("gpuarray")):
        if place := find_member(base, key):
            yield docstring_of(None, place)
            # Python describes a slot in its own words, whatever Cython was given.
            value = vars(base).get(key)
            if hasattr(value, "__get__") and not isinstance(value, types.WrapperDescriptorType):
                yield inspect.cleandoc(value.__doc__ or "")
            # A `cdef readonly` attribute can have no docstring but its stub's.
            yield from map(ast.get_docstring, _stubs_of(place, key, base))


def member_docstring(cls: type, key: str) -> str:
    """A member's docstring, or that of the member of ours that it overrides."""
    return next(filter(None, _member_docstrings(cls, key)), "")


def _default(value: object) -> str:
    if inspect.isclass(value) or inspect.isroutine(value):
        start = "numpy." if value.__module__ == "numpy" else ""
        return "..." if value.__name__.startswith(("_", "<")) else start + value.__name__
    if type(value) in (bool, int, float, complex, str, bytes, tuple, type(None)):
        return repr(value)
    return "..."  # stands for an argument that was left out


def _annotation(value: Any) -> ast.expr | None:
    if value is _EMPTY:
        return None
    text = value if isinstance(value, str) else inspect.formatannotation(value)
    return ast.parse(re.sub(r"\b(gpuarray|collections)(\.\w+)*\.", "", text), mode="eval").body


def _as_definition(signature: inspect.Signature) -> ast.FunctionDef:
    class Shown(str):
        __repr__ = str.__str__

    def shown(each: inspect.Parameter) -> inspect.Parameter:
        default = _EMPTY if each.default is _EMPTY else Shown(_default(each.default))
        return each.replace(annotation=_EMPTY, default=default)

    bare = inspect.Signature([shown(each) for each in signature.parameters.values()])
    (definition,) = ast.parse(f"def f{bare}: ...").body
    assert isinstance(definition, ast.FunctionDef)
    for node in ast.walk(definition):
        if isinstance(node, ast.arg):
            node.annotation = _annotation(signature.parameters[node.arg].annotation)
    definition.returns = _annotation(signature.return_annotation)
    return definition


def _telling(annotation: ast.expr | None) -> ast.expr | None:
    """None for an annotation that tells a reader nothing: `Any`, or a private alias."""
    text = ast.unparse(annotation) if annotation else ""
    return None if text in ("", "Any", "object") or re.search(r"\b_\w", text) else annotation


def _text(definition: ast.FunctionDef, is_bound: bool, is_class: bool) -> str:
    (copy,) = ast.parse(f"def f({ast.unparse(definition.args)}): ...").body
    assert isinstance(copy, ast.FunctionDef)
    if is_bound:
        del (copy.args.posonlyargs or copy.args.args)[:1]
    for node in ast.walk(copy):
        if isinstance(node, ast.arg):
            node.annotation = _telling(node.annotation)
    result = None if is_class else _telling(definition.returns)
    return f"({ast.unparse(copy.args)})" + (f" -> {ast.unparse(result)}" if result else "")


def _signatures(value: Any, key: str, place: Place, owner: type | None) -> Iterator[str]:
    is_class = inspect.isclass(value)
    if is_class and (written := _WRITTEN_SIGNATURE.match(inspect.cleandoc(value.__doc__ or ""))):
        yield written[1]
        return
    is_bound = owner is not None and not isinstance(value, staticmethod)
    stubs = _stubs_of(place, "__init__", value) if is_class else _stubs_of(place, key, owner)
    for stub in stubs:
        text = _text(stub, is_bound or is_class, is_class)
        yield "" if text == "(*args, **options)" and is_class else text  # it refuses to be made
    if not stubs:
        try:
            signature = inspect.signature(value.__func__ if hasattr(value, "__func__") else value)
        except (TypeError, ValueError):  # such as an exception with a built-in constructor
            yield ""
        else:
            yield _text(_as_definition(signature), is_bound, is_class)


def signatures_of(value: Any, key: str, place: Place, owner: type | None = None) -> list[str]:
    """The parameters in brackets, and the result: one text for each overload."""
    return list(dict.fromkeys(_signatures(value, key, place, owner)))
