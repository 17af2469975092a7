"""The class of the archives that `load` opens."""

from gpuarray._routines.files.archive import NpzFile

__all__ = ["NpzFile"]
