from types import EllipsisType
from typing import Any, final

from numpy.typing import DTypeLike

from gpuarray._core.array import ndarray

UFUNCS: dict[str, ufunc]

@final
class ufunc:
    __name__: str
    @property
    def nin(self) -> int: ...
    @property
    def nout(self) -> int: ...
    @property
    def nargs(self) -> int: ...
    @property
    def types(self) -> list[str]: ...
    @property
    def ntypes(self) -> int: ...
    @property
    def identity(self) -> Any: ...
    @property
    def signature(self) -> None: ...
    # An array, or a pair of them if `nout` is 2.
    def __call__(
        self,
        *args: object,
        out: ndarray | tuple[ndarray | None, ...] | EllipsisType | None = None,
        where: object = True,
        dtype: DTypeLike | None = None,
        signature: object = None,
        casting: str = "same_kind",
        order: str | None = "K",
    ) -> Any: ...
