from typing import Self, final

from gpuarray._runtime.storage import Storage
from gpuarray._runtime.stream import Stream

@final
class AbandonedSlot:
    def __new__(cls, device: int, address: int) -> Self: ...

def upload_bytes(
    to: Storage, offset: int, host: int, nbytes: int, stream: Stream, blocking: bool
) -> None: ...
def download_bytes(
    host: int, source: Storage, offset: int, nbytes: int, stream: Stream, blocking: bool
) -> None: ...
def prepare_crossing(source: Storage, reader: Stream, writer: Stream) -> None: ...
def copy_bytes(
    to: Storage, to_offset: int, source: Storage, offset: int, nbytes: int, stream: Stream
) -> None: ...
def fill_bytes(to: Storage, offset: int, byte: int, nbytes: int, stream: Stream) -> None: ...
