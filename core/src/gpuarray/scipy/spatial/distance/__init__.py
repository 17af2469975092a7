"""`scipy.spatial.distance` for device arrays."""

from gpuarray.scipy.spatial.distance import _condensed, _vectors
from gpuarray.scipy.spatial.distance._condensed import *
from gpuarray.scipy.spatial.distance._pairs import cdist, directed_hausdorff, pdist
from gpuarray.scipy.spatial.distance._vectors import *

__all__ = ["cdist", "directed_hausdorff", "pdist"]
__all__ += _condensed.__all__
__all__ += _vectors.__all__
