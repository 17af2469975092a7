"""Random numbers, drawn on the device.

A seed gives the same values on every back end and in every release. They are not NumPy's or CuPy's.
"""

from numpy.random import SeedSequence

from gpuarray.random._bit_generators import (
    XORWOW,
    BitGenerator,
    MRG32k3a,
    Philox,
    Philox4x3210,
)
from gpuarray.random._generator import Generator, default_rng

__all__ = [
    "XORWOW",
    "BitGenerator",
    "Generator",
    "MRG32k3a",
    "Philox",
    "Philox4x3210",
    "SeedSequence",
    "default_rng",
]
