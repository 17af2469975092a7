"""`scipy.spatial` for device arrays: `distance`, and `distance_matrix`."""

from gpuarray.scipy.spatial import distance
from gpuarray.scipy.spatial.distance._pairs import distance_matrix

__all__ = ["distance", "distance_matrix"]
