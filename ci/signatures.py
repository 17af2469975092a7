"""Compares the parameters of two functions, for the pages that compare us with NumPy and SciPy."""

import ast
import inspect
from typing import Any

__all__ = ["bare_signature", "lacking_in", "parse"]


def bare_signature(function: Any) -> str:
    """Its parameters in brackets, without defaults or annotations."""
    found = inspect.signature(function).parameters.values()
    return str(inspect.Signature([p.replace(default=p.empty, annotation=p.empty) for p in found]))


def parse(parameters: str) -> ast.arguments:
    """Read parameters in brackets."""
    (definition,) = ast.parse(f"def f{parameters}: ...").body
    assert isinstance(definition, ast.FunctionDef)
    return definition.args


def lacking_in(theirs: ast.arguments, ours: ast.arguments) -> list[str]:
    """Their parameters that ours lack, or cannot take in the same position and by that keyword."""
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
