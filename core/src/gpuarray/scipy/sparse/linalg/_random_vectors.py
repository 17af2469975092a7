"""Random start vectors, drawn on the device whichever library's generator seeds them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from gpuarray.random import BitGenerator, Generator, RandomState, default_rng

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["device_generator", "random_vectors"]


def device_generator(rng: Any) -> Generator:
    """From one of our generators or NumPy's, which it advances, a seed, or None for entropy."""
    if isinstance(rng, Generator | RandomState | BitGenerator):
        return default_rng(rng)
    if rng is numpy.random or isinstance(rng, numpy.random.RandomState):
        return default_rng(int.from_bytes(rng.bytes(16), "little"))
    return default_rng(int.from_bytes(numpy.random.default_rng(rng).bytes(16), "little"))


def random_vectors(rng: Generator, shape: tuple[int, ...], dtype: numpy.dtype[Any]) -> ndarray:
    """Uniform between -1 and 1, in both parts if complex."""
    parts = (*shape[:-1], shape[-1] * (2 if dtype.kind == "c" else 1))
    vectors: ndarray = (2 * rng.random(parts, dtype=dtype.char.lower()) - 1).view(dtype)
    return vectors
