"""What follows from a report: a pure function of it, so that a saved one gives the same."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from gpuarray._doctor.records import Report, Step
from gpuarray._machine.decision import Decision, decide, missing_requirements
from gpuarray._machine.facts import FAMILIES, HIDING, Facts
from gpuarray._machine.libraries import runtime_sonames
from gpuarray._machine.problems import Problem, has_gpu, machine_problems, unused_gpus
from gpuarray._machine.support import is_allowed
from gpuarray._machine.wording import describe_driver, describe_gpus
from gpuarray._matrix import TOOLKITS, WHEELS, Toolkit

__all__ = ["Findings", "examine"]


class Findings(NamedTuple):
    """The doctor's verdict."""

    healthy: bool
    backend: str
    """The one in use. Empty if first use fails."""
    reason: str
    passed_over: Mapping[str, str]
    """Why each other toolkit wheel is not in use."""
    problems: tuple[Problem, ...]
    """What leaves a GPU unused or makes programs fail."""
    notes: tuple[Problem, ...]
    """What could be better."""
    decision: Decision
    """What an install would choose now."""


def examine(report: Report) -> Findings:
    """Judge a report by this release's rules."""
    facts, trial = report.seen, report.trial
    in_use = WHEELS.get(trial.backend)
    problems = list(dict.fromkeys([*_idle_gpus(report, in_use), *_failed_steps(report)]))
    notes = [problem for problem in trial.failures.values() if problem not in problems]
    if in_use:
        notes += _left_out(facts, in_use) if not problems else []
        notes += _missing_compiler(report, in_use)
        notes += trial.missing
    notes += report.cache_problems
    best = decide(facts)
    return Findings(
        healthy=not problems,
        backend=trial.backend,
        reason=_why_in_use(report, in_use, best),
        passed_over={t.name: _why_not(report, t, best) for t in TOOLKITS if t is not in_use},
        problems=tuple(problems),
        notes=tuple(notes),
        decision=decide(report.facts),
    )


def _why_in_use(report: Report, in_use: Toolkit | None, best: Decision) -> str:
    if not report.trial.backend:
        return "first use fails"
    if not report.trial.steps:
        return "this process chose it at its first use"
    if report.requested:
        return f"GPUARRAY_BACKEND asks for {report.requested}"
    facts = report.seen
    if in_use:
        return describe_driver(facts, in_use.family)
    if best.served:
        return "no installed wheel can use the GPU"
    return (
        best.reason
        if best.variant == "cpu"
        else describe_driver(facts, WHEELS[best.variant].family)
    )


def _why_not(report: Report, toolkit: Toolkit, best: Decision) -> str:
    if failure := report.trial.failures.get(toolkit.name):
        return failure.cause.removesuffix(".")
    installed = toolkit.name in report.facts.wheels
    if installed and not is_allowed(toolkit, report.requested):
        return f"GPUARRAY_BACKEND asks for {report.requested}"
    if toolkit.name in best.passed_over:
        return best.passed_over[toolkit.name]
    if not best.served:
        return "it has no GPU to run on now"
    return "it did not start" if installed else "it is the best fit, and should be installed"


def _idle_gpus(report: Report, in_use: Toolkit | None) -> list[Problem]:
    facts, trial = report.seen, report.trial
    if trial.refusal:
        return [trial.refusal]
    if not trial.backend:
        return [] if decide(facts).served else machine_problems(facts)
    problems = unused_gpus(facts, trial.backend, trial.failures, report.installer, report.requested)
    if in_use:
        return problems
    for family in FAMILIES:
        if report.facts.driver(family).gpus and not facts.driver(family).gpus:
            variables = [name for name in HIDING if name in facts.environment]
            cause = (
                f"{' or '.join(variables)} hides {describe_gpus(report.facts.driver(family).gpus)}."
            )
            problems.append(Problem(cause, command=f"unset {' '.join(variables)}"))
    if not problems and any(has_gpu(facts.driver(family)) for family in FAMILIES):
        problems.append(
            Problem("The GPU was not in reach at first use.", "Start the program again.")
        )
    return problems


def _failed_steps(report: Report) -> list[Problem]:
    failed = [step for step in report.trial.steps if step.outcome not in ("passed", "skipped")]
    return [_mend_step(report, step) for step in failed]


def _mend_step(report: Report, step: Step) -> Problem:
    cause = f"The attempt to {step.name} {step.outcome} ({step.detail})."
    if "BLAS" in step.name:
        advice = "Linear algebra and FFTs will do the same. Install the toolkit's libraries afresh."
        return Problem(cause, advice)
    if step.name.startswith("compile") or "libraries" in step.name:
        advice = "The precompiled kernels give the same results with no compiler."
        return Problem(cause, advice, "export GPUARRAY_JIT=off")
    if report.trial.backend == "cpu" or not report.facts.wheels:
        return Problem(cause, command=report.installer.reinstall("core"))
    advice = "Programs will do the same. Until that is mended, they can run on the CPU."
    return Problem(cause, advice, "export GPUARRAY_BACKEND=cpu")


def _left_out(facts: Facts, in_use: Toolkit) -> list[Problem]:
    served = decide(facts, [in_use]).served
    gpus = [gpu for family in FAMILIES for gpu in facts.driver(family).gpus if gpu not in served]
    if not gpus:
        return []
    return [
        Problem(f"No one wheel at hand serves all the GPUs, so {describe_gpus(gpus)} is left out.")
    ]


def _missing_compiler(report: Report, in_use: Toolkit) -> list[Problem]:
    attempts = report.trial.libraries
    consequence = (
        "NumPy's functions work, though less common ones stay slower. "
        "Your own kernels, gpuarray.nn and most of gpuarray.scipy do not."
    )
    if in_use.hip:
        tried = any("libraries" in step.name for step in report.trial.steps)
        if not tried or not all(attempt.error for attempt in attempts):
            return []
        cause = f"There is no hipRTC beside {report.seen.rocm.path}."
        if attempts:
            cause = f"hipRTC cannot be used ({attempts[0].error})."
        return [Problem(cause, f"{consequence} Install ROCm's HIP runtime whole.")]
    (soname,) = runtime_sonames(in_use)
    lacking = soname in missing_requirements(report.seen, in_use)
    cause = f"There is no NVRTC {in_use.cuda} that knows the GPU."
    options = ["--upgrade"]
    if attempts and all(attempt.error for attempt in attempts):
        lacking = True
        cause = f"{attempts[0].name} cannot be used ({attempts[0].error})."
        options = ["--force-reinstall"]
    elif usable := [attempt.name for attempt in attempts if not attempt.error]:
        cause = f"{usable[0]} is older than the GPU."
        consequence = "Everything works, but the driver has to compile its kernels a second time."
    if not lacking:
        return []
    command = report.installer.install(*options, dict(in_use.libraries)[soname])
    if report.facts.host.kind == "jetson":
        command = "sudo apt install nvidia-jetpack"
    return [Problem(cause, consequence, command)]
