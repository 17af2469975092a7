"""Finds, on the host, where a square matrix's entries go in a ring of dense blocks.

In a ring, block `i` of the equations holds only blocks `i` and `i + 1` of the unknowns, and the
last wraps around to the first. A band matrix is one, if a block is as wide as the band. So the
matrix is ordered by Cuthill and McKee's method to make its band narrow.

A few long rows and columns, as in an arrow, would spoil any band. Such a *border* is stretched, as
Grcar calls it. Each block gets its own copy of a border's unknown, with an equation that ties it to
the next copy. A border's equation becomes a running sum, with one more unknown in each block.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

if TYPE_CHECKING:
    from collections.abc import Iterable

    from numpy.typing import NDArray

    _Indices = NDArray[numpy.int64]

__all__ = ["Layout", "lay_out"]

_LARGEST_DENSE = 128
_FEWEST_BLOCKS = 4  # with fewer, a ring takes more memory than the dense matrix
_NARROW = 16  # a band that is not worth ordering
_WIDE_FRONT = 48  # the vertices from which a step of NumPy's beats a loop


class Layout(NamedTuple):
    """Places in an array of shape `(blocks, size, 2 * size)`, or `(1, size, size)` if dense."""

    blocks: int
    size: int
    entries: _Indices
    """The flat place of each entry of the matrix."""
    ones: _Indices
    minus_ones: _Indices
    """With `ones`, the entries of the equations that were added."""
    equations: _Indices
    unknowns: _Indices
    """With `equations`, where each of the matrix's is among those of the ring."""


def _edges(rows: _Indices, columns: _Indices, n: int) -> tuple[_Indices, _Indices]:
    """Those of the matrix and of its transpose, sorted and without repeats."""
    keys = numpy.concatenate([rows * n + columns, columns * n + rows])
    keys.sort()
    tails, heads = numpy.divmod(keys[numpy.diff(keys, prepend=-1) != 0], n)
    return tails, heads


def _breadth_first(
    starts: _Indices, neighbours: _Indices, seeds: Iterable[int]
) -> tuple[_Indices, list[int]]:
    """The vertices in the order of the search, and the last of each component."""
    order, seen = numpy.empty(len(starts) - 1, "i8"), numpy.zeros(len(starts) - 1, bool)
    queue, visited, first, adjacent = order.data, seen.data, starts.data, neighbours.data
    head, tail, lasts = 0, 0, []
    for seed in seeds:
        if visited[seed]:
            continue
        queue[tail], visited[seed] = seed, True
        tail += 1
        while head < tail:
            if tail - head < _WIDE_FRONT:
                for vertex in adjacent[first[queue[head]] : first[queue[head] + 1]]:
                    if not visited[vertex]:
                        queue[tail], visited[vertex] = vertex, True
                        tail += 1
                head += 1
                continue
            ends = starts[order[head:tail] + 1]
            lengths = ends - starts[order[head:tail]]
            shifts = numpy.repeat(ends - lengths.cumsum(), lengths)
            met = neighbours[shifts + numpy.arange(len(shifts))]
            met = met[~seen[met]]
            met = met[numpy.sort(numpy.unique(met, return_index=True)[1])]
            order[tail : tail + len(met)], seen[met] = met, True
            head, tail = tail, tail + len(met)
        lasts.append(queue[tail - 1])
    return order[:tail], lasts


def _narrowing_order(sources: _Indices, targets: _Indices, vertices: _Indices, n: int) -> _Indices:
    """A search from where a first search ended, which is near an end of the graph."""
    starts = numpy.concatenate([[0], numpy.bincount(sources, minlength=n).cumsum()])
    _, lasts = _breadth_first(starts, targets, vertices.data)
    return _breadth_first(starts, targets, lasts)[0]


def _ranks(order: _Indices, n: int) -> _Indices:
    ranks = numpy.zeros(n, "i8")
    ranks[order] = numpy.arange(len(order))
    return ranks


def _band(ranks: _Indices, rows: _Indices, columns: _Indices) -> tuple[int, int]:
    """How many diagonals there are beside the main one, and how many of them are below it."""
    offsets = ranks[rows] - ranks[columns]
    below = int(offsets.max(initial=0))
    return below - int(offsets.min(initial=0)), below


def _order(rows: _Indices, columns: _Indices, n: int, reorder: bool) -> tuple[_Indices, _Indices]:
    """The vertices of the band in their order, and those of the border."""
    natural = numpy.arange(n)
    width, _ = _band(natural, rows, columns)
    if width <= _NARROW:
        return natural, natural[:0]
    sources, targets = _edges(rows, columns, n)
    degrees = numpy.bincount(sources, minlength=n)
    by_degree = numpy.argsort(-degrees, kind="stable")
    # The band is at least as wide as its largest degree, and a vertex of the border widens it by 2.
    border = by_degree[: int((degrees[by_degree] + 2 * natural).argmin())]
    in_band = numpy.ones(n, bool)
    in_band[border] = False
    orders, inner = [natural[in_band]], in_band[rows] & in_band[columns]
    widths = [_band(_ranks(orders[0], n), rows[inner], columns[inner])[0]]
    if reorder and widths[0] > _NARROW:
        kept = in_band[sources] & in_band[targets]
        orders.append(_narrowing_order(sources[kept], targets[kept], orders[0], n))
        widths.append(_band(_ranks(orders[1], n), rows[inner], columns[inner])[0])
    if width <= min(widths) + 2 * len(border):
        return natural, natural[:0]
    return orders[widths.index(min(widths))], border


def _dense(rows: _Indices, columns: _Indices, n: int) -> Layout:
    natural = numpy.arange(n)
    return Layout(1, n, rows * n + columns, natural[:0], natural[:0], natural, natural)


def lay_out(rows: _Indices, columns: _Indices, n: int, reorder: bool) -> Layout:
    """The layout of a matrix of order `n` with entries at these places."""
    if n <= _LARGEST_DENSE:
        return _dense(rows, columns, n)
    order, border = _order(rows, columns, n, reorder)
    ranks, in_band, extra = _ranks(order, n), numpy.ones(n, bool), len(border)
    in_band[border] = False
    inner = in_band[rows] & in_band[columns]
    width, below = _band(ranks, rows[inner], columns[inner])
    width = max(width, 2 * extra, 2)
    blocks, size = -(-len(order) // width), width + 2 * extra
    if n < _FEWEST_BLOCKS * size:
        return _dense(rows, columns, n)

    # A block's equations are the band's, the border's sums and the ties. Its unknowns are the
    # band's, the border's copies and the running sums. The band's unknowns are shifted by `below`.
    def place(block: Any, row: Any, column: Any) -> _Indices:
        flat: _Indices = numpy.ravel((block * size + row) * 2 * size + column)
        return flat

    (row_block, row), (column_block, column) = (divmod(ranks + by, width) for by in (0, below))
    row[border] = column[border] = width + numpy.arange(extra)
    row_block[border] = column_block[border] = 0
    block = numpy.where(in_band[rows], row_block[rows], column_block[columns] % blocks)
    is_next = inner & (column_block[columns] > block)
    entries = place(block, row[rows], column[columns] + size * is_next)

    padding_block, padding = divmod(numpy.arange(len(order), blocks * width), width)
    each, first, second = numpy.arange(blocks)[:, None], row[border], row[border] + extra
    ones = [
        place(padding_block, padding, padding + below + (padding + below >= width) * 2 * extra),
        place(each, first, second),
        place(each[:-1], second, first),
        place(each[-1], second, second),  # in place of the last tie, this fixes where a sum starts
    ]
    minus_ones = [place(each, first, size + second), place(each[:-1], second, size + first)]
    return Layout(
        *(blocks, size, entries, numpy.concatenate(ones), numpy.concatenate(minus_ones)),
        *(row_block * size + row, column_block % blocks * size + column),
    )
