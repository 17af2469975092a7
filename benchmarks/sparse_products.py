"""Products of sparse matrices with vectors, dense matrices and one another, timed as in ops.py.

python sparse_products.py cupy gpuarray [--json FILE]
"""

from typing import Any

from harness import Cases, Put, main, scipy_module
from sparse_matrices import laplacian, power_law


def cases(name: str, xp: Any, put: Put) -> Cases:
    sparse = scipy_module(name, "sparse")

    def times(a: Any, *width: int) -> tuple[Any, int]:
        x = xp.sin(xp.arange(a.shape[1] * (width[0] if width else 1), dtype="f8"))
        x = x.astype(a.dtype).reshape(-1, *width)
        return lambda: a @ x, a.data.nbytes + a.indices.nbytes + a.indptr.nbytes + 2 * x.nbytes

    def squared(a: Any) -> tuple[Any, int]:
        return lambda: (a @ a).data, 0

    grid = sparse.csr_matrix(*laplacian(xp, 160))
    graph = sparse.csr_matrix(*power_law(xp, 4_000_000, 48_000_000, 3))
    small_grid = sparse.csr_matrix(*laplacian(xp, 10))
    small_graph = sparse.csr_matrix(*power_law(xp, 130_000, 1_000_000, 2.5))
    return {
        "small spmv": (times(small_grid)[0], 0),
        "spmv grid f64": times(grid),
        "spmv grid f32": times(grid.astype("f4")),
        "spmv graph f64": times(graph),
        "spmv graph f32": times(graph.astype("f4")),
        "transposed grid": times(grid.T),
        "transposed graph": times(graph.T),
        "spmm grid 4": times(grid, 4),
        "spmm grid 32": times(grid, 32),
        "spmm graph 4": times(graph, 4),
        "spmm graph 32": times(graph, 32),
        "transposed graph 32": times(graph.T, 32),
        "small spgemm": squared(small_grid),
        "spgemm grid f64": squared(grid),
        "spgemm grid f32": squared(grid.astype("f4")),
        "spgemm graph f64": squared(small_graph),
        "spgemm graph f32": squared(small_graph.astype("f4")),
    }


if __name__ == "__main__":
    main(cases)
