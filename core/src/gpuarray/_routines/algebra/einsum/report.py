"""`einsum_path`: the order of contraction, with an account of its cost."""

from __future__ import annotations

from typing import Any

from gpuarray._routines.algebra.einsum.search import (
    Path,
    find_path,
    kept_labels,
    operations,
    read_strategy,
    take_group,
)
from gpuarray._routines.algebra.einsum.subscripts import (
    Network,
    read_network,
    split_arguments,
    volume,
)
from gpuarray._routines.operands import host_or_device

__all__ = ["einsum_path"]


def _describe(network: Network, path: Path) -> str:
    terms, output, extents = list(network.terms), network.output, network.extents
    rows, total, largest = [], 0, 0
    for number, group in enumerate(path, 1):
        taken = take_group(terms, group)
        kept = output if number == len(path) else kept_labels(taken, terms, output)
        terms.append(kept)
        cost, size = operations(taken, kept, extents), volume(kept, extents)
        total, largest = total + cost, max(largest, size)
        loops = len(set("".join(taken)))
        rows.append(f"{number:4}  {loops:5}  {cost:10.3e}  {size:10.3e}  {','.join(taken)}->{kept}")
    at_once = operations(network.terms, output, extents)
    return "\n".join(
        [
            f"Contraction:              {','.join(network.terms)}->{output}",
            f"Operations in one loop:   {at_once:.3e}",
            f"Operations on this path:  {total:.3e}",
            f"Largest product:          {largest:.3e} elements",
            "",
            "step  loops  operations    elements  contraction",
            *rows,
        ]
    )


def einsum_path(*operands: Any, optimize: Any = "greedy") -> tuple[list[Any], str]:
    """An order of contraction to pass to `einsum` as `optimize`, and a table of its costs.

    Only the operands' shapes are used. The path may differ from NumPy's, and either library takes
    the other's.
    """
    subscripts, values = split_arguments(operands)
    strategy = read_strategy(optimize)
    network = read_network(subscripts, [host_or_device(value).shape for value in values], True)
    path = find_path(network, strategy)
    return ["einsum_path", *path], _describe(network, path)
