"""Which wheel suits a machine: a pure function of the facts and the compatibility matrix."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from gpuarray._machine.facts import FAMILIES, Facts, Gpu, Library, dotted
from gpuarray._machine.libraries import NVRTC, runtime_sonames, toolkit_libraries
from gpuarray._machine.support import first_cuda, fits_platform, obstacle
from gpuarray._machine.wording import describe_driver, describe_gpus, describe_library
from gpuarray._matrix import TOOLKITS, Toolkit

__all__ = ["Decision", "decide", "extra_for", "missing_requirements"]

_DEADLY = ("crashed", "hung")


class Decision(NamedTuple):
    """The outcome for one machine."""

    variant: str
    """`cpu`, or a toolkit wheel's name."""
    reason: str
    extra: str = ""
    """The wheel's extra that brings the libraries which the machine lacks."""
    served: tuple[Gpu, ...] = ()
    """The GPUs that `variant` can use as things stand."""
    passed_over: Mapping[str, str] = MappingProxyType({})
    """Why each other toolkit wheel was not chosen."""

    def __str__(self) -> str:
        name = "core" if self.variant == "cpu" else self.variant
        return f"gpuarray-{name}{self.extra and f'[{self.extra}]'}: {self.reason}"


class _Candidate(NamedTuple):
    toolkit: Toolkit
    gpus: tuple[Gpu, ...]
    """Those that it supports."""
    left_out: tuple[Gpu, ...]
    installed: bool
    runtime: Library | None
    """The first copy of NVRTC or HIP that suits it."""


def decide(facts: Facts, toolkits: Sequence[Toolkit] = TOOLKITS) -> Decision:
    """Choose among `toolkits` and the CPU."""
    candidates, passed_over = [], {}
    for toolkit in toolkits:
        if isinstance(verdict := _consider(facts, toolkit), str):
            passed_over[toolkit.name] = verdict
        else:
            candidates.append(verdict)
    if not candidates:
        return Decision("cpu", _why_cpu(facts, toolkits, passed_over), passed_over=passed_over)

    finalists = [
        min(rivals, key=lambda rival: _rank_in_family(facts, rival))
        for family in FAMILIES
        if (rivals := [rival for rival in candidates if rival.toolkit.family == family])
    ]
    best = min(finalists, key=lambda rival: _rank_of_family(facts, rival))
    passed_over |= {
        c.toolkit.name: _why_beaten(facts, c, best) for c in candidates if c is not best
    }
    return Decision(
        variant=best.toolkit.name,
        reason=_why_chosen(facts, best),
        extra=extra_for(facts, best.toolkit),
        served=best.gpus if facts.driver(best.toolkit.family).gpus else (),
        passed_over={t.name: passed_over[t.name] for t in toolkits if t is not best.toolkit},
    )


def extra_for(facts: Facts, toolkit: Toolkit) -> str:
    """`ctk` if the toolkit's libraries should come from PyPI."""
    # PyPI's aarch64 libraries are for ARM servers. A Jetson has its own, in JetPack.
    return "ctk" if missing_requirements(facts, toolkit) and facts.host.kind != "jetson" else ""


def missing_requirements(facts: Facts, toolkit: Toolkit) -> dict[str, str]:
    """What to install from PyPI for each of the toolkit's libraries that the machine lacks."""
    present = {
        library.soname
        for library in toolkit_libraries(toolkit, _suitable_libraries(facts, toolkit))
        # An older NVRTC still shows which CUDA the machine is set up for, but it is never used.
        if not library.soname.startswith(NVRTC) or library.version >= toolkit.minimum_nvrtc
    }
    return {soname: needed for soname, needed in toolkit.libraries if soname not in present}


def _suitable_libraries(facts: Facts, toolkit: Toolkit) -> list[Library]:
    """All but the copies of NVRTC that are too old for the GPUs."""
    supported = [gpu for gpu in facts.cuda.gpus if not obstacle(toolkit, gpu, facts.cuda)]
    needed = max(map(first_cuda, supported), default=())
    return [
        library
        for library in facts.libraries
        if not library.soname.startswith(NVRTC) or library.version >= needed[: len(library.version)]
    ]


def _consider(facts: Facts, toolkit: Toolkit) -> _Candidate | str:
    """The toolkit as a candidate, or why it is none."""
    installed = toolkit.name in facts.wheels
    if not fits_platform(toolkit, facts):
        return f"it is not built for {facts.host.platform}"

    driver = facts.driver(toolkit.family)
    gpus = facts.known_gpus(toolkit.family)
    obstacles = {gpu: obstacle(toolkit, gpu, driver) for gpu in gpus}
    supported = tuple(gpu for gpu in gpus if not obstacles[gpu])
    left_out = tuple(gpu for gpu in gpus if obstacles[gpu])
    if gpus and not supported:
        return obstacles[max(gpus, key=lambda gpu: gpu.capability)]

    # A wheel would start this driver inside each program, and bring the program down with it.
    if driver.state in _DEADLY and not installed:
        return describe_driver(facts, toolkit.family)

    sonames = runtime_sonames(toolkit)
    suitable = _suitable_libraries(facts, toolkit)
    runtime = next((library for library in suitable if library.soname in sonames), None)
    # A login node's driver lists no GPU, but it is the one that the compute nodes have.
    if toolkit.cuda and driver.state == "no_device" and driver.version:
        if toolkit.cuda > driver.version[0]:
            return f"the driver supports only CUDA {dotted(driver.version)}"
        if toolkit.cuda == driver.version[0] and not runtime:
            nvrtcs = (library for library in suitable if library.soname.startswith(NVRTC))
            runtime = next(
                (nvrtc for nvrtc in nvrtcs if nvrtc.version >= (toolkit.cuda + 1,)), None
            )
    # With no GPU, a toolkit means an image build or a login node: the code will meet one later.
    if not (gpus or installed or runtime):
        lacking = "NVRTC" if toolkit.cuda else "HIP"
        majors = " or ".join(map(str, toolkit.hip or [toolkit.cuda]))
        return f"it has no GPU to run on, and there is no {lacking} {majors}"
    return _Candidate(toolkit, supported, left_out, installed, runtime)


def _rank_in_family(facts: Facts, candidate: _Candidate) -> tuple[int, ...]:
    """The lowest wins."""
    return (
        -max((gpu.capability for gpu in candidate.gpus), default=0),
        len(candidate.left_out),
        not candidate.installed,
        facts.libraries.index(candidate.runtime) if candidate.runtime else len(facts.libraries),
        -candidate.toolkit.cuda,
    )


def _rank_of_family(facts: Facts, candidate: _Candidate) -> tuple[int, ...]:
    """The lowest wins, and of equals the first of `FAMILIES`."""
    reachable = bool(facts.driver(candidate.toolkit.family).gpus)
    return (not reachable, not candidate.gpus, not candidate.installed)


def _why_beaten(facts: Facts, loser: _Candidate, best: _Candidate) -> str:
    winner = f"gpuarray-{best.toolkit.name}"
    if loser.toolkit.family != best.toolkit.family:
        if _rank_of_family(facts, loser)[:2] != _rank_of_family(facts, best)[:2]:
            return describe_driver(facts, loser.toolkit.family)
    elif _rank_in_family(facts, loser)[:2] != _rank_in_family(facts, best)[:2]:
        return f"it cannot use {describe_gpus(loser.left_out)}"
    if best.installed and not loser.installed:
        return f"{winner} is already installed"
    if loser.toolkit.family != best.toolkit.family:
        return "a process uses one maker's GPUs, and NVIDIA's come first"
    if best.runtime and best.runtime != loser.runtime:
        return f"{winner} goes with {describe_library(best.runtime)}"
    return f"{winner} is newer"


def _why_chosen(facts: Facts, best: _Candidate) -> str:
    clauses = [describe_driver(facts, best.toolkit.family)]
    if best.installed:
        clauses.append("this wheel is already installed")
    elif best.runtime:
        clauses.append(f"there is {describe_library(best.runtime)}")
    if best.left_out:
        clauses.append(f"it cannot use {describe_gpus(best.left_out)}")
    return "; ".join(clauses)


def _why_cpu(facts: Facts, toolkits: Sequence[Toolkit], passed_over: Mapping[str, str]) -> str:
    if not toolkits:
        return "no toolkit wheel is on offer"
    built = [toolkit for toolkit in toolkits if facts.host.platform in toolkit.platforms]
    if not built:
        return f"there is no toolkit wheel for {facts.host.platform}"
    clauses = []
    for family in FAMILIES:
        driver = facts.driver(family)
        if family == "rocm" and driver.state == "absent" and not driver.unreached:
            continue
        clauses.append(describe_driver(facts, family))
        if facts.known_gpus(family) and driver.state not in _DEADLY:
            # The oldest wheel asks the least of a driver and of a GPU.
            oldest = next((t.name for t in built if t.family == family), None)
            unfit = oldest and f"gpuarray-{oldest} does not fit, as {passed_over[oldest]}"
            clauses.append(unfit or "no wheel for it is on offer")
    return "; ".join(clauses)
