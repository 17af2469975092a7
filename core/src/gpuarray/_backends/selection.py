"""Choose the back end at first use."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gpuarray import _settings
from gpuarray._backends.interface import Backend, BackendUnavailable
from gpuarray._machine import probe
from gpuarray._machine.facts import FAMILIES
from gpuarray._machine.support import is_allowed
from gpuarray._matrix import TOOLKITS, Toolkit
from gpuarray._user_warning import warn_user

if TYPE_CHECKING:
    from gpuarray._machine.problems import Problem

__all__ = ["Selection", "select"]


def select() -> Backend:
    """Load the back end that `GPUARRAY_BACKEND` names, or else the best one that works.

    A named back end that cannot run raises `BackendUnavailable`. With none named, the CPU is the
    last resort, and comes with a warning if the machine has a GPU.
    """
    wanted = _settings.backend()
    if wanted == "cpu":
        return _load_cpu()
    selection = Selection(wanted)
    backend = selection.load()
    if wanted is None and (problems := selection.unused_gpus(backend.name)):
        if backend.name == "cpu":
            opening, quiet = "cannot use the GPU, and runs on the CPU", "use the CPU"
        else:
            opening, quiet = "cannot use all the GPUs", "go on as now"
        warn_user(
            f"gpuarray {opening}. {' '.join(map(str, problems))} `gpuarray doctor` tells more. "
            f"Set GPUARRAY_BACKEND={backend.name} to {quiet} without this warning."
        )
    return backend


class Selection:
    """One search for a back end, which learns no more about the machine than it needs to."""

    def __init__(self, wanted: str | None) -> None:
        self.failures: dict[str, Problem] = {}
        """The installed wheels that were tried in vain."""
        self._wanted = wanted
        self._facts = probe.survey()
        self._asked: set[str] = set()
        self._has_libraries = False
        self._serves_all = False

    def load(self) -> Backend:
        """The best installed wheel that works, else the CPU. Warns of nothing."""
        allowed = [t for t in TOOLKITS if is_allowed(t, self._wanted)]
        for family in FAMILIES:
            installed = [t for t in allowed if t.family == family and t.name in self._facts.wheels]
            if installed and (backend := self._load_best(family, installed)):
                return backend
        if allowed and self._wanted:
            problem = self._why_not(allowed)
            cause = f"GPUARRAY_BACKEND={self._wanted} cannot be used. {problem.cause}"
            raise BackendUnavailable(problem._replace(cause=cause))
        return _load_cpu()

    def unused_gpus(self, in_use: str) -> list[Problem]:
        """What keeps GPUs idle, given the back end that `load` returned."""
        if self._serves_all:
            return []
        self._find_libraries()
        if in_use == "cpu":
            self._ask_the_rest(FAMILIES)
            if not self._asked:
                return []
        from gpuarray._machine import problems
        from gpuarray._machine.installer import find_installer

        if not any(problems.has_gpu(self._facts.driver(family)) for family in FAMILIES):
            return []
        return problems.unused_gpus(self._facts, in_use, self.failures, find_installer())

    def _load_best(self, family: str, installed: Sequence[Toolkit]) -> Backend | None:
        from gpuarray._backends import toolkit_wheel
        from gpuarray._machine.decision import decide

        remaining = {}
        for toolkit in installed:
            try:
                toolkit_wheel.check(toolkit)
                remaining[toolkit.name] = toolkit
            except BackendUnavailable as failure:
                self.failures[toolkit.name] = failure.problem
        if not remaining:
            return None
        # They tell where HIP is, and break a tie between CUDA wheels.
        if family == "rocm" or len(remaining) > 1:
            self._find_libraries()
        # In this process, since the back end is about to start the driver here anyway.
        self._facts = probe.ask_here(self._facts, family)
        self._asked.add(family)

        driver = self._facts.driver(family)
        gpus = driver.gpus
        while (decision := decide(self._facts, list(remaining.values()))).served:
            toolkit = remaining.pop(decision.variant)
            # Whoever names a back end may also mean to choose the device.
            needed = decision.served if self._wanted else gpus[:1]
            try:
                if needed[0] not in decision.served:
                    from gpuarray._machine.problems import first_gpu_problem

                    problem = first_gpu_problem(self._facts, toolkit, decision.served)
                    raise BackendUnavailable(problem)
                backend = toolkit_wheel.start(toolkit, needed, driver.path)
            except BackendUnavailable as failure:
                self.failures[toolkit.name] = failure.problem
            else:
                self._serves_all = decision.served == gpus
                return backend
        return None

    def _why_not(self, allowed: Sequence[Toolkit]) -> Problem:
        from gpuarray._machine import problems
        from gpuarray._machine.decision import decide
        from gpuarray._machine.installer import find_installer

        self._find_libraries()
        self._ask_the_rest([family := allowed[0].family])
        best = decide(self._facts, allowed)
        toolkit = next((t for t in allowed if t.name == best.variant), allowed[-1])
        if toolkit.name in self.failures:
            return self.failures[toolkit.name]
        if best.served:
            return problems.missing_wheel(self._facts, toolkit, find_installer())
        problem = problems.machine_problem(self._facts, family, allowed)
        if not any(t.name in self._facts.wheels for t in allowed):
            missing = problems.missing_wheel(self._facts, toolkit, find_installer())
            return missing._replace(cause=f"{problem.cause} {missing.cause}")
        return problem

    def _find_libraries(self) -> None:
        if not self._has_libraries:
            self._facts, self._has_libraries = probe.add_libraries(self._facts), True

    def _ask_the_rest(self, families: Sequence[str]) -> None:
        """Drivers that no wheel will use stay out of this process, which they could bring down."""
        rest = [f for f in families if f not in self._asked and probe.may_have_gpu(self._facts, f)]
        if rest:
            self._facts = probe.ask_in_children(self._facts, rest, visible_only=True)
            self._asked.update(rest)


def _load_cpu() -> Backend:
    from gpuarray._backends import cpu

    return cpu.load()
