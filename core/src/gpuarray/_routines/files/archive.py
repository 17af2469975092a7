"""What `load` returns for a .npz file."""

from __future__ import annotations

from typing import Any

import numpy

from gpuarray._routines.files.contents import uploaded

__all__ = ["NpzFile"]


class NpzFile(numpy.lib.npyio.NpzFile[Any]):
    """The arrays of an open .npz file, by name. Each look-up reads one and uploads it.

    Close it, or use it in a `with` statement. A member that is no array comes as bytes.
    """

    __module__ = "gpuarray.lib.npyio"

    def __getitem__(self, key: str, /) -> Any:
        member = super().__getitem__(key)
        return uploaded(member, "load") if isinstance(member, numpy.ndarray) else member
