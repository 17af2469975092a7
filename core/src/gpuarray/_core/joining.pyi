from collections.abc import Iterable

from gpuarray._core.array import ndarray

def join_along(
    arrays: Iterable[object], axis: object, out: object, dtype: object, casting: str
) -> ndarray: ...
def join_across(
    arrays: Iterable[object], axis: object, out: object, dtype: object, casting: str
) -> ndarray: ...
