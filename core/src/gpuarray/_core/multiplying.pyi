from numpy.typing import DTypeLike

from gpuarray._core.array import ndarray

def check_output(out: object) -> None: ...
def product(
    a: ndarray,
    b: ndarray,
    dtype: DTypeLike,
    rows: bool,
    columns: bool,
    conjugates: bool = False,
    out: ndarray | None = None,
    order: str | None = None,
    method: str | None = None,
) -> ndarray: ...
