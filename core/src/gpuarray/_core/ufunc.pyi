from types import EllipsisType
from typing import Any, SupportsIndex, TypeAlias, final

import numpy
from numpy.typing import DTypeLike

from gpuarray._core.array import ndarray
from gpuarray._core.ufunc_launch import Launcher
from gpuarray._kernels.operations import Operation

_Out: TypeAlias = ndarray | tuple[ndarray | None, ...] | EllipsisType | None

UFUNCS: dict[str, ufunc]
GENERALIZED_UFUNCS: dict[str, ufunc]

def key_of(function: ufunc) -> str | None: ...
def late_ufunc(key: str, row: Operation, module: str) -> ufunc: ...

@final
class ufunc(Launcher):
    __name__: str
    def __init__(self, *args: object, **options: object) -> None: ...
    @property
    def nargs(self) -> int: ...
    @property
    def types(self) -> list[str]: ...
    @property
    def ntypes(self) -> int: ...
    @property
    def identity(self) -> Any: ...
    @property
    def signature(self) -> str | None: ...
    # An array, or a pair of them if `nout` is 2.
    def __call__(
        self,
        *args: object,
        out: _Out = None,
        where: object = True,
        dtype: DTypeLike | None = None,
        signature: object = None,
        casting: str = "same_kind",
        order: str | None = "K",
        subok: bool = True,
        sig: object = None,
        # Only those with core axes take these.
        axes: list[Any] = ...,
        axis: SupportsIndex = ...,
        keepdims: bool = False,
    ) -> Any: ...
    def reduce(
        self,
        array: object,
        axis: SupportsIndex | tuple[SupportsIndex, ...] | None = 0,
        dtype: DTypeLike | None = None,
        out: _Out = None,
        keepdims: bool = False,
        initial: object = ...,
        where: object = True,
    ) -> Any: ...
    def accumulate(
        self,
        array: object,
        axis: SupportsIndex = 0,
        dtype: DTypeLike | None = None,
        out: _Out = None,
    ) -> Any: ...
    def reduceat(
        self,
        array: object,
        indices: object,
        axis: SupportsIndex = 0,
        dtype: DTypeLike | None = None,
        out: _Out = None,
    ) -> Any: ...
    def outer(self, A: object, B: object, /, **options: Any) -> Any: ...
    def at(self, a: object, indices: object, b: object = None, /) -> None: ...
    def resolve_dtypes(
        self,
        dtypes: tuple[Any, ...],
        *,
        signature: object = None,
        casting: str | None = None,
        reduction: bool = False,
    ) -> tuple[numpy.dtype[Any], ...]: ...
