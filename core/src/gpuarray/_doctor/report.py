"""Observe the machine. Whatever touches a driver runs in a child process."""

from __future__ import annotations

import contextlib
import os
import platform
import sys
import tempfile

from gpuarray import _settings
from gpuarray._cache import health
from gpuarray._doctor.codec import decode
from gpuarray._doctor.records import Report, Step, Trial
from gpuarray._machine import probe
from gpuarray._machine.child import Child
from gpuarray._machine.facts import FAMILIES, HIDING, Facts
from gpuarray._machine.installer import find_installer, install_time_choice
from gpuarray._machine.support import is_allowed
from gpuarray._machine.system import absolute_paths, python_executable
from gpuarray._matrix import TOOLKITS
from gpuarray._runtime import backend
from gpuarray._version import __version__

__all__ = ["collect"]

_TRIAL_SECONDS = 60.0


def collect(self_test: bool) -> Report:
    """Probe the machine, and try a first use. With `self_test`, that runs kernels."""
    facts, visible = probe.probe(visible_only=False), None
    if facts.environment.keys() & HIDING:
        working = [family for family in FAMILIES if facts.driver(family).state == "working"]
        visible = probe.ask_in_children(facts, working, visible_only=True)
    requested = cache_dir = ""
    with contextlib.suppress(OSError):  # it is among the cache's problems
        cache_dir = _settings.cache_dir()
    with contextlib.suppress(ValueError):  # the trial reports it
        requested = _settings.backend() or ""

    trial = _run_trial(facts, requested, self_test)
    # The settings may have changed since.
    if (started := backend.started()) and started.name != trial.backend:
        trial = Trial(started.name)
    return Report(
        version=__version__,
        python=platform.python_version(),
        executable=sys.executable or "",
        installer=find_installer(),
        facts=facts,
        trial=trial,
        visible=visible,
        settings={k: v for k, v in sorted(os.environ.items()) if k.startswith("GPUARRAY_")},
        requested=requested,
        install_time_choice=install_time_choice(),
        cache_dir=cache_dir,
        cache_problems=tuple(health.problems()),
    )


def _run_trial(facts: Facts, requested: str, self_test: bool) -> Trial:
    # First use would start the driver of the first family that has a wheel.
    wheels = [t for t in TOOLKITS if t.name in facts.wheels and is_allowed(t, requested)]
    if wheels and facts.driver(wheels[0].family).state == "hung":
        return Trial(steps=(Step("start the back end", "hung", "its driver does not answer"),))

    if not (python := python_executable()):
        return Trial(backend.active().name)

    command = [python, "-P", "-m", "gpuarray._doctor.trial"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(absolute_paths(sys.path))}
    with contextlib.ExitStack() as stack:
        if self_test:
            # An empty cache, so that the compiler has to work. A read-only container has none.
            try:
                command.append(
                    stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
                )
            except OSError:
                command.append("")
        child = Child(command, environment, "done", _TRIAL_SECONDS)
        outcome = child.wait()
    trial = decode(Trial, child.answers, "trial")
    if outcome == "answered":
        return trial
    detail = child.ending if outcome == "crashed" else f"no end in {_TRIAL_SECONDS:.0f} s"
    unfinished = Step(child.answers.get("running", "import gpuarray"), outcome, detail)
    return trial._replace(steps=(*trial.steps, unfinished))
