from collections.abc import Sequence
from typing import final

from gpuarray._core.array import ndarray
from gpuarray._core.index_arrays import Index

@final
class Selection:
    def __init__(
        self,
        array: ndarray | None,
        shape: Sequence[int],
        steps: Sequence[int],
        first: int,
        last: int,
        indices: list[Index],
        code: int,
    ) -> None: ...
    def gather(self, out: ndarray | None = None) -> ndarray: ...
    def scatter(self, value: object) -> int: ...
    def positions(self, start: int = 0) -> ndarray: ...
    def check(self) -> None: ...
