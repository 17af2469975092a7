"""Plans an Einstein sum as a list of steps, once for each set of subscripts and shapes."""

from __future__ import annotations

import functools
from typing import NamedTuple

from gpuarray._routines.algebra.einsum.search import (
    Strategy,
    find_path,
    kept_labels,
    pairwise_path,
    take_group,
)
from gpuarray._routines.algebra.einsum.steps import Step, Sum, pair_step
from gpuarray._routines.algebra.einsum.subscripts import Network, Shape, read_network, volume

__all__ = ["Plan", "plan_for"]

# An intermediate result with more elements than the limit is made in slices. The first applies if
# the caller sets none. Below the second, the time would all go into launches.
_DEFAULT_LIMIT, _LOWEST_LIMIT = 1 << 27, 1 << 20


class Plan(NamedTuple):
    """The steps see no axis of extent 1, and no label twice in one array."""

    given: Network
    reduced: Network
    """As the steps see it."""
    shape: Shape
    reviewed: tuple[int, ...]
    """The operands whose labels differ between the two networks."""
    steps: tuple[tuple[Step, tuple[int, ...]], ...]
    """Each with the group that it takes, as in a path."""
    cuts: dict[str, int]
    """The labels to go through in slices, and the length of those."""
    is_view: bool
    is_zero: bool
    """Whether there is nothing to multiply."""


class _Value:
    """An operand, or the result of a step."""

    def __init__(self, labels: str) -> None:
        self.labels = labels


class _Schedule:
    """Collects steps, and follows the list of arrays that they work on."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.values = [_Value(term) for term in network.terms]
        self.steps: list[tuple[Step, tuple[int, ...]]] = []
        self.made: list[str] = []

    def _kept(self, taken: list[_Value]) -> str:
        others = [value.labels for value in self.values if value not in taken]
        output = self.network.output
        return kept_labels([value.labels for value in taken], others, output) if others else output

    def _add(self, step: Step, taken: list[_Value], kept: str) -> _Value:
        group = tuple(map(self.values.index, taken))
        take_group(self.values, group)
        self.values.append(_Value(kept))
        self.steps.append((step, group))
        self.made.append(kept)
        return self.values[-1]

    def _summed(self, value: _Value) -> _Value:
        """`value` without the labels that nothing else needs."""
        kept = self._kept([value])
        if len(kept) == len(value.labels) and (len(self.values) > 1 or self.steps):
            return value
        return self._add(Sum(value.labels, kept), [value], kept)

    def contract(self, group: list[_Value]) -> _Value:
        group = [self._summed(value) for value in group]
        if len(group) > 1:
            terms = tuple(value.labels for value in group)
            for places in pairwise_path(Network(terms, self._kept(group), self.network.extents)):
                a, b = pair = take_group(group, places)
                kept = self._kept(pair)
                group.append(self._add(pair_step(a.labels, b.labels, kept), pair, kept))
        return group[0]


def _cuts(network: Network, intermediates: list[str], limit: int) -> dict[str, int]:
    extents, cuts = dict(network.extents), {}
    while intermediates:
        largest = max(intermediates, key=lambda labels: volume(labels, extents))
        size = volume(largest, extents)
        if size <= limit:
            break
        label = max(largest, key=lambda each: (extents[each], each in network.output))
        cuts[label] = extents[label] = max(1, extents[label] * limit // size)
    return cuts


def _reduced(network: Network, shapes: tuple[Shape, ...]) -> Network:
    def moving(term: str, shape: Shape) -> str:
        return "".join(
            c for c, extent in dict(zip(term, shape, strict=True)).items() if extent != 1
        )

    terms = tuple(map(moving, network.terms, shapes))
    return Network(terms, moving(network.output, network.shape), network.extents)


@functools.lru_cache(maxsize=512)
def plan_for(subscripts: str, shapes: tuple[Shape, ...], strategy: Strategy) -> Plan:
    """Raises if the subscripts, the shapes or the path do not fit together."""
    given = read_network(subscripts, shapes, strategy.search is not None)
    reduced = _reduced(given, shapes)
    schedule = _Schedule(reduced)
    pending = list(schedule.values)
    for group in find_path(given, strategy):
        pending.append(schedule.contract(take_group(pending, group)))

    if strategy.limit is None:
        limit = max(_DEFAULT_LIMIT, reduced.largest_array)
    else:
        limit = max(_LOWEST_LIMIT, strategy.limit, volume(given.output, given.extents))
    return Plan(
        given,
        reduced,
        given.shape,
        tuple(i for i, term in enumerate(given.terms) if term != reduced.terms[i]),
        tuple(schedule.steps),
        _cuts(reduced, schedule.made[:-1], limit),
        len(shapes) == 1 and len(given.output) == len(given.extents),
        0 in given.extents.values(),
    )
