"""Choose the wheel for this machine, and say why."""

from __future__ import annotations

import contextlib
import os
import sys

from gpuarray._machine import probe
from gpuarray._machine.decision import Decision, decide, extra_for
from gpuarray._machine.libraries import find_hiprtc
from gpuarray._machine.problems import Problem, machine_problems
from gpuarray._matrix import TOOLKITS, WHEELS
from meta_backend import caller, sources

__all__ = ["choose"]


def choose(variant: str | None) -> Decision:
    """Take `variant`, or else probe the machine. Hardware never makes this raise."""
    prefix, site = caller.target()
    offered = sources.offered()
    toolkits = [toolkit for toolkit in TOOLKITS if offered is None or toolkit.name in offered]
    if variant:
        names = ["cpu", *(toolkit.name for toolkit in toolkits)]
        if variant not in names:
            raise ValueError(
                f"{variant} is not in this build of gpuarray: use one of {', '.join(names)}"
            )
        extra = ""
        if variant in WHEELS:
            facts = probe.add_libraries(probe.survey(site), prefix, site)
            extra = extra_for(facts, WHEELS[variant])
        decision = Decision(variant, "that variant was asked for", extra)
        _tell(decision, [], urgent=False)
        return decision

    # An environment outlives the shell that installs it, so hidden GPUs count.
    facts = probe.probe(visible_only=False, prefix=prefix, site=site)
    if sources.CHECKOUT:
        # PyPI has the compilers for the other wheels.
        toolkits = [t for t in toolkits if t.cuda or find_hiprtc(t, facts.libraries)]
    decision = decide(facts, toolkits)
    problems = [] if decision.served else machine_problems(facts, toolkits)
    gpus = facts.cuda.gpus + facts.rocm.gpus
    _tell(decision, problems, urgent=bool(problems) or len(decision.served) < len(gpus))
    return decision


def _tell(decision: Decision, problems: list[Problem], urgent: bool) -> None:
    # A cause that the reason holds already is not said twice.
    remarks = [
        problem._replace(cause="") if problem.cause[1:-1] in decision.reason else problem
        for problem in problems
    ]
    parts = [f"gpuarray-wheel chose {decision}.", *map(str, remarks)]
    message = " ".join(filter(None, parts))
    print(message, file=sys.stderr)
    # Installers hide a hook's output unless they are verbose, and a GPU is about to go unused.
    if urgent and not sys.stderr.isatty():
        with contextlib.suppress(OSError):
            terminal = os.open("/dev/tty", os.O_WRONLY)
            with open(terminal, "w", errors="replace") as file:
                print(f"\n{message}", file=file)
