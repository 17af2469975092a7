from typing import Any, Self, final

import numpy

from gpuarray._core.array import ndarray
from gpuarray._runtime.stream import Stream

CPU: int
CUDA: int
ROCM: int

def device_kind() -> int: ...
def export(
    array: ndarray,
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> object: ...

@final
class Imported:
    stream: Stream | None
    def __new__(cls, capsule: object) -> Self: ...
    @property
    def address(self) -> int: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def strides(self) -> tuple[int, ...] | None: ...
    @property
    def dtype(self) -> numpy.dtype[Any]: ...
    @property
    def read_only(self) -> bool: ...
    @property
    def has_flags(self) -> bool: ...
    def __del__(self) -> None: ...
