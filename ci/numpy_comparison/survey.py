"""What gpuarray has of each name in the reference."""

from __future__ import annotations

import ast
import importlib.util
import inspect
import re
from typing import Any, NamedTuple

import numpy

import gpuarray
from gpuarray._core.routines import ROUTINES

__all__ = ["Finding", "survey"]

_ABSENT = object()
# A value for each keyword of a ufunc, whose signature does not list them.
_UFUNC_KEYWORDS = {"where": True, "casting": "same_kind", "order": "K", "subok": True}


class Finding(NamedTuple):
    """One of NumPy's names."""

    name: str
    kind: str
    """`function`, `ufunc`, `shared` (NumPy's own), `value`, `ndarray` or `ufunc member`."""
    exists: bool
    lacking: list[str]
    """Parameters that are absent, or that cannot be passed in the way that NumPy allows."""

    def gaps(self) -> list[str]:
        """The keys that need a reason: `name`, or `name(parameter)` for each that is lacking."""
        return [f"{self.name}({each})" for each in self.lacking] if self.exists else [self.name]


def _parse(parameters: str) -> ast.arguments:
    (definition,) = ast.parse(f"def f{parameters}: ...").body
    assert isinstance(definition, ast.FunctionDef)
    return definition.args


def _our_parameters(name: str, function: Any) -> ast.arguments:
    if name.startswith("ufunc."):
        function = ROUTINES.get(name, function)
    # `inspect` fails on a compiled function whose default is not a literal.
    text = getattr(function, "__text_signature__", None)
    if function is gpuarray.ndarray:
        text = re.findall(r"\(.*\)", str(function.__doc__))[0]
    if text is None:
        bare = inspect.signature(function).parameters.values()
        text = str(
            inspect.Signature([p.replace(default=p.empty, annotation=p.empty) for p in bare])
        )
    found = _parse(text.replace("$", ""))
    if "." in name:
        del (found.posonlyargs or found.args)[:1]
    return found


def _lacking(theirs: ast.arguments, ours: ast.arguments) -> list[str]:
    positions = [each.arg for each in ours.posonlyargs + ours.args]
    keywords = [each.arg for each in ours.args + ours.kwonlyargs]
    lacking = [] if ours.vararg else [each.arg for each in theirs.posonlyargs[len(positions) :]]
    for place, each in enumerate(theirs.args, len(theirs.posonlyargs)):
        if positions[place : place + 1] != [each.arg] or each.arg not in keywords:
            lacking.append(each.arg)
    lacking += [each.arg for each in theirs.kwonlyargs if each.arg not in keywords]
    if theirs.vararg and not ours.vararg:
        lacking.append(f"*{theirs.vararg.arg}")
    if theirs.kwarg and not ours.kwarg:
        lacking.append(f"**{theirs.kwarg.arg}")
    return lacking


def _refused_by_ufuncs(theirs: ast.arguments) -> list[str]:
    refused = []
    for keyword in (each.arg for each in theirs.args + theirs.kwonlyargs):
        value = "d->d" if keyword == "signature" else _UFUNC_KEYWORDS.get(keyword)
        options: dict[str, Any] = {keyword: value}
        try:
            gpuarray.negative(gpuarray.zeros(1), **options)
        except TypeError:
            refused.append(keyword)
    return refused


def _ours(name: str) -> Any:
    owner, _, member = name.rpartition(".")
    found = getattr(getattr(gpuarray, owner) if owner else gpuarray, member, _ABSENT)
    if found is _ABSENT and not owner and importlib.util.find_spec(f"gpuarray.{name}"):
        return importlib.import_module(f"gpuarray.{name}")
    return found


def _finding(name: str, description: str) -> Finding:
    ours = _ours(name)
    is_shared = ours is getattr(numpy, name, None)
    if "." in name:
        kind = "ndarray" if name.startswith("ndarray.") else "ufunc member"
    elif description.startswith("("):
        kind = "shared" if is_shared else "function"
    else:
        kind = "ufunc" if description else "value"
    if kind == "ufunc":
        is_one = isinstance(ours, gpuarray.ufunc) and description == f"= ufunc/{ours.nin}"
        return Finding(name, kind, is_one, [])
    if ours is _ABSENT or is_shared or description in ("", "()"):
        return Finding(name, kind, ours is not _ABSENT, [])
    theirs = _parse(description)
    if name == "ufunc.__call__":
        return Finding(name, kind, True, _refused_by_ufuncs(theirs))
    return Finding(name, kind, True, _lacking(theirs, _our_parameters(name, ours)))


def survey(reference: dict[str, str]) -> list[Finding]:
    """A finding for each name, from the lines that `reference.read` gives."""
    return [_finding(name, description) for name, description in reference.items()]
