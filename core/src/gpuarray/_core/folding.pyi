from typing import Any, final

from numpy.typing import DTypeLike

from gpuarray._core.array import ndarray

@final
class Folder:
    def __init__(
        self, name: str, accumulator: DTypeLike, stored: DTypeLike, identity: int | None
    ) -> None: ...
    def reduce(
        self,
        array: ndarray,
        axis: int | tuple[int, ...] | None,
        keepdims: bool,
        where: Any = True,
        out: ndarray | None = None,
        initial: Any = ...,
        correction: float = 0,
        root: bool = False,
    ) -> ndarray: ...
    def scan(self, array: ndarray, axis: int, out: ndarray | None) -> ndarray: ...

def result_like(array: ndarray, shape: tuple[int, ...], dtype: DTypeLike) -> ndarray: ...
def axes_of(array: ndarray, axis: int | tuple[int, ...] | None) -> list[int]: ...
def mask_for(array: ndarray, where: Any) -> ndarray | None: ...
def check_out(result: ndarray, out: object) -> int: ...
def deliver(result: ndarray, out: ndarray) -> ndarray: ...
