"""Brings a sparse object to the host, as SciPy's or as text."""

from __future__ import annotations

from typing import Any

from gpuarray._core.array import ndarray
from gpuarray.scipy.sparse._base import Sparse

__all__ = ["Downloading"]


class Downloading(Sparse):
    """The methods whose results are on the host."""

    maxprint = 50
    """The most entries that `str` shows."""

    def get(self, stream: Any = None) -> Any:
        """SciPy's object of the same class, on the host. It waits."""
        import scipy.sparse

        def download(part: Any) -> Any:
            return part.get(stream) if isinstance(part, ndarray) else tuple(map(download, part))

        name = f"{self.format}_{'array' if self._is_array else 'matrix'}"
        with self.device:
            return getattr(scipy.sparse, name)(download(self._parts()), shape=self._shape)

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} of shape {self._shape} and dtype {self.dtype}, "
            f"storing {self.nnz}>"
        )

    def __str__(self) -> str:
        with self.device:
            entries, most = self._triplets(), self.maxprint
        count = entries.data.size

        def lines(part: slice) -> list[str]:
            places = zip(*(a[part].tolist() for a in entries.coords(self.ndim)), strict=True)
            return [f"  {at}\t{x}" for at, x in zip(places, entries.data[part].get(), strict=True)]

        if count <= most:
            return "\n".join([repr(self), *lines(slice(None))])
        head, tail = slice(most // 2), slice(count - (most - most // 2), None)
        return "\n".join([repr(self), *lines(head), "  ...", *lines(tail)])
