from typing import final

from gpuarray._runtime.stream import Stream

@final
class Function:
    @property
    def name(self) -> str: ...
    @property
    def device_id(self) -> int: ...

@final
class Module:
    @property
    def device_id(self) -> int: ...
    @staticmethod
    def open(device: int, path: str) -> Module: ...
    @staticmethod
    def load(device: int, image: bytes) -> Module: ...
    def function(self, name: str) -> Function: ...

def launch_packed(
    function: Function, blocks: int, threads: int, arguments: bytes, stream: Stream
) -> None: ...
