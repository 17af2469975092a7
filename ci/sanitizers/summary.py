"""Says what a run found, and what it covered."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ci.sanitizers import records
from ci.sanitizers.run import findings

__all__ = ["summarise"]

_SHOWN_LINES, _SHOWN_NAMES = 200, 40


def summarise(folder: Path, survey: Path | None = None) -> bool:
    """Print a summary, write the whole of it to `coverage.txt`, and return whether all is well.

    `survey` holds the records of a whole run, which show the kernels that this one did not reach.
    """
    tests = records.read(folder)
    queue = folder / "queue.txt"
    selected = queue.read_text().splitlines() if queue.exists() else list(tests)
    outcomes = Counter(tests[test].outcome if test in tests else "not started" for test in selected)
    kernels = records.kernels_of(tests)
    families = set(map(records.family_of, kernels))
    launches = sum(sum(record.launches.values()) for record in tests.values())
    counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    print(f"\n{folder.name}: {counts or 'no tests'}")
    print(f"  {launches} launches of {len(kernels)} kernels in {len(families)} families")
    for record in sorted(tests.values(), key=lambda record: -record.wall_seconds)[:3]:
        print(f"  {record.wall_seconds:.1f} s: {record.test}")

    lists = {
        outcome: [test for test, record in tests.items() if record.outcome == outcome]
        for outcome in ("failed", "unfinished")
    }
    finished = Counter(_file(test) for test in tests if tests[test].outcome != "unfinished")
    files = Counter(map(_file, selected))
    lists["files not reached"] = [file for file in files if not finished[file]]
    if survey:
        whole = records.read(survey)
        wanted = records.kernels_of({test: whole[test] for test in selected if test in whole})
        lists["families not reached"] = [*set(map(records.family_of, wanted)) - families]
        lists["kernels not reached"] = [*wanted - kernels]
    for title, names in lists.items():
        if names:
            print(f"  {title} ({len(names)}): {_some(sorted(names), _SHOWN_NAMES, ' ')}")
    lists["kernels launched"] = [*kernels]
    lists["tests finished"] = [f"{file} {finished[file]} of {files[file]}" for file in files]
    with (folder / "coverage.txt").open("w") as coverage:
        for title, names in lists.items():
            print(f"# {title}", *sorted(names), "", sep="\n", file=coverage)

    found = findings(folder)
    for report in found:
        print(_some(report.splitlines(), _SHOWN_LINES, "\n"))
    print(f"  processes with reports: {len(found)}. All of this is in {folder}", flush=True)
    return not found and not lists["failed"]


def _file(test: str) -> str:
    return test.partition("::")[0]


def _some(items: Iterable[str], most: int, separator: str) -> str:
    every = list(items)
    return separator.join(every[:most] + ["..."] * (len(every) > most))
