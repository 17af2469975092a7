from collections.abc import Sequence
from typing import final

from gpuarray._core.array import ndarray

@final
class Census:
    def __new__(cls, mask: object) -> Census: ...
    @property
    def total(self) -> int: ...
    def positions(self) -> ndarray: ...

def unravel(
    positions: ndarray, shape: Sequence[int], axes_first: bool, missing: int
) -> ndarray: ...
