"""Turns the contraction of two arrays into one `matmul`, on views of them where it can."""

from __future__ import annotations

import functools
import itertools
from typing import TYPE_CHECKING, NamedTuple

from gpuarray._routines.algebra.einsum.subscripts import Shape, volume

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from gpuarray._core.array import ndarray

__all__ = ["Lowering", "Regrouping", "lower", "regrouping"]

# Free axes that do not merge become a stack, and save a copy, if each matrix keeps as many rows as
# the other operand has columns, within these bounds. Thinner products run below full speed.
_FEWEST_ROWS, _ENOUGH_ROWS = 32, 256


class Regrouping(NamedTuple):
    """A transpose and then a reshape. None stands for one that would change nothing."""

    axes: Shape | None
    shape: Shape | None
    turned: bool = False
    """Whether the last two axes are swapped afterwards."""

    def of(self, a: ndarray) -> ndarray:
        axes, shape, turned = self
        if axes is not None:
            a = a.transpose(axes)
        if shape is not None:
            a = a.reshape(shape)
        return a.mT if turned else a


class Lowering(NamedTuple):
    """How to call `matmul`, and how to read its result."""

    swapped: bool
    left: Regrouping
    right: Regrouping
    target: Regrouping | None
    """Views `out` as the stack of products, if its strides allow that."""
    split: Shape | None
    axes: Shape | None


def _permutation(source: str, target: str) -> Shape | None:
    return None if source == target else tuple(map(source.index, target))


def regrouping(
    labels: str, groups: Iterable[str], extents: Mapping[str, int], turned: bool = False
) -> Regrouping:
    """Gives an array one axis for each group of labels, leaving out the labels that it lacks."""
    own = ["".join(label for label in group if label in labels) for group in groups]
    is_kept = all(len(group) == 1 for group in own)
    shape = None if is_kept else tuple(volume(group, extents) for group in own)
    return Regrouping(_permutation(labels, "".join(own)), shape, turned)


class _Layout:
    """The labelled axes of one array."""

    def __init__(self, labels: str, strides: Shape, extents: Mapping[str, int]) -> None:
        self.labels, self.extents = labels, extents
        self.strides = dict(zip(labels, strides, strict=True))
        self.size = volume(labels, extents)

    def slowest_first(self, labels: Iterable[str]) -> str:
        return "".join(sorted(labels, key=lambda label: -abs(self.strides[label])))

    @property
    def fastest(self) -> str:
        return self.slowest_first(self.labels)[-1]

    def merges(self, labels: str) -> bool:
        """Whether one stride steps through these axes, in this order."""
        moving = [label for label in labels if self.extents[label] != 1]
        return all(
            self.strides[outer] == self.strides[inner] * self.extents[inner]
            for outer, inner in itertools.pairwise(moving)
        )

    def as_matrices(self, stack: str, rows: str, columns: str) -> Regrouping:
        # A copy is quickest if the fastest axis stays so.
        turned = self.fastest in rows and not (self.merges(rows) and self.merges(columns))
        stack = "".join(itertools.dropwhile(lambda label: label not in self.labels, stack))
        groups = (*stack, columns, rows) if turned else (*stack, rows, columns)
        return regrouping(self.labels, groups, self.extents, turned)


def _memory_order(labels: str, layouts: Sequence[_Layout]) -> str:
    """Slowest first. A label moves inwards past those that every operand with both has outside."""
    order: list[str] = []
    for label in reversed(labels):
        place = 0
        for passed, other in enumerate(order, 1):
            pairs = [(each.strides.get(label), each.strides.get(other)) for each in layouts]
            votes = [abs(mine) < abs(theirs) for mine, theirs in pairs if mine and theirs]
            if not all(votes):
                break
            if votes:
                place = passed
        order.insert(place, label)
    return "".join(order)


def _matrix_axis(layout: _Layout, free: str, summed: str, across: int) -> str:
    """Those of an operand's `free` labels that make its matrices' other axis."""
    if not layout.merges(summed):
        return free
    run = whole = layout.slowest_first(free)
    while not layout.merges(run):
        run = run[1:]
    is_tall = volume(run, layout.extents) >= max(_FEWEST_ROWS, min(across, _ENOUGH_ROWS))
    return run if run == whole or (is_tall and layout.fastest in run + summed) else free


@functools.lru_cache(maxsize=1024)
def lower(
    terms: tuple[str, str, str],
    shapes: tuple[Shape, Shape],
    strides: tuple[Shape, Shape, Shape | None],
) -> Lowering:
    """`terms` and `strides` are those of the two operands and of the result, if that exists yet.

    Each label must be in two of the terms at least.
    """
    first, second, kept = terms
    extents = dict(zip(first + second, shapes[0] + shapes[1], strict=True))
    a, b = _Layout(first, strides[0], extents), _Layout(second, strides[1], extents)
    out = None if strides[2] is None else _Layout(kept, strides[2], extents)
    summed = "".join(sorted(set(first) - set(kept)))
    if out is None:
        order = "".join(c for c in _memory_order(kept + summed, (a, b)) if c in kept)
    else:
        order = out.slowest_first(kept)
    summed = min(
        (each.slowest_first(summed) for each in (a, b)),
        key=lambda labels: sum(each.size for each in (a, b) if not each.merges(labels)),
    )

    free = ["".join(label for label in order if label not in other.labels) for other in (b, a)]
    rows = _matrix_axis(a, free[0], summed, volume(free[1], extents))
    columns = _matrix_axis(b, free[1], summed, volume(free[0], extents))
    swapped = bool(rows and columns) and order.index(rows[-1]) > order.index(columns[-1])
    if swapped:
        a, b, rows, columns = b, a, columns, rows
    stack = "".join(label for label in order if label not in rows + columns)

    target = None
    if out is not None and out.merges(rows) and out.merges(columns):
        target = regrouping(kept, (*stack, rows, columns), extents)
    made = stack + rows + columns
    return Lowering(
        swapped,
        a.as_matrices(stack, rows, summed),
        b.as_matrices(stack, summed, columns),
        target,
        None if len(rows) == len(columns) == 1 else tuple(extents[label] for label in made),
        _permutation(made, kept),
    )
