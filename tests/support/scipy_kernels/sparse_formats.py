"""The kernels of the sparse formats."""

KERNELS = [
    ("sparse/inspect.cuh", "formats::Inspect<i64>", 256),
    ("sparse/entries.cuh", "formats::Expand<i32>", 256),
    ("sparse/entries.cuh", "formats::Scatter<i64>", 256),
    ("sparse/entries.cuh", "formats::Locate<i32>", 256),
    ("sparse/entries.cuh", "formats::ScanDiagonal<i32>", 256),
    ("sparse/merge.cuh", "formats::Merge<c128, i64>", 256),
    ("sparse/diagonals.cuh", "formats::DiagonalProduct<c128, i64>", 256),
]
