"""Roughly what each operation costs, in additions of float32."""

from gpuarray._kernels.dtypes import ElementType
from gpuarray._kernels.late_rows import LATE_ROWS
from gpuarray._kernels.operations import OPERATIONS
from gpuarray._kernels.signature import COPY

__all__ = ["cost_of"]

_LIGHT, _DIVISION, _ELEMENTARY = 1, 5, 14
_FAMILIES = {
    **dict.fromkeys(["arithmetic", "bitwise", "comparison", "magnitude", "rounding"], _LIGHT),
    **dict.fromkeys(["closeness", "decimals", "division", "replacement", "roots"], _DIVISION),
    "representation": _DIVISION,
}
_COSTS = {
    name: _FAMILIES.get(row.header.removeprefix("ops/").removesuffix(".cuh"), _ELEMENTARY)
    for name, row in OPERATIONS.items()
} | {COPY: 0, "divide": _DIVISION, "hypot": _DIVISION, "power": 2 * _ELEMENTARY}


def cost_of(name: str, element: ElementType) -> int:
    """For one element of this type. It only steers what is fused, never a result."""
    if name in LATE_ROWS:
        return LATE_ROWS[name].cost
    cost = _DIVISION if name in ("absolute", "sign") and element.kind == "c" else _COSTS[name]
    return cost * max(1, element.size // 4)
