from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NoReturn, SupportsIndex, TypeAlias

import numpy
from numpy.typing import DTypeLike, NDArray

from gpuarray._core.flags import Flags
from gpuarray._core.operators import Operators
from gpuarray._runtime.device import Device
from gpuarray._runtime.pointer import MemoryPointer

ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
_Axes: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | None

class ndarray(Operators):
    __array_ufunc__: ClassVar[None]
    def __init__(
        self,
        shape: ShapeLike,
        dtype: DTypeLike | None = ...,
        memptr: MemoryPointer | None = None,
        strides: Sequence[SupportsIndex] | None = None,
        order: str | None = "C",
    ) -> None: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def strides(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> numpy.dtype[Any]: ...
    @property
    def ndim(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def itemsize(self) -> int: ...
    @property
    def nbytes(self) -> int: ...
    @property
    def base(self) -> ndarray | None: ...
    @property
    def flags(self) -> Flags: ...
    @property
    def data(self) -> MemoryPointer: ...
    @property
    def device(self) -> Device: ...
    @property
    def T(self) -> ndarray: ...
    @property
    def mT(self) -> ndarray: ...
    @property
    def real(self) -> ndarray: ...
    @real.setter
    def real(self, value: object) -> None: ...
    @property
    def imag(self) -> ndarray: ...
    @imag.setter
    def imag(self, value: object) -> None: ...
    def get(
        self,
        stream: Any = None,
        order: str = "C",
        out: NDArray[Any] | None = None,
        blocking: bool = True,
    ) -> NDArray[Any]: ...
    def set(self, arr: NDArray[Any], stream: Any = None) -> None: ...
    def item(self, *index: SupportsIndex | tuple[SupportsIndex, ...]) -> Any: ...
    def tolist(self) -> Any: ...
    def tobytes(self, order: str = "C") -> bytes: ...
    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn: ...
    def __bool__(self) -> bool: ...
    def __int__(self) -> int: ...
    def __float__(self) -> float: ...
    def __complex__(self) -> complex: ...
    def __index__(self) -> int: ...
    def __round__(self, ndigits: SupportsIndex | None = None) -> Any: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[ndarray]: ...
    def __contains__(self, value: object, /) -> bool: ...
    def __getitem__(self, key: object, /) -> ndarray: ...
    def __setitem__(self, key: object, value: object, /) -> None: ...
    def fill(self, value: object) -> None: ...
    def copy(self, order: str | None = "C") -> ndarray: ...
    def __copy__(self) -> ndarray: ...
    def __deepcopy__(self, memo: object) -> ndarray: ...
    def astype(
        self,
        dtype: DTypeLike | None,
        order: str | None = "K",
        casting: str = "unsafe",
        subok: bool = True,
        copy: bool = True,
    ) -> ndarray: ...
    def view(self, dtype: DTypeLike | None = ...) -> ndarray: ...
    def reshape(
        self, *shape: ShapeLike, order: str | None = "C", copy: bool | None = None
    ) -> ndarray: ...
    def ravel(self, order: str | None = "C") -> ndarray: ...
    def flatten(self, order: str | None = "C") -> ndarray: ...
    def transpose(self, *axes: ShapeLike | None) -> ndarray: ...
    def swapaxes(self, axis1: SupportsIndex, axis2: SupportsIndex) -> ndarray: ...
    def squeeze(self, axis: _Axes = None) -> ndarray: ...
    def diagonal(
        self, offset: SupportsIndex = 0, axis1: SupportsIndex = 0, axis2: SupportsIndex = 1
    ) -> ndarray: ...
    def conjugate(self) -> ndarray: ...
    def conj(self) -> ndarray: ...
    def clip(
        self, min: object = None, max: object = None, out: ndarray | None = None, **options: Any
    ) -> ndarray: ...
    def sum(
        self,
        axis: _Axes = None,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        initial: object = ...,
        where: object = True,
    ) -> ndarray: ...
    def prod(
        self,
        axis: _Axes = None,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        initial: object = ...,
        where: object = True,
    ) -> ndarray: ...
    def min(
        self,
        axis: _Axes = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        initial: object = ...,
        where: object = True,
    ) -> ndarray: ...
    def max(
        self,
        axis: _Axes = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        initial: object = ...,
        where: object = True,
    ) -> ndarray: ...
    def argmin(
        self,
        axis: SupportsIndex | None = None,
        out: ndarray | None = None,
        *,
        keepdims: bool = False,
    ) -> ndarray: ...
    def argmax(
        self,
        axis: SupportsIndex | None = None,
        out: ndarray | None = None,
        *,
        keepdims: bool = False,
    ) -> ndarray: ...
    def any(
        self,
        axis: _Axes = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        *,
        where: object = True,
    ) -> ndarray: ...
    def all(
        self,
        axis: _Axes = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        *,
        where: object = True,
    ) -> ndarray: ...
    def mean(
        self,
        axis: _Axes = None,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        *,
        where: object = True,
    ) -> ndarray: ...
    def var(
        self,
        axis: _Axes = None,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        where: object = True,
        mean: object = None,
    ) -> ndarray: ...
    def std(
        self,
        axis: _Axes = None,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        where: object = True,
        mean: object = None,
    ) -> ndarray: ...
    def cumsum(
        self,
        axis: SupportsIndex | None = None,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
    ) -> ndarray: ...
    def cumprod(
        self,
        axis: SupportsIndex | None = None,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
    ) -> ndarray: ...
