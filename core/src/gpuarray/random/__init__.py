"""Random numbers, drawn on the device.

A seed gives the same values on every back end and in every release. They are not NumPy's or CuPy's.
"""

from numpy.random import SeedSequence

from gpuarray.random import _legacy_functions
from gpuarray.random._bit_generators import (
    XORWOW,
    BitGenerator,
    MRG32k3a,
    Philox,
    Philox4x3210,
)
from gpuarray.random._generator import Generator, default_rng
from gpuarray.random._legacy_functions import *
from gpuarray.random._legacy_state import RandomState

__all__ = [
    "XORWOW",
    "BitGenerator",
    "Generator",
    "MRG32k3a",
    "Philox",
    "Philox4x3210",
    "RandomState",
    "SeedSequence",
    "default_rng",
]
__all__ += _legacy_functions.__all__
