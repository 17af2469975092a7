"""Facts as clauses, for the reasons of a decision and the causes of a problem."""

from __future__ import annotations

from collections.abc import Sequence

from gpuarray._machine.facts import Facts, Gpu, Library, dotted
from gpuarray._matrix import Toolkit

__all__ = ["describe_compiler", "describe_driver", "describe_gpus", "describe_library", "sentence"]

_STATES = {
    "absent": "{name} is not installed",
    "stub": "libcuda is the CUDA toolkit's stub, not a driver",
    "no_device": "{name} reports no GPU",
    "forbidden": "this user may not open /dev/kfd",
    "mismatch": "libcuda does not match the NVIDIA kernel module (error {error})",
    "failed": "{name} failed to start ({detail})",
    "crashed": "{name} crashed ({detail})",
    "hung": "{name} did not answer in time",
}
# The loaders' words. A container image can hold an empty file where the driver would be mounted.
_NOT_THERE = ("no such file", "could not find module", "file too short")
_TITLES = {"nvrtc": "NVRTC", "amdhip": "HIP", "hiprtc": "hipRTC"}
_TITLES |= {"cublas": "cuBLAS", "cusolver": "cuSOLVER", "cufft": "cuFFT"}
_ORIGINS = {"pip": "from pip", "conda": "from conda", "system": "on the system"}


def sentence(clause: str) -> str:
    """A clause with a capital and a full stop. Our names and `libcuda` keep their case."""
    first = clause[:1] if clause.startswith(("gpuarray", "lib")) else clause[:1].upper()
    return f"{first}{clause[1:]}."


def describe_gpus(gpus: Sequence[Gpu]) -> str:
    """`2 x NVIDIA H100 (compute capability 9.0)`, and so on."""
    counts = {gpu: gpus.count(gpu) for gpu in gpus}
    return " and ".join(f"{n} x {gpu}" if n > 1 else str(gpu) for gpu, n in counts.items())


def describe_compiler(toolkit: Toolkit) -> str:
    """The run-time compiler that goes with a toolkit wheel."""
    return f"NVRTC {toolkit.cuda}" if toolkit.cuda else "hipRTC"


def describe_library(library: Library) -> str:
    """`NVRTC 12.4 from pip`."""
    stem = library.soname.removeprefix("lib")
    title = next((t for start, t in _TITLES.items() if stem.startswith(start)), library.soname)
    return f"{title} {dotted(library.version[:2])} {_ORIGINS[library.origin]}"


def describe_driver(facts: Facts, family: str) -> str:
    """What a driver reports, or what is wrong with it."""
    driver = facts.driver(family)
    name = "the NVIDIA driver" if family == "cuda" else "the HIP runtime"
    if driver.state == "working":
        supports = "supports CUDA" if family == "cuda" else "is version"
        version = dotted(driver.version[:2])
        return f"{name} {supports} {version} and lists {describe_gpus(driver.gpus)}"
    detail = driver.detail or f"error {driver.error}"
    missing = not driver.detail or any(words in driver.detail.lower() for words in _NOT_THERE)
    if driver.state == "absent" and not missing:
        clause = f"{name} does not load ({detail})"
    else:
        clause = _STATES[driver.state].format(name=name, error=driver.error, detail=detail)
    if driver.unreached:
        return f"the system shows {describe_gpus(driver.unreached)}, but {clause}"
    return clause
