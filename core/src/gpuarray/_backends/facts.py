"""What the probe reports about a machine: plain values, with no judgement in them."""

from typing import Literal, NamedTuple

__all__ = ["Driver", "DriverState", "Facts", "Gpu", "Nvrtc"]

DriverState = Literal[
    "working", "absent", "stub", "no_device", "mismatch", "failed", "crashed", "hung"
]


class Gpu(NamedTuple):
    """An NVIDIA GPU. An `architecture` of 86 is compute capability 8.6."""

    name: str
    architecture: int


class Driver(NamedTuple):
    """The NVIDIA driver. A `version` of 12020 means that it supports CUDA up to 12.2."""

    state: DriverState
    version: int = 0
    error: int = 0
    gpus: tuple[Gpu, ...] = ()


class Nvrtc(NamedTuple):
    """One copy of CUDA's run-time compiler."""

    major: int
    path: str


class Facts(NamedTuple):
    """All that the decision may depend on. `nvrtcs` has the environment's before the system's."""

    platform: str
    driver: Driver
    nvrtcs: tuple[Nvrtc, ...] = ()
    amd_gpu: bool = False
