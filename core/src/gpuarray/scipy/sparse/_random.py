"""Random sparse arrays, drawn on the device. They wait, and their numbers are not SciPy's."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._routines.creation import ones
from gpuarray._routines.manipulation.joining import concatenate
from gpuarray._routines.ordering.sorting import sort
from gpuarray.random import Generator, default_rng, randint
from gpuarray.random._rewinding import drawn_whole
from gpuarray.scipy.sparse._arguments import (
    DType,
    checked_dtype,
    index_dtype,
    plane_of,
    read_shape,
    read_values,
)
from gpuarray.scipy.sparse._base import class_for
from gpuarray.scipy.sparse._ordering import Triplets, canonical_triplets, unravel

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import DTypeLike

    from gpuarray._core.array import ndarray

__all__ = ["rand", "random", "random_array"]

_SEEDS = 2**63 - 1


def _generator(rng: Any, random_state: Any) -> Any:
    """A device generator. Any other kind, and the global state for None, gives it a seed."""
    if rng is not None and random_state is not None:
        raise TypeError("`random_state` is the older name of `rng`: pass only one of them")
    source = random_state if rng is None else rng
    if isinstance(source, Generator):
        return source
    draw = (
        randint if source is None else getattr(source, "integers", getattr(source, "randint", None))
    )
    return default_rng(source if draw is None else int(draw(0, _SEEDS, dtype="i8")))


def _places(rng: Any, shape: tuple[int, int], count: int) -> tuple[ndarray, ndarray]:
    """Distinct coordinates in C order. Every set of that many is equally likely."""
    total, index = math.prod(shape), index_dtype(max(shape))
    if 4 * count >= total or not count:
        return unravel(sort(rng.permutation(total if count else 0)[:count]), shape[1], index)
    drawn = [rng.integers(0, extent, 0, dtype=index) for extent in shape]
    while (missing := count - drawn[0].size) > 0:
        more = (
            rng.integers(0, extent, missing + missing // 4 + 16, dtype=index) for extent in shape
        )
        rows, columns = (concatenate(pair) for pair in zip(drawn, more, strict=True))
        drawn = list(canonical_triplets(Triplets(ones(rows.size, bool), rows, columns, shape))[1:3])
    chosen = sort(rng.permutation(drawn[0].size)[:count])
    return drawn[0][chosen], drawn[1][chosen]


def _values(rng: Any, count: int, dtype: DType) -> Any:
    if dtype.kind in "iu":
        return rng.integers(numpy.iinfo(dtype).min, numpy.iinfo(dtype).max, count, dtype=dtype)
    if dtype.kind == "b":
        return ones(count, dtype)
    real = numpy.finfo(dtype).dtype
    return rng.random(count * dtype.itemsize // real.itemsize, dtype=real).view(dtype)


def _random(is_array: bool, shape: Any, density: float, dtype: Any, rng: Any, sampler: Any) -> Any:
    if not 0 <= density <= 1:
        raise ValueError(f"the density must lie in [0, 1], but is {density}")
    cls, dtype = class_for("coo", is_array), checked_dtype(dtype)
    shape = read_shape(shape, cls._ranks())
    count = min(round(density * math.prod(shape)), math.prod(shape))
    rows, columns = _places(rng, plane_of(shape), count)
    data = read_values(
        _values(rng, count, dtype) if sampler is None else sampler(size=count), dtype
    )
    if data.shape != (count,):
        raise ValueError(
            f"the sampler was asked for {count} values, but gave the shape {data.shape}"
        )
    return cls._wrap(Triplets(data, rows, columns, plane_of(shape)), len(shape))


def random_array(
    shape: Any,
    *,
    density: float = 0.01,
    format: str | None = "coo",
    dtype: DTypeLike | None = None,
    rng: Any = None,
    data_sampler: Callable[..., Any] | None = None,
    random_state: Any = None,
) -> Any:
    """A sparse array with that share of its elements stored, at random places.

    `data_sampler(size=n)` gives the values. By default floats are uniform in [0, 1), and integers
    over their dtype.
    """
    generator = _generator(rng, random_state)
    return drawn_whole(
        generator.bit_generator,
        lambda: _random(True, shape, density, dtype, generator, data_sampler).asformat(format),
    )


def random(
    m: int,
    n: int,
    density: float = 0.01,
    format: str | None = "coo",
    dtype: DTypeLike | None = None,
    rng: Any = None,
    data_rvs: Callable[[int], Any] | None = None,
    *,
    random_state: Any = None,
) -> Any:
    """`random_array`, as a matrix. `data_rvs(n)` gives the values."""
    sampler = None if data_rvs is None else lambda size: data_rvs(size)
    generator = _generator(rng, random_state)
    shape = int(m), int(n)
    return drawn_whole(
        generator.bit_generator,
        lambda: _random(False, shape, density, dtype, generator, sampler).asformat(format),
    )


def rand(
    m: int,
    n: int,
    density: float = 0.01,
    format: str | None = "coo",
    dtype: DTypeLike | None = None,
    rng: Any = None,
    *,
    random_state: Any = None,
) -> Any:
    """`random` with its default values."""
    return random(m, n, density, format, dtype, rng, random_state=random_state)
