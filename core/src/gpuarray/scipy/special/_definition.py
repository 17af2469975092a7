"""Makes a special function a ufunc."""

from gpuarray._core.ufunc import late_ufunc, ufunc
from gpuarray._kernels.operations import Loop, Operation

__all__ = ["define"]

# Fusion's budget for one kernel is a few times this, and the dearest function must fit in one.
_MOST_COST = 150


def define(
    name: str, loops: str, expression: str, header: str, summary: str, cost: int = 40
) -> ufunc:
    """A ufunc that fuses like NumPy's, and is compiled at first use.

    `loops` reads like `"f->f d->d"`, and the first that the inputs fit is chosen. `expression` is
    as in `gpuarray._kernels.operations`. `cost` is roughly the additions that one element takes.
    """
    parsed = tuple(Loop(*loop.split("->")) for loop in loops.split())
    row = Operation(name, parsed, expression, header, summary, cost=min(cost, _MOST_COST))
    return late_ufunc(f"special_{name}", row, "gpuarray.scipy.special")
