"""What keeps a machine's GPUs from being used, and what mends it. Pure, like the decision."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gpuarray._machine.decision import decide, extra_for
from gpuarray._machine.facts import FAMILIES, Driver, Facts, Gpu
from gpuarray._machine.libraries import HIP
from gpuarray._machine.support import first_driver, fits_platform, obstacle
from gpuarray._machine.wording import describe_driver, describe_gpus, sentence
from gpuarray._matrix import TOOLKITS, WHEELS, Toolkit

if TYPE_CHECKING:
    from gpuarray._machine.installer import Installer

__all__ = [
    "Problem",
    "first_gpu_problem",
    "has_gpu",
    "machine_problem",
    "machine_problems",
    "missing_wheel",
    "unused_gpus",
]

_FAULTS = ("forbidden", "mismatch", "failed", "crashed", "hung")
_NOT_INITIALISED, _NO_FORWARD_COMPATIBILITY = 3, 804
_NOT_OFFERED = "is not in this build of gpuarray"


class Problem(NamedTuple):
    """Its cause and what to do, in sentences, and a shell command where there is one to give."""

    cause: str
    advice: str = ""
    command: str = ""

    def __str__(self) -> str:
        run = self.command and f"Run `{self.command}`."
        return " ".join(filter(None, [self.cause, self.advice, run]))


def has_gpu(driver: Driver) -> bool:
    """Whether there is a GPU behind a driver, by all appearances."""
    return bool(driver.gpus or driver.unreached) or driver.state in _FAULTS


def unused_gpus(
    facts: Facts,
    in_use: str,
    failures: Mapping[str, Problem],
    installer: Installer,
    requested: str = "",
) -> list[Problem]:
    """Why the back end `in_use` leaves GPUs idle. `failures` are the wheels that did not load.

    `requested` is what `GPUARRAY_BACKEND` names. Beside a GPU that is in use, only one that another
    wheel would add is a problem.
    """
    toolkits = [t for t in TOOLKITS if t.name in facts.wheels or installer.offers(t.name)]
    if in_use == "cpu":
        best = decide(facts, toolkits)
        if not best.served:
            return machine_problems(facts, toolkits)
    else:
        best = decide(facts, [t for t in toolkits if t.family == WHEELS[in_use].family])
        if best.served == decide(facts, [WHEELS[in_use]]).served:
            return []
    if best.variant in failures:
        return [failures[best.variant]]
    if best.variant in facts.wheels:
        if not requested:
            return []
        cause = f"GPUARRAY_BACKEND={requested} keeps gpuarray-{best.variant} from the GPUs."
        return [Problem(cause, command="unset GPUARRAY_BACKEND")]
    causes = [
        f"gpuarray-{name} does not fit, as {why}."
        for name, why in best.passed_over.items()
        if name in facts.wheels
    ]
    causes.append(
        f"gpuarray-{best.variant} would use {describe_gpus(best.served)}, but is not installed."
    )
    return [missing_wheel(facts, WHEELS[best.variant], installer)._replace(cause=" ".join(causes))]


def missing_wheel(facts: Facts, toolkit: Toolkit, installer: Installer) -> Problem:
    """The problem that a toolkit wheel is not installed."""
    if not installer.offers(toolkit.name):
        return Problem(f"gpuarray-{toolkit.name} is not installed, and {_NOT_OFFERED}.")
    command = installer.install_wheel(toolkit.name, extra_for(facts, toolkit))
    return Problem(f"gpuarray-{toolkit.name} is not installed.", command=command)


def first_gpu_problem(facts: Facts, toolkit: Toolkit, served: Sequence[Gpu]) -> Problem:
    """The problem that a wheel serves some GPUs, but not the one that programs start on."""
    gpus = facts.driver(toolkit.family).gpus
    variable = "CUDA_VISIBLE_DEVICES"
    if toolkit.gfx and (
        "HIP_VISIBLE_DEVICES" in facts.environment or variable not in facts.environment
    ):
        variable = "HIP_VISIBLE_DEVICES"
    # Where the variable is set already, device numbers count its entries.
    entries = dict(enumerate(filter(None, facts.environment.get(variable, "").split(","))))
    kept = [
        entries.get(index, str(index)).strip() for index, gpu in enumerate(gpus) if gpu in served
    ]
    return Problem(
        f"gpuarray-{toolkit.name} cannot use device 0, {gpus[0]}.",
        "Hide the GPUs that it does not support.",
        _export(variable, ",".join(kept)),
    )


def machine_problems(facts: Facts, toolkits: Sequence[Toolkit] = TOOLKITS) -> list[Problem]:
    """The problem with each maker's GPUs, for a machine on which `toolkits` can use none."""
    if (ideal := decide(facts)).served:
        cause = (
            f"gpuarray-{ideal.variant} would use {describe_gpus(ideal.served)}, but {_NOT_OFFERED}."
        )
        return [
            machine_problem(facts, WHEELS[ideal.variant].family, toolkits)._replace(cause=cause)
        ]
    return [machine_problem(facts, family) for family in FAMILIES if has_gpu(facts.driver(family))]


def machine_problem(facts: Facts, family: str, toolkits: Sequence[Toolkit] = TOOLKITS) -> Problem:
    """Why none of the family's wheels among `toolkits` can use a GPU."""
    driver = facts.driver(family)
    cause = describe_driver(facts, family)
    wheels = [t for t in toolkits if t.family == family and fits_platform(t, facts)]
    if not wheels:
        return Problem(sentence(f"{cause}; there is no wheel for it on {facts.host.platform}"))
    if gpus := facts.known_gpus(family):
        gpu = max(gpus, key=lambda gpu: gpu.capability)
        capable = [toolkit for toolkit in wheels if not obstacle(toolkit, gpu, None)]
        toolkit = (capable or wheels)[0]
        if why := obstacle(toolkit, gpu, driver):
            cause = sentence(f"{cause}; gpuarray-{toolkit.name} does not fit, as {why}")
            if not capable:
                return Problem(cause)
            return Problem(cause, *_get_driver(facts, first_driver(toolkit, gpu)))
    remedy = _mend_cuda(facts, wheels[-1]) if family == "cuda" else _mend_rocm(facts, wheels[-1])
    return Problem(sentence(cause), *remedy)


def _get_driver(facts: Facts, release: int) -> tuple[str, str]:
    host, driver = facts.host, f"NVIDIA driver {release} or newer"
    if host.kind == "jetson":
        return "Install a JetPack with a newer CUDA.", ""
    if host.kind == "wsl":
        return f"Install {driver} on Windows, and no driver inside WSL.", ""
    if host.container:
        return f"Install {driver} on the container's host.", ""
    command = "sudo ubuntu-drivers install" if host.distribution == "ubuntu" else ""
    return f"Install {driver}, and reboot.", command


def _mend_cuda(facts: Facts, newest: Toolkit) -> tuple[str, str]:
    driver, host = facts.cuda, facts.host
    folder = os.path.dirname(driver.path)
    # The forward-compatibility package works with some kernel modules and GPUs only.
    compat = driver.error == _NO_FORWARD_COMPATIBILITY or "/compat" in folder
    if driver.state == "stub" or (driver.state == "mismatch" and compat):
        return f"Take {folder} off the library path.", _unlist(facts, folder)
    if driver.state == "absent" and host.container:
        option = "--runtime nvidia" if host.kind == "jetson" else "--gpus all"
        return f"Give the container the GPU and its driver, as `docker run {option}` does.", ""
    if driver.state == "absent":
        return _get_driver(facts, newest.minimum_driver)
    if driver.state == "mismatch":
        return "That is usual between a driver's update and the next boot.", _restart(facts)
    if driver.state == "no_device":
        if "CUDA_VISIBLE_DEVICES" in facts.environment and not driver.unreached:
            return "CUDA_VISIBLE_DEVICES may hide it.", "unset CUDA_VISIBLE_DEVICES"
        advice = "In a job or a container, ask for a GPU. Else see if the kernel module is loaded."
        return advice, "nvidia-smi"
    advice = "See if the driver works by itself. If not, reboot; if that fails, reinstall it."
    if driver.error == _NOT_INITIALISED:
        advice = f"If this process was forked from one that used CUDA, spawn it instead. {advice}"
    return advice, "nvidia-smi"


def _mend_rocm(facts: Facts, toolkit: Toolkit) -> tuple[str, str]:
    if facts.rocm.state == "forbidden":
        return (
            "Join the groups that may, and log in again.",
            'sudo usermod -aG render,video "$USER"',
        )
    if facts.rocm.state == "absent":
        majors = " or ".join(map(str, toolkit.hip))
        others = [found.path for found in facts.libraries if found.soname.startswith(HIP)]
        instead = f" in place of {others[0]}" if others else ""
        return f"Install ROCm {majors}{instead}, or set ROCM_PATH to where it is.", ""
    return "See if ROCm works by itself, and if not, reinstall it.", "rocminfo"


def _restart(facts: Facts) -> str:
    if facts.host.container:
        return ""
    return "wsl.exe --shutdown" if facts.host.kind == "wsl" else "sudo reboot"


def _unlist(facts: Facts, folder: str) -> str:
    entries = facts.environment.get("LD_LIBRARY_PATH", "").split(":")
    kept = [entry for entry in entries if os.path.normpath(entry) != os.path.normpath(folder)]
    return _export("LD_LIBRARY_PATH", ":".join(kept)) if kept != entries else ""


def _export(variable: str, value: str) -> str:
    import shlex

    return f"export {variable}={shlex.quote(value)}" if value else f"unset {variable}"
