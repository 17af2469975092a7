"""The kernels of spline interpolation and of distances."""

KERNELS = [
    ("ndimage/prefilter.cuh", "ndimage::Prefilter<f64, 48, 13>", 256),
    ("ndimage/prefilter.cuh", "ndimage::ShortPrefilter<f32>", 256),
    ("ndimage/resample.cuh", "ndimage::Resample<f32, f32, 3, 3, i32>", 256),
    ("ndimage/resample.cuh", "ndimage::Resample<u8, f64, 1, 2, i64>", 256, 8),
    ("distance/pairs.cuh", "distance::Tiled<distance::BrayCurtis, true, 4>", 256),
    ("distance/pairs.cuh", "distance::Direct<distance::Minkowski>", 256),
    ("distance/pairs.cuh", "distance::Mahalanobis", 256),
    ("distance/condensed.cuh", "distance::SquareForm<c128>", 256),
]
