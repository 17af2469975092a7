from enum import IntEnum
from typing import final

class Mode(IntEnum):
    RAISE = 0
    WRAP = 1
    CLIP = 2
    STRICT = 3
    SKIP = 4

@final
class Index:
    def __init__(self, values: object, extent: int, step: int, axis: int, mode: int) -> None: ...
