"""The kernels of image filters."""

import itertools

from gpuarray.scipy.ndimage._networks import network


def _pass(filter, size=0, index="i32"):
    return f"ndimage::Pass<ndimage::{filter}, {size}, {index}>"


def _patches(dtype, filled, filter):
    boxes = "ndimage::Box<1, 3, 3>, ndimage::Box<1, 4, 2>"
    return f"ndimage::Patches<{dtype}, {dtype}, i32, {boxes}, {filled}, ndimage::{filter}>"


_TILES, _WINDOWS, _PATCHES = (
    f"ndimage/{x}.cuh" for x in ("line_tiles", "windows", "window_patches")
)
_PLANES = f"{_pass('Weighted<f32, 17>', 17)}, {_pass('Paired<f32, 129>')}"
_MEDIAN = network(frozenset(itertools.product([0], range(3), range(3))), 4, (1, 4, 2))

KERNELS = [
    ("ndimage/lines.cuh", f"ndimage::Lines<u8, i16, i64, 8, {_pass('Mean<f64>', 3, 'i64')}>", 128),
    (_TILES, f"ndimage::Planes<f32, f32, i32, 16, 128, {_PLANES}>", 384),
    (_TILES, f"ndimage::Rows<f64, f64, i32, 4, 1024, {_pass('Extreme<f64, 1>')}>", 512),
    (_WINDOWS, "ndimage::Windows<u8, f32, ndimage::Correlation<f32, 0>>", 128),
    ("ndimage/margins.cuh", "ndimage::Margins<c128, 32>", 256),
    (_WINDOWS, "ndimage::RankByCounting<u64>", 128),
    (_PATCHES, _patches("i16", 1, "Stepwise<ndimage::Raised<i16, 1, 9>>"), 128),
    (_PATCHES, _patches("f32", 0, "Selection<f32, ndimage::Network>"), 128, 0, _MEDIAN),
    ("ndimage/rank_tiles.cuh", "ndimage::RankTiles<f64>", 256),
]
