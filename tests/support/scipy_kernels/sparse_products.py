"""The kernels of sparse products and of substitution."""

KERNELS = [
    (f"sparse_products/{header}.cuh", f"sparse_products::{struct}", *more)
    for header, struct, *more in (
        ("tiles", "FindCuts<i64>", 128),
        ("tiles", "AddCarries<c128, i64>", 128),
        ("times_vector", "TimesVector<c128, i64, 4>", 256),
        ("times_columns", "TimesColumns<u32, i32, 4, 4>", 256),
        ("transposed", "ScatterProducts<c128, i64, 4>", 256),
        ("pieces", "MeasureEntries<i64>", 256),
        ("pieces", "ClassifyRows<i64>", 256),
        ("sort_pieces", "SortPieces<f64, i64, u64>", 256, 4),
        ("join_pieces", "MergePieces<c128, i64>", 256),
        ("join_pieces", "SumPieces<c128, i64>", 256),
        ("join_pieces", "PackPieces<c128, i64>", 256),
        ("substitution", "Substitute<c128, i64>", 256),
    )
]
