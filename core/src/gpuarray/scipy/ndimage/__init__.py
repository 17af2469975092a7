"""`scipy.ndimage` for device arrays."""

__all__: list[str] = []
