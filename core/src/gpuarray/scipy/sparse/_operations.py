"""Gathers the operations that every format has."""

from gpuarray.scipy.sparse._construction import Constructible
from gpuarray.scipy.sparse._downloading import Downloading
from gpuarray.scipy.sparse._multiplication import Multiplication
from gpuarray.scipy.sparse._reductions import Reductions
from gpuarray.scipy.sparse._shaping import Shaping

__all__ = ["Operations"]


class Operations(Constructible, Downloading, Multiplication, Reductions, Shaping):
    """The base of the formats."""
