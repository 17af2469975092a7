from typing import Any, final

from gpuarray._core.array import ndarray
from gpuarray._core.index_arrays import Index

def as_index_array(index: object) -> Any: ...
def flat_indices(
    array: ndarray, first: int, last: int, positions: ndarray, distinct: bool
) -> list[Index]: ...

@final
class Entry: ...

@final
class Key: ...
