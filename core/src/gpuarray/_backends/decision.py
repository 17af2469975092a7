"""Which wheel suits a machine: a pure function of the probe's facts and the compatibility matrix.

The meta-wheel ships this file: standard library only.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from gpuarray._backends.facts import Facts, Gpu
from gpuarray._matrix import TOOLKITS, Toolkit

__all__ = ["Decision", "code_for", "decide", "native_architectures"]

_NO_GPU = {
    "absent": "there is no NVIDIA driver",
    "stub": "libcuda is the CUDA toolkit's stub, not a driver",
    "no_device": "the NVIDIA driver reports no GPU",
}
_FAULTS = {
    "mismatch": "libcuda does not match the NVIDIA kernel module (CUDA error {error})",
    "failed": "the NVIDIA driver failed to start (CUDA error {error})",
    "crashed": "the process that queried the NVIDIA driver crashed",
    "hung": "the NVIDIA driver did not answer in time",
}
_REPAIR_DRIVER = "run `nvidia-smi`; if that fails too, reboot, or reinstall the NVIDIA driver"


class Decision(NamedTuple):
    """The outcome for one machine."""

    variant: str
    """`cpu`, or a toolkit wheel's name."""
    reason: str
    gpu_unusable: bool = False
    """Whether the machine seems to have a GPU that even `variant` cannot use."""
    fix: str = ""
    """What would make that GPU usable, if anything."""


def decide(facts: Facts, toolkits: Sequence[Toolkit] = TOOLKITS) -> Decision:
    """Choose among `toolkits`, which are in order of age, and the CPU."""
    offered = [toolkit for toolkit in toolkits if facts.platform in toolkit.platforms]
    if facts.driver.state == "working":
        return _decide_for_gpus(facts, offered)
    return _decide_without_driver(facts, offered)


def native_architectures(toolkit: Toolkit, gpus: Sequence[Gpu]) -> list[int]:
    """The part of the toolkit's architectures that a build for these GPUs alone needs."""
    return sorted({found for gpu in gpus if (found := _architecture_for(toolkit, gpu))})


def code_for(capability: int, architectures: Sequence[int], ptx: int | None) -> int | None:
    """The newest of these architectures whose machine code runs on a GPU, else `ptx` if it does."""
    fitting = [a for a in architectures if a // 10 == capability // 10 and a <= capability]
    return max(fitting, default=ptx if ptx is not None and capability >= ptx else None)


def _architecture_for(toolkit: Toolkit, gpu: Gpu) -> int | None:
    return code_for(gpu.architecture, toolkit.architectures, toolkit.ptx)


def _describe(gpus: Sequence[Gpu]) -> str:
    names = (f"{gpu.name} (compute capability {gpu.architecture / 10})" for gpu in gpus)
    return ", ".join(dict.fromkeys(names))


def _matching_nvrtc(facts: Facts, toolkits: Sequence[Toolkit]) -> Toolkit | None:
    return next((t for nvrtc in facts.nvrtcs for t in toolkits if t.cuda == nvrtc.major), None)


def _decide_for_gpus(facts: Facts, offered: Sequence[Toolkit]) -> Decision:
    gpus = facts.driver.gpus
    if not offered:
        return Decision("cpu", f"there is no toolkit wheel for {facts.platform}", True)

    best = max(gpus, key=lambda gpu: gpu.architecture)
    capable = [toolkit for toolkit in offered if _architecture_for(toolkit, best)]
    if not capable:
        oldest = min(min(toolkit.architectures) for toolkit in offered) / 10
        reason = f"no toolkit wheel supports {_describe([best])}: they start at {oldest}"
        return Decision("cpu", reason, True)

    major, minor = divmod(facts.driver.version // 10, 100)
    driver = f"the NVIDIA driver supports CUDA {major}.{minor}"
    runnable = [toolkit for toolkit in capable if toolkit.cuda <= major]
    if not runnable:
        needed = capable[0]
        reason = f"{driver}, but gpuarray-{needed.name} needs CUDA {needed.cuda}"
        fix = f"update the NVIDIA driver to {needed.minimum_driver} or newer"
        return Decision("cpu", reason, True, fix)

    left_out = {t: [gpu for gpu in gpus if not _architecture_for(t, gpu)] for t in runnable}
    fewest = min(map(len, left_out.values()))
    candidates = [toolkit for toolkit in runnable if len(left_out[toolkit]) == fewest]
    chosen = _matching_nvrtc(facts, candidates) or candidates[-1]
    reason = f"found {_describe(gpus)}, and {driver}"
    if fewest:
        reason += f"; gpuarray-{chosen.name} cannot use {_describe(left_out[chosen])}"
    return Decision(chosen.name, reason)


def _decide_without_driver(facts: Facts, offered: Sequence[Toolkit]) -> Decision:
    state = facts.driver.state
    if state in _FAULTS:
        reason = _FAULTS[state].format(error=facts.driver.error)
        decision = Decision("cpu", reason, True, _REPAIR_DRIVER)
    elif facts.amd_gpu:
        decision = Decision("cpu", "the GPU is AMD's, and there is no ROCm wheel", True)
    else:
        decision = Decision("cpu", _NO_GPU[state])
    # A toolkit with no driver is an image build or a login node: the code will meet a GPU later.
    if toolkit := _matching_nvrtc(facts, offered):
        reason = f"{decision.reason}; NVRTC {toolkit.cuda} is installed"
        return decision._replace(variant=toolkit.name, reason=reason)
    return decision
