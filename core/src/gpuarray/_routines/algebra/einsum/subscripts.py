"""Reads the subscripts of an Einstein sum, and binds them to the operands' shapes."""

from __future__ import annotations

import itertools
import math
import operator
import string
from collections import Counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

__all__ = ["Network", "Shape", "read_network", "split_arguments", "volume"]

Shape = tuple[int, ...]

_LETTERS = string.ascii_uppercase + string.ascii_lowercase
_ELLIPSIS = "..."


class Network(NamedTuple):
    """A sum of products. Each axis has a label, also those that an ellipsis stood for."""

    terms: tuple[str, ...]
    output: str
    extents: Mapping[str, int]
    """By label, after broadcasting."""

    @property
    def shape(self) -> Shape:
        return tuple(self.extents[label] for label in self.output)

    @property
    def largest_array(self) -> int:
        """The elements of the largest operand, or of the result if that has more."""
        return max(volume(set(term), self.extents) for term in (*self.terms, self.output))


def volume(labels: Iterable[str], extents: Mapping[str, int]) -> int:
    """The elements of an array with these axes."""
    return math.prod(extents[label] for label in labels)


def _letter(item: Any) -> str:
    if item is Ellipsis:
        return _ELLIPSIS
    if isinstance(item, (bool, numpy.bool_)) or not hasattr(item, "__index__"):
        raise TypeError(f"a subscript must be an integer or an ellipsis, but got {item!r}")
    number = operator.index(item)
    if not 0 <= number < len(_LETTERS):
        raise ValueError(f"a subscript must lie in [0, {len(_LETTERS)}), but got {number}")
    return _LETTERS[number]


def _spelled(sublist: Any) -> str:
    if not numpy.iterable(sublist):
        raise TypeError(
            "einsum takes a string and then the operands, or each operand and then the list of "
            f"its subscripts, but got {type(sublist).__name__} in place of such a list"
        )
    return "".join(map(_letter, sublist))


def split_arguments(arguments: Sequence[Any]) -> tuple[str, Sequence[Any]]:
    """The subscripts as a string, and the operands, from either form of the call."""
    if len(arguments) < 2:
        raise ValueError("einsum needs subscripts and at least one operand")
    first = arguments[0]
    if isinstance(first, str):
        return first, arguments[1:]
    if isinstance(first, bytes):
        return first.decode("ascii"), arguments[1:]
    subscripts = ",".join(map(_spelled, arguments[1::2]))
    if len(arguments) % 2:
        subscripts += f"->{_spelled(arguments[-1])}"
    return subscripts, arguments[:-1:2]


def _checked(term: str, owner: str) -> str:
    """`term` without its spaces. It may hold letters and one ellipsis."""
    for character in term.replace(_ELLIPSIS, "", 1):
        if character not in _LETTERS and character != " ":
            raise ValueError(
                f"the subscripts {term!r} of {owner} hold {character!r}, but may hold only letters "
                "and one '...'"
            )
    return term.replace(" ", "")


def _unnamed_axes(term: str, shape: Shape, position: int) -> int:
    named = len(term.replace(_ELLIPSIS, ""))
    if named > len(shape) or (named < len(shape) and _ELLIPSIS not in term):
        advice = ": add '...' for the other axes" if named < len(shape) else ""
        raise ValueError(
            f"operand {position} has shape {shape}, but its subscripts {term!r} name {named} "
            f"axes{advice}"
        )
    return len(shape) - named


def _extents(terms: Sequence[str], shapes: Sequence[Shape], unnamed: str) -> dict[str, int]:
    extents: dict[str, int] = {}
    for position, (term, shape) in enumerate(zip(terms, shapes, strict=True)):
        own: dict[str, int] = {}
        for label, extent in zip(term, shape, strict=True):
            if own.setdefault(label, extent) != extent:
                raise ValueError(
                    f"operand {position} repeats the subscript {label!r} on axes of different "
                    f"extents, {own[label]} and {extent}"
                )
            if extents.get(label, 1) == 1:
                extents[label] = extent
            elif extent not in (1, extents[label]):
                axis = "an axis of '...'" if label in unnamed else f"the subscript {label!r}"
                raise ValueError(
                    f"operands could not be broadcast together: {axis} has extent {extent} in "
                    f"operand {position} and {extents[label]} before it; the shapes are {shapes}"
                )
    return extents


def _output(given: str, counts: Mapping[str, int], unnamed: str, may_sum_unnamed: bool) -> str:
    given = _checked(given, "the output")
    for label in given.replace(_ELLIPSIS, ""):
        if label not in counts:
            raise ValueError(f"the output has the subscript {label!r}, which no operand has")
        if given.count(label) > 1:
            raise ValueError(f"the output {given!r} has the subscript {label!r} more than once")
    if unnamed and _ELLIPSIS not in given and not may_sum_unnamed:
        raise ValueError(
            f"'...' stands for {len(unnamed)} axes of the operands, so the output {given!r} needs "
            "one too"
        )
    return given.replace(_ELLIPSIS, unnamed)


def read_network(subscripts: str, shapes: Sequence[Shape], may_sum_unnamed: bool) -> Network:
    """`may_sum_unnamed` lets the output leave out the ellipsis, as NumPy does when it optimises."""
    inputs, arrow, given = subscripts.partition("->")
    terms = [_checked(term, f"operand {i}") for i, term in enumerate(inputs.split(","))]
    if len(terms) != len(shapes):
        raise ValueError(
            f"the subscripts {subscripts!r} are for {len(terms)} operands, but got {len(shapes)}"
        )
    counts = Counter("".join(terms).replace(_ELLIPSIS, ""))
    ranks = list(map(_unnamed_axes, terms, shapes, itertools.count()))
    candidates = itertools.chain(_LETTERS, map(chr, itertools.count(0x100)))
    unnamed = "".join(itertools.islice((c for c in candidates if c not in counts), max(ranks)))
    terms = [
        term.replace(_ELLIPSIS, unnamed[len(unnamed) - rank :])
        for term, rank in zip(terms, ranks, strict=True)
    ]
    if arrow:
        output = _output(given, counts, unnamed, may_sum_unnamed)
    else:
        output = unnamed + "".join(sorted(label for label in counts if counts[label] == 1))
    return Network(tuple(terms), output, _extents(terms, shapes, unnamed))
