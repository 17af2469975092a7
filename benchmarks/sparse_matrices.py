"""The benchmarks' sparse matrices, built on the device and alike in every library.

Each function gives the arguments of `csr_matrix`: `(data, indices, indptr)` and the shape. Rows are
sorted, hold no duplicates and have 32-bit indices.
"""

from typing import Any

Arguments = tuple[tuple[Any, Any, Any], tuple[int, int]]


def laplacian(xp: Any, side: int, dtype: str = "f8", dimensions: int = 3) -> Arguments:
    """The positive definite stencil of `2 * dimensions + 1` points, with zeros beyond the grid."""
    n = side**dimensions
    rows, steps = xp.arange(n, dtype="i4"), [side**axis for axis in range(dimensions)]
    before = [rows // step % side > 0 for step in reversed(steps)]
    after = [rows // step % side < side - 1 for step in steps]
    inside = xp.stack([*before, rows >= 0, *after], 1)
    offsets = xp.asarray([*(-step for step in reversed(steps)), 0, *steps], "i4")
    weights = xp.where(offsets == 0, 2 * dimensions, -1).astype(dtype)
    indptr = xp.concatenate([xp.zeros(1, "i8"), inside.sum(1).cumsum()]).astype("i4")
    data = xp.broadcast_to(weights, inside.shape)[inside]
    return (data, (rows[:, None] + offsets)[inside], indptr), (n, n)


def _uniform(xp: Any, count: int, seed: int) -> Any:
    """A hash of the position, since the libraries' generators differ."""
    word = xp.arange(seed * count, (seed + 1) * count, dtype="u8")
    for _ in range(3):
        word = word * 0x5851F42D4C957F2D + 1
        word ^= word >> 31
    return (word >> 11).astype("f8") * 2.0**-53


def power_law(xp: Any, n: int, edges: int, skew: float, dtype: str = "f8") -> Arguments:
    """A directed graph whose degrees follow a power law of exponent `2 + 1 / (skew - 1)`.

    Both ends of an edge are drawn by the same popularity, and the vertices are then shuffled.
    """
    labels = xp.argsort(_uniform(xp, n, 0))
    rows, columns = (
        labels[(_uniform(xp, edges, seed) ** skew * n).astype("i8")] for seed in (1, 2)
    )
    keys = xp.unique(rows * n + columns)
    indptr = xp.searchsorted(keys, xp.arange(n + 1) * n).astype("i4")
    data = (_uniform(xp, keys.size, 3) + 0.5).astype(dtype)
    return (data, (keys % n).astype("i4"), indptr), (n, n)
