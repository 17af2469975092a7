"""Views that step through memory in ways that slicing cannot."""

from gpuarray._routines.manipulation.windows import as_strided, sliding_window_view
from gpuarray._routines.shaping import broadcast_arrays, broadcast_to

__all__ = ["as_strided", "broadcast_arrays", "broadcast_to", "sliding_window_view"]
