"""Finds the order in which to contract the operands of an Einstein sum.

A path is a list of groups. Each names operands by their places in the current list; they leave the
list, and their product joins its end.
"""

from __future__ import annotations

import itertools
import math
import numbers
import operator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from gpuarray._routines.algebra.einsum.subscripts import Network, volume

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

__all__ = [
    "Path",
    "Strategy",
    "find_path",
    "kept_labels",
    "operations",
    "pairwise_path",
    "read_strategy",
    "take_group",
]

Path = tuple[tuple[int, ...], ...]
_Item = TypeVar("_Item")

_MOST_SEARCHED_UNASKED = 4  # up to here the full search takes no longer than the greedy one


class Strategy(NamedTuple):
    """The `optimize` argument."""

    search: str | Path | None
    """The name of a search, a path, or None for a single group."""
    limit: int | None = None
    """The most elements in an intermediate result."""


_UNOPTIMISED, _GREEDY = Strategy(None), Strategy("greedy")


def read_strategy(optimize: Any) -> Strategy:
    """Check `optimize`, and make it hashable."""
    if optimize is False or optimize is None:
        return _UNOPTIMISED
    if optimize is True:
        return _GREEDY
    if isinstance(optimize, str):
        return Strategy(_search_name(optimize))
    if isinstance(optimize, (list, tuple)) and optimize and isinstance(optimize[0], str):
        name, *rest = optimize
        if name == "einsum_path":
            return Strategy(tuple(tuple(map(operator.index, group)) for group in rest))
        if len(rest) == 1 and isinstance(rest[0], numbers.Real):
            return Strategy(_search_name(name), int(min(float(rest[0]), 2.0**63)))
    raise TypeError(
        "optimize must be a bool, 'greedy', 'optimal', one of those two with a limit in elements, "
        f"or a path from einsum_path, but got {optimize!r}"
    )


def _search_name(name: str) -> str:
    if name not in _SEARCHES:
        raise KeyError(f"the search must be one of {tuple(_SEARCHES)}, but got {name!r}")
    return name


def take_group(items: list[_Item], group: Sequence[int]) -> list[_Item]:
    """Remove the items at these places, and return them."""
    taken = [items[place] for place in group]
    for place in sorted(group, reverse=True):
        del items[place]
    return taken


def kept_labels(taken: Iterable[str], others: Iterable[str], output: str) -> str:
    """The labels of a group's product: those that another operand or the output still needs."""
    needed = output + "".join(others)
    return "".join(label for label in dict.fromkeys("".join(taken)) if label in needed)


def operations(taken: Sequence[str], kept: str, extents: Mapping[str, int]) -> int:
    """The multiplications and additions of one loop over all the labels of a group."""
    labels = set("".join(taken))
    return volume(labels, extents) * (max(len(taken) - 1, 1) + (len(labels) > len(kept)))


def _greedy(network: Network, limit: float) -> Path:
    """At each step, the pair that frees the most memory, and among those the cheapest."""
    terms = ["".join(dict.fromkeys(term)) for term in network.terms]
    extents, path = network.extents, list[tuple[int, ...]]()
    while len(terms) > 2:
        uses = network.output + "".join(terms)
        counts = {label: uses.count(label) for label in extents}
        sizes = [volume(term, extents) for term in terms]
        choices = []
        for (i, a), (j, b) in itertools.combinations(enumerate(terms), 2):
            kept = "".join(c for c in dict.fromkeys(a + b) if counts[c] > (c in a) + (c in b))
            size = volume(kept, extents)
            if size <= limit:
                is_outer, growth = set(a).isdisjoint(b), size - sizes[i] - sizes[j]
                choices.append((is_outer, growth, operations((a, b), kept, extents), (i, j), kept))
        if not choices:
            break
        *_, pair, kept = min(choices)
        take_group(terms, pair)
        terms.append(kept)
        path.append(pair)
    return (*path, tuple(range(len(terms))))


def _optimal(network: Network, limit: float) -> Path:
    """The pairs with the fewest operations, from the best way to make each subset's product."""
    terms, output, extents = network
    everything = (1 << len(terms)) - 1
    # By subset, as a bit mask: the operations, the product's labels, and one of its two parts.
    best = {1 << i: (0, term, 0) for i, term in enumerate(terms)}
    for subset in range(3, everything + 1):
        if subset in best:
            continue
        inside = [term for i, term in enumerate(terms) if subset >> i & 1]
        outside = [term for i, term in enumerate(terms) if not subset >> i & 1]
        kept = kept_labels(inside, outside, output)
        if subset != everything and volume(kept, extents) > limit:
            continue
        part = others = subset & (subset - 1)  # without the lowest, so that each split comes once
        while part:
            if part in best and subset ^ part in best:
                (first, a, _), (second, b, _) = best[part], best[subset ^ part]
                cost = first + second + operations((a, b), kept, extents)
                if subset not in best or cost < best[subset][0]:
                    best[subset] = cost, kept, part
            part = (part - 1) & others
    if everything not in best:
        return _greedy(network, limit)

    current, path = [1 << i for i in range(len(terms))], list[tuple[int, ...]]()

    def contract(subset: int) -> None:
        if part := best[subset][2]:
            contract(subset ^ part)
            contract(part)
            path.append(tuple(sorted(map(current.index, (part, subset ^ part)))))
            take_group(current, path[-1])
            current.append(subset)

    contract(everything)
    return tuple(path)


_SEARCHES = {"greedy": _greedy, "optimal": _optimal}


def _check_path(path: Path, count: int) -> None:
    for group in path:
        if not group or len(set(group)) < len(group):
            raise ValueError(f"a step of a path must name different operands, but got {group}")
        if min(group) < 0 or max(group) >= count:
            raise IndexError(f"the step {group} of the path is out of range for {count} operands")
        count -= len(group) - 1
    if count != 1:
        raise RuntimeError(f"the path {list(path)} leaves {count} operands, but must leave one")


def find_path(network: Network, strategy: Strategy) -> Path:
    """What no pair can contract within the limit is left to one last, larger group."""
    search, count = strategy.search, len(network.terms)
    if isinstance(search, tuple):
        _check_path(search, count)
        return search or ((0,),)
    if search is None or count <= 2:
        return (tuple(range(count)),)
    limit = network.largest_array if strategy.limit is None else strategy.limit
    return _SEARCHES[search](network, limit)


def pairwise_path(network: Network) -> Path:
    """A path of pairs alone, for two operands or more."""
    search = _optimal if len(network.terms) <= _MOST_SEARCHED_UNASKED else _greedy
    return search(network, math.inf)
