from typing import NamedTuple

from gpuarray._backends.interface import Backend

class Properties(NamedTuple):
    name: str
    target: str
    major: int
    minor: int
    warp_size: int
    processors: int
    shared_memory_per_block: int
    total_memory: int

def active() -> Backend: ...
def device_count() -> int: ...
def check_device(device: int) -> None: ...
def properties(device: int) -> Properties: ...
def memory_info(device: int) -> tuple[int, int]: ...
def allocate_pinned(device: int, nbytes: int) -> int: ...
