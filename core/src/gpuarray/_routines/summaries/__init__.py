"""Quantiles, histograms and weighted averages."""

from gpuarray._routines.summaries.averages import average
from gpuarray._routines.summaries.counts import bincount
from gpuarray._routines.summaries.histograms import (
    digitize,
    histogram,
    histogram2d,
    histogram_bin_edges,
    histogramdd,
)
from gpuarray._routines.summaries.medians import median, nanmedian
from gpuarray._routines.summaries.quantiles import nanpercentile, nanquantile, percentile, quantile

__all__ = [
    "average",
    "bincount",
    "digitize",
    "histogram",
    "histogram2d",
    "histogram_bin_edges",
    "histogramdd",
    "median",
    "nanmedian",
    "nanpercentile",
    "nanquantile",
    "percentile",
    "quantile",
]
