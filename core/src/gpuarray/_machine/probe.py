"""Find out what this machine has. Faulty hardware is one of the facts, and never an exception."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from gpuarray._machine import driver_query, system
from gpuarray._machine.facts import FAMILIES, HIDING, Driver, Facts, Gpu
from gpuarray._machine.libraries import VARIABLES, find_libraries, on_library_path, runtime_sonames
from gpuarray._matrix import TOOLKITS, WHEELS

__all__ = ["add_libraries", "ask_here", "ask_in_children", "may_have_gpu", "probe", "survey"]

TIME_LIMIT = 10.0
"""The seconds that the drivers have to answer."""


def probe(
    *, visible_only: bool, prefix: str = sys.prefix, site: Sequence[str] | None = None
) -> Facts:
    """All the facts, for this Python or for the one at `prefix` with its packages in `site`.

    `visible_only` leaves out the GPUs that are hidden from this process.
    """
    facts = add_libraries(survey(site), prefix, site)
    return ask_in_children(facts, FAMILIES, visible_only)


def survey(site: Sequence[str] | None = None) -> Facts:
    """The facts that cost next to nothing: all but the libraries and the drivers."""
    environment = {name: os.environ[name] for name in (*HIDING, *VARIABLES) if name in os.environ}
    return Facts(system.describe_host(), wheels=_find_wheels(site), environment=environment)


def add_libraries(
    facts: Facts, prefix: str = sys.prefix, site: Sequence[str] | None = None
) -> Facts:
    """The facts with the toolkits' libraries."""
    return facts._replace(libraries=find_libraries(prefix, sys.path if site is None else site))


def ask_here(facts: Facts, family: str) -> Facts:
    """The facts with one driver's answers, asked in this process. HIP needs the libraries."""
    answers: dict[str, Any] = {"state": "absent"}
    # PyTorch brings its own HIP, and a process must not have two.
    loaded = system.loaded_libraries(runtime_sonames(WHEELS["rocm"])) if family == "rocm" else []
    if candidates := loaded or _candidates(facts, family):
        for answer in driver_query.query(family, candidates):
            answers |= answer
    return _add_driver(facts, family, answers, visible_only=True)


def ask_in_children(facts: Facts, families: Collection[str], visible_only: bool) -> Facts:
    """The facts with these drivers' answers, each asked in a process of its own, all at once."""
    from gpuarray._machine.child import Child

    if not (python := system.python_executable()):
        return functools.reduce(ask_here, families, facts)
    environment = {k: v for k, v in os.environ.items() if visible_only or k not in HIDING}
    script = [python, "-I", "-S", driver_query.__file__]
    children = {
        family: Child([*script, family, *candidates], environment, "state", TIME_LIMIT)
        for family in families
        if (candidates := _candidates(facts, family))
    }
    for family in families:
        answers: Mapping[str, Any] = {"state": "absent"}
        if child := children.get(family):
            outcome = child.wait()
            answers = {"state": outcome, "detail": child.ending if outcome == "crashed" else ""}
            answers = {**answers, **child.answers}
        facts = _add_driver(facts, family, answers, visible_only)
    return facts


def may_have_gpu(facts: Facts, family: str) -> bool:
    """Whether files show any sign of a driver or a GPU. HIP needs the libraries."""
    if family == "rocm":
        # Without ROCm, an unsupported one is most likely the processor's own display chip.
        supported = (gpu.target in WHEELS["rocm"].gfx for gpu in system.amd_gpus())
        return bool(_candidates(facts, family)) or any(supported)
    return any(map(on_library_path, _candidates(facts, family))) or bool(system.nvidia_gpus())


def _find_wheels(site: Sequence[str] | None) -> dict[str, str]:
    import importlib.machinery
    import importlib.util

    wheels = {}
    for toolkit in TOOLKITS:
        package = f"gpuarray_{toolkit.name}"
        if site is None:
            spec = importlib.util.find_spec(package)
        else:
            spec = importlib.machinery.PathFinder.find_spec(package, list(site))
        # An uninstaller can leave an empty folder, which has no origin.
        if spec and spec.origin:
            text = system.read_text(spec.origin).partition('__version__ = "')[2]
            wheels[toolkit.name] = text.partition('"')[0]
    return wheels


def _candidates(facts: Facts, family: str) -> list[str]:
    """Where the family's driver may be."""
    if family == "rocm":
        sonames = runtime_sonames(WHEELS["rocm"])
        return [library.path for library in facts.libraries if library.soname in sonames]
    return system.cuda_drivers()


def _add_driver(facts: Facts, family: str, answers: Mapping[str, Any], visible_only: bool) -> Facts:
    driver = Driver(**{name: answers[name] for name in Driver._fields if name in answers})
    driver = driver._replace(
        version=tuple(driver.version), gpus=tuple(Gpu(*gpu) for gpu in driver.gpus)
    )
    if family == "rocm":
        versions = (found.version for found in facts.libraries if found.path == driver.path)
        driver = driver._replace(version=next(versions, ()))
        if driver.state == "no_device" and system.amd_is_forbidden():
            driver = driver._replace(state="forbidden")
    # A job's cgroup hides GPUs too. AMD's are then missing from the kernel's list as well.
    hiding = facts.environment.keys() & HIDING or (
        family == "cuda" and system.nvidia_module_is_loaded()
    )
    hidden = visible_only and driver.state == "no_device" and hiding
    if not driver.gpus and not hidden:
        known = system.nvidia_gpus() if family == "cuda" else system.amd_gpus()
        driver = driver._replace(unreached=known)
    return facts._replace(cuda=driver) if family == "cuda" else facts._replace(rocm=driver)
