"""The report for people to read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gpuarray._doctor.findings import Findings
from gpuarray._doctor.records import Report
from gpuarray._machine.decision import Decision
from gpuarray._machine.facts import FAMILIES, dotted
from gpuarray._machine.problems import Problem
from gpuarray._machine.wording import describe_driver, describe_library

__all__ = ["full", "short"]

_Row = tuple[str, str]
_NAMED_ROUTINES = 6
_DRIVERS = {"cuda": "NVIDIA driver", "rocm": "HIP runtime"}


def full(report: Report, findings: Findings, recorded: Decision | None) -> str:
    """The doctor's output. `recorded` is the decision in a report that is being replayed."""
    variables = {**report.facts.environment, **report.settings}
    found = [*_hardware(report), *((describe_library(x), x.path) for x in report.facts.libraries)]
    found += [("kernel cache", report.cache_dir)] if report.cache_dir else []
    found += [("setting", f"{name}={value}") for name, value in variables.items()]
    choices = [("now", str(findings.decision))]
    if report.install_time_choice:
        choices.append(("when installed", report.install_time_choice))
    if recorded:
        same = (recorded.variant, recorded.extra) == (
            findings.decision.variant,
            findings.decision.extra,
        )
        choices.append(("in the report", "the same" if same else f"DIFFERENT: {recorded}"))
    steps = [(s.name, s.outcome + (s.detail and f": {s.detail}")) for s in report.trial.steps]
    sections = {
        "Found": found,
        "Wheels": list(_wheels(report, findings)),
        "The choice of gpuarray-wheel": choices,
        "Loaded": list(_loaded(report)),
        "Self-test": steps,
    }
    lines = [_title(report)]
    for heading, rows in sections.items():
        lines += ["", heading, *_table(rows, "  ")] if rows else []
    return _join([*lines, *_verdict(findings)])


def short(report: Report, findings: Findings) -> str:
    """The output of `show_config`."""
    rows = [("back end", f"{findings.backend or 'none'}: {findings.reason}"), *_hardware(report)]
    loaded = [*report.trial.libraries, *report.trial.providers]
    rows += [(library.name, library.path) for library in loaded if not library.error]
    rows += [
        ("wheel", f"gpuarray-{name} {version}") for name, version in report.facts.wheels.items()
    ]
    rows += [("problem", str(problem)) for problem in findings.problems]
    rows += [("note", str(note)) for note in findings.notes]
    return _join([_title(report), *_table(rows, "")])


def _title(report: Report) -> str:
    host = report.facts.host
    traits = filter(None, [host.distribution, host.kind, "container" * host.container])
    machine = ", ".join([host.platform, *traits])
    return f"gpuarray {report.version}, Python {report.python} ({report.executable}), {machine}"


def _hardware(report: Report) -> Iterator[_Row]:
    for family in FAMILIES:
        driver = report.facts.driver(family)
        if driver.state == "working":
            version = dotted(driver.version[:2])
            words = [driver.release, f"CUDA {version}"] if family == "cuda" else [version]
            yield _DRIVERS[family], ", ".join(filter(None, words))
            yield from ((f"GPU {index}", str(gpu)) for index, gpu in enumerate(driver.gpus))
        elif family == "cuda" or driver.state != "absent" or driver.detail or driver.unreached:
            yield _DRIVERS[family], describe_driver(report.facts, family)


def _wheels(report: Report, findings: Findings) -> Iterator[_Row]:
    in_use = {"cpu": "gpuarray-core's CPU back end", "": "none"}.get(findings.backend)
    yield "in use", f"{in_use or f'gpuarray-{findings.backend}'}: {findings.reason}"
    for name, reason in findings.passed_over.items():
        state = "installed" if name in report.facts.wheels else "not installed"
        yield f"gpuarray-{name}", f"{state}; passed over: {reason}"


def _loaded(report: Report) -> Iterator[_Row]:
    for family in FAMILIES:
        if path := report.facts.driver(family).path:
            yield _DRIVERS[family], path
    for library in report.trial.libraries:
        yield library.name, library.path + (library.error and f" FAILED: {library.error}")
    for library in report.trial.providers:
        named, others = library.lacks[:_NAMED_ROUTINES], len(library.lacks[_NAMED_ROUTINES:])
        lacks = ", ".join(named) + f" and {others} more" * bool(others)
        yield library.name, library.path + (lacks and f", which lacks {lacks}")


def _verdict(findings: Findings) -> Iterator[str]:
    for heading, problems in (("Notes", findings.notes), ("Problems", findings.problems)):
        if problems:
            yield from ["", heading, *(line for problem in problems for line in _problem(problem))]
    if findings.healthy:
        yield from ["", "No problems found."]


def _problem(problem: Problem) -> Iterator[str]:
    yield f"  - {problem._replace(command='')}"
    if problem.command:
        yield f"      {problem.command}"


def _table(rows: Sequence[_Row], indent: str) -> list[str]:
    width = max(len(label) for label, _ in rows)
    return [f"{indent}{label:{width}}  {value}" for label, value in rows]


def _join(lines: Sequence[str]) -> str:
    """A report may come from a stranger, so its control characters must not reach the terminal."""
    shown = ("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines)
    return "\n".join(shown)
