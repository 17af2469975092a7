"""Generates the comparisons that select one rank in every window of a patch of results.

The elements that all the windows share are sorted once. The patch is then halved, down to single
results, and each half merges in what its own windows share besides. After each merge, the elements
that are too low or too high to have the rank are dropped. Comparisons that repeat are made once,
and those that no result needs are left out.
"""

from __future__ import annotations

import functools
import itertools

__all__ = ["Cell", "network"]

Cell = tuple[int, ...]
_Run = tuple[int, ...]
"""Nodes whose values ascend."""


def _halves(cells: frozenset[Cell], axis: int) -> tuple[frozenset[Cell], frozenset[Cell]]:
    places = sorted({cell[axis] for cell in cells})
    lower = frozenset(cell for cell in cells if cell[axis] < places[len(places) // 2])
    return lower, cells - lower


def _extents(cells: frozenset[Cell]) -> list[int]:
    return [len(set(places)) for places in zip(*cells, strict=True)]


class _Builder:
    def __init__(self, footprint: frozenset[Cell]) -> None:
        self.footprint = footprint
        self.nodes: dict[tuple[str, tuple[int, ...]], int] = {}
        self.results: dict[Cell, int] = {}
        self.runs: dict[frozenset[Cell], _Run] = {frozenset(): ()}

    def node(self, function: str, arguments: tuple[int, ...]) -> int:
        return self.nodes.setdefault((function, arguments), len(self.nodes))

    def exchange(self, a: int, b: int) -> _Run:
        pair = min(a, b), max(a, b)
        return self.node("smaller", pair), self.node("greater", pair)

    def merge(self, a: _Run, b: _Run) -> _Run:
        """Batcher's odd-even merge, for runs of any lengths."""
        if not a or not b:
            return a + b
        if len(a) == len(b) == 1:
            return self.exchange(a[0], b[0])
        even, odd = self.merge(a[::2], b[::2]), self.merge(a[1::2], b[1::2])
        pairs = min(len(odd), len(even) - 1)
        middle = (node for n in range(pairs) for node in self.exchange(odd[n], even[n + 1]))
        return (even[0], *middle, *odd[pairs:], *even[pairs + 1 :])

    def sort(self, cells: frozenset[Cell]) -> _Run:
        if cells not in self.runs:
            if len(cells) == 1:
                self.runs[cells] = (self.node("at", *cells),)
            else:
                axis = next(d for d, extent in enumerate(_extents(cells)) if extent > 1)
                self.runs[cells] = self.merge(*map(self.sort, _halves(cells, axis)))
        return self.runs[cells]

    def window(self, corner: Cell) -> frozenset[Cell]:
        return frozenset(tuple(map(sum, zip(corner, tap, strict=True))) for tap in self.footprint)

    def select(self, patch: frozenset[Cell], seen: frozenset[Cell], run: _Run, rank: int) -> None:
        """`run` is what remains of the cells `seen`, and `rank` counts from its start."""
        shared = frozenset.intersection(*map(self.window, patch))
        run = self.merge(run, self.sort(shared - seen))
        dropped = max(0, rank - (len(self.footprint) - len(shared)))
        run = run[dropped : rank + 1]
        if len(patch) == 1:
            self.results[min(patch)] = run[0]
            return
        extents = _extents(patch)
        for half in _halves(patch, extents.index(max(extents))):
            self.select(half, shared, run, rank - dropped)


@functools.lru_cache(maxsize=64)
def network(footprint: frozenset[Cell], rank: int, patch: Cell) -> str:
    """The C++ of `struct Network`, for `Selection` in `core/cuda/ndimage/window_patches.cuh`."""
    builder, corners = _Builder(footprint), list(itertools.product(*map(range, patch)))
    builder.select(frozenset(corners), frozenset(), (), rank)
    needed, lines = set(builder.results.values()), []
    for (function, arguments), node in reversed(builder.nodes.items()):
        if node not in needed:
            continue
        if function == "at":
            lines.append(f"const Key k{node} = at{arguments};")
        else:
            needed.update(arguments)
            lines.append(f"const Key k{node} = {function}(k{arguments[0]}, k{arguments[1]});")
    stores = [f"results[{n}] = k{builder.results[corner]};" for n, corner in enumerate(corners)]
    return "\n".join(
        [
            "namespace ndimage { struct Network { template <class At, class Key>",
            "static GA_INLINE void select(const At& at, Key* results) {",
            *reversed(lines),
            *stores,
            "}}; }\n",
        ]
    )
