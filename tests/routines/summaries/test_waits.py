import pytest

import gpuarray


@pytest.mark.parametrize(
    "source",
    [
        "xp.median(x), xp.nanmedian(x, 1)",
        "xp.quantile(x, [0.1, 0.5], 0), xp.nanpercentile(x, x[0], 1)",
        "xp.nanquantile(x, x[0, 1], method='inverted_cdf', weights=x)",
        "xp.histogram(x, 5, (0, 1), True, x), xp.histogram(x, [0, 0.5, 2])",
        "xp.histogramdd(x.T, 2, [(0, 1)] * 2), xp.digitize(x, [1, 0])",
        "xp.average(x, 0, [1, 2], True)",
    ],
)
def test_these_calls_do_not_wait(source):
    x = gpuarray.arange(6).reshape(2, 3) / 6
    gpuarray.arange(2) ** gpuarray.arange(-1, 1)  # any wait would raise this kernel's error
    eval(source, {"xp": gpuarray, "x": x})
    with pytest.raises(ValueError, match="negative integer powers"):
        gpuarray.cuda.Device().synchronize()
