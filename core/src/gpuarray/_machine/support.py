"""Where a toolkit wheel can be used, by the compatibility matrix."""

from __future__ import annotations

from collections.abc import Sequence

from gpuarray._machine.facts import Driver, Facts, Gpu, dotted
from gpuarray._matrix import GENERATIONS, TEGRA, Generation, Toolkit

__all__ = [
    "code_for",
    "first_cuda",
    "first_driver",
    "fits_platform",
    "has_code",
    "is_allowed",
    "native_architectures",
    "obstacle",
    "on_platform",
    "wheel_architectures",
]


def is_allowed(toolkit: Toolkit, requested: str | None) -> bool:
    """Whether a wheel may be used, given what `GPUARRAY_BACKEND` names, if anything."""
    return not requested or requested in (toolkit.name, toolkit.family)


def fits_platform(toolkit: Toolkit, facts: Facts) -> bool:
    """Whether a wheel exists for the platform. One that is installed may be a source build."""
    return facts.host.platform in toolkit.platforms or toolkit.name in facts.wheels


def code_for(capability: int, architectures: Sequence[int], ptx: int | None) -> int | None:
    """The newest of these architectures whose machine code runs on a GPU, else `ptx` if it does."""
    if capability in architectures:
        return capability
    fitting = [
        architecture
        for architecture in architectures
        if architecture // 10 == capability // 10
        and architecture <= capability
        and not {architecture, capability} & {*TEGRA}
    ]
    return max(fitting, default=ptx if ptx and capability >= ptx else None)


def has_code(gpu: Gpu, architectures: Sequence[int | str], ptx: int | None) -> bool:
    """Whether a wheel built for these compute capabilities or gfx targets runs on a GPU."""
    capabilities = [a for a in architectures if isinstance(a, int)]
    return gpu.target in architectures or bool(code_for(gpu.capability, capabilities, ptx))


def on_platform(capabilities: Sequence[int], platform: str) -> list[int]:
    """The compute capabilities that a machine of this platform can have: Jetsons are all Arm."""
    return [c for c in capabilities if c not in TEGRA or "aarch64" in platform]


def wheel_architectures(toolkit: Toolkit, platform: str) -> list[int | str]:
    """The compute capabilities or gfx targets of a published wheel, oldest first."""
    return [*on_platform(toolkit.architectures, platform), *toolkit.gfx]


def native_architectures(toolkit: Toolkit, gpus: Sequence[Gpu]) -> list[int | str]:
    """The part of the toolkit's architectures that a build for these GPUs alone needs."""
    needed = {code_for(gpu.capability, toolkit.architectures, toolkit.ptx) for gpu in gpus}
    targets = {gpu.target for gpu in gpus}
    return [*sorted(filter(None, needed)), *(gfx for gfx in toolkit.gfx if gfx in targets)]


def first_cuda(gpu: Gpu) -> tuple[int, ...]:
    """The first CUDA that knows an NVIDIA GPU."""
    return _generation(gpu).cuda


def first_driver(toolkit: Toolkit, gpu: Gpu) -> int:
    """The first NVIDIA driver under which a toolkit wheel runs on a GPU."""
    return max(toolkit.minimum_driver, _generation(gpu).driver)


def obstacle(toolkit: Toolkit, gpu: Gpu, driver: Driver | None) -> str:
    """Why a wheel cannot use a GPU under this driver, or under any if None. Empty if it can."""
    if toolkit.gfx:
        listed = ", ".join(toolkit.gfx)
        return "" if gpu.target in toolkit.gfx else f"it supports {listed}, but not {gpu.target}"
    needed = first_cuda(gpu)
    if not has_code(gpu, toolkit.architectures, toolkit.ptx) or toolkit.cuda < needed[0]:
        return f"it has no code for compute capability {gpu.capability / 10}"
    if driver and driver.version < (needed := max(needed, (toolkit.cuda, 0))):
        return f"it needs CUDA {dotted(needed)}, and the driver has {dotted(driver.version)}"
    return ""


def _generation(gpu: Gpu) -> Generation:
    major = gpu.capability // 10
    if major > max(GENERATIONS):
        return max(GENERATIONS.values())
    return GENERATIONS.get(major, Generation((0, 0), 0))
