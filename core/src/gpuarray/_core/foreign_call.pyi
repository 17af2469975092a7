from collections.abc import Callable, Iterable
from typing import Any, Self, final

from gpuarray._runtime.stream import Stream

@final
class Parameter:
    def __new__(cls, role: str, detail: object = None, any_dtype: bool = False) -> Self: ...

@final
class ForeignFunction:
    def __new__(
        cls,
        name: str,
        address: int,
        parameters: Iterable[Parameter],
        handle: Callable[[Stream], int] | None,
        failed: Callable[[str, int, int, bool], bool],
        synchronous: bool,
    ) -> Self: ...
    def __call__(self, *arguments: Any) -> Any: ...
