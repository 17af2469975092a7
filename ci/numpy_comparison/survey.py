"""What gpuarray has of each name in the reference."""

from __future__ import annotations

import ast
import importlib.util
import re
from typing import Any, NamedTuple

import numpy

import gpuarray
from ci.signatures import bare_signature, lacking_in, parse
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


def _our_parameters(name: str, function: Any) -> ast.arguments:
    if name.startswith("ufunc."):
        function = ROUTINES.get(name, function)
    # `inspect` fails on a compiled function whose default is not a literal.
    text = getattr(function, "__text_signature__", None)
    if function is gpuarray.ndarray:
        text = re.findall(r"\(.*\)", str(function.__doc__))[0]
    found = parse((text or bare_signature(function)).replace("$", ""))
    if "." in name:
        del (found.posonlyargs or found.args)[:1]
    return found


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
    theirs = parse(description)
    if name == "ufunc.__call__":
        return Finding(name, kind, True, _refused_by_ufuncs(theirs))
    return Finding(name, kind, True, lacking_in(theirs, _our_parameters(name, ours)))


def survey(reference: dict[str, str]) -> list[Finding]:
    """A finding for each name, from the lines that `reference.read` gives."""
    return [_finding(name, description) for name, description in reference.items()]
