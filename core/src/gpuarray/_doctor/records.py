"""What the doctor observes. Saved reports hold these fields, so a new one needs a default."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from gpuarray._machine.facts import Facts
from gpuarray._machine.installer import Installer
from gpuarray._machine.problems import Problem

__all__ = ["Loaded", "Report", "Step", "Trial"]


class Loaded(NamedTuple):
    """An attempt to load a library, or to find the CPU's compiler."""

    name: str
    path: str
    error: str = ""
    lacks: tuple[str, ...] = ()
    """The routines that gpuarray would call if this copy had them."""


class Step(NamedTuple):
    """One step of the self-test."""

    name: str
    outcome: Literal["passed", "skipped", "failed", "crashed", "hung"]
    detail: str = ""


class Trial(NamedTuple):
    """What came of a first use, in a process of its own."""

    backend: str = ""
    """Empty if none started."""
    refusal: Problem | None = None
    """What first use raises, because of a setting."""
    failures: Mapping[str, Problem] = MappingProxyType({})
    """The installed wheels that do not load."""
    libraries: tuple[Loaded, ...] = ()
    steps: tuple[Step, ...] = ()
    """Empty if `backend` is not a trial's, but the one that the reporting process has."""
    providers: tuple[Loaded, ...] = ()
    """The libraries of linear algebra and FFTs that load."""
    missing: tuple[Problem, ...] = ()
    """Those that do not."""


class Report(NamedTuple):
    """All that the findings may depend on."""

    version: str
    python: str
    executable: str
    installer: Installer
    facts: Facts
    """As an install sees them, with hidden GPUs."""
    trial: Trial
    visible: Facts | None = None
    """As a program sees them, if a variable may hide GPUs."""
    settings: Mapping[str, str] = MappingProxyType({})
    requested: str = ""
    """The back end that `GPUARRAY_BACKEND` names."""
    install_time_choice: str = ""
    cache_dir: str = ""
    cache_problems: tuple[Problem, ...] = ()

    @property
    def seen(self) -> Facts:
        """The facts as a program sees them."""
        return self.visible or self.facts
