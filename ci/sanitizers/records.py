"""What tests/support/sanitized.py recorded of a run, and an order of tests that follows from it."""

from __future__ import annotations

import heapq
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

__all__ = ["Record", "family_of", "in_order", "kernels_of", "read"]

# Under memcheck an H100 takes about 3,400 launches a second, which some 16 processes share.
_SECONDS_A_LAUNCH = 5e-3
_VARIANT = re.compile(
    r"_([a-zA-Z]+_as_[a-zA-Z]+|(u?int|b?float|complex|bf|[a-z])?\d+|[0-9a-f]{12}|true|false|bool)"
    r"(?=_|$)"
)


class Record(NamedTuple):
    """Of one test."""

    test: str
    outcome: str
    """`passed`, `failed`, `skipped` or `unfinished`."""
    seconds: float = 0
    """Of the processor, without the compiler's."""
    wall_seconds: float = 0
    launches: Mapping[str, int] = {}


def read(folder: Path) -> dict[str, Record]:
    """The last record of each test. A line that was cut short is passed over."""
    lines = (line for path in folder.glob("tests.*") for line in path.read_text().split("\n")[:-1])
    return {record.test: record for record in (Record(**json.loads(line)) for line in lines)}


def kernels_of(records: Mapping[str, Record]) -> set[str]:
    """The names of the kernels that were launched."""
    return {name for record in records.values() for name in record.launches}


def family_of(kernel: str) -> str:
    """A kernel's name without its types and sizes."""
    return _VARIANT.sub("", kernel)


def in_order(tests: Sequence[str], survey: Mapping[str, Record]) -> list[str]:
    """`tests`, arranged so that a run that is cut off has seen as many kernels as it could.

    First come cheap tests that launch each family of kernels in `survey`, and then each kernel.
    The rest take turns: one case of a function from each file, and so on.
    """
    known = [survey[test] for test in tests if test in survey]
    first = [*_covering(known, family_of), *_covering(known, str)]
    return list(dict.fromkeys([*first, *_in_turns(tests)]))


def _covering(records: Sequence[Record], key: Callable[[str], str]) -> Iterator[str]:
    """Greedily, by the cost of each new key. That only rises, so a stale one is a lower bound."""
    keys = [set(map(key, record.launches)) for record in records]
    costs = [0.05 + r.seconds + _SECONDS_A_LAUNCH * sum(r.launches.values()) for r in records]
    heap = [(costs[n] / len(keys[n]), n) for n in range(len(records)) if keys[n]]
    heapq.heapify(heap)
    seen: set[str] = set()
    while heap:
        price, n = heapq.heappop(heap)
        if new := keys[n] - seen:
            if costs[n] / len(new) > price:
                heapq.heappush(heap, (costs[n] / len(new), n))
            else:
                seen |= new
                yield records[n].test


def _in_turns(tests: Sequence[str]) -> list[str]:
    cases: Counter[str] = Counter()
    functions: Counter[tuple[str, int]] = Counter()
    turns = {}
    for test in tests:
        file, function = test.partition("::")[0], test.partition("[")[0]
        cases[function] += 1
        functions[file, cases[function]] += 1
        turns[test] = cases[function], functions[file, cases[function]]
    return sorted(tests, key=turns.__getitem__)
