"""The kernels of labelling, measurements, binary morphology and distance transforms."""

_MEASURE = "regions::MeasureRegions"

KERNELS = [
    ("regions/bits.cuh", "regions::PackBits<u64>", 256),
    ("regions/bits.cuh", "regions::PackAlignedBytes", 256),
    ("regions/bits.cuh", "regions::UnpackBits", 256),
    ("regions/erosion.cuh", "regions::Erode<3>", 256),
    ("regions/forest.cuh", "regions::JoinWithinTiles<u64, false>", 256),
    ("regions/forest.cuh", "regions::JoinTiles<u64, true, 3>", 128),
    ("regions/components.cuh", "regions::RankRoots<u64>", 256),
    ("regions/components.cuh", "regions::PaintLabels<u64, false, i64>", 128),
    ("regions/components.cuh", "regions::Flood<u32, true>", 256),
    ("regions/measure.cuh", f"{_MEASURE}<i64, f64, regions::Positions>", 256),
    ("regions/sums.cuh", f"{_MEASURE}<i32, f32, regions::Sums<regions::Term::moment>>", 256),
    ("regions/sums.cuh", "regions::FinishSums", 256),
    ("regions/distance.cuh", "regions::SurveyPieces", 256),
    ("regions/distance.cuh", "regions::NearestInPieces<f64, regions::Metric::euclidean>", 256),
    ("regions/distance.cuh", "regions::NearestAlong<f64, regions::Metric::euclidean>", 256),
]
