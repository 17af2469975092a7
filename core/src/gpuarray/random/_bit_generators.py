"""Philox: a key and a counter on the host, from which each draw reserves its blocks.

Every later release must read the states and pickles that this one writes, and go on with the same
values. So a change takes a new version number, and the old ones stay readable.
"""

from __future__ import annotations

import math
import operator
import threading
from collections.abc import Mapping
from typing import Any, Self

import numpy
from numpy.random import SeedSequence
from numpy.random.bit_generator import ISeedSequence, ISpawnableSeedSequence

from gpuarray._core.array import ndarray
from gpuarray._runtime.errors import CUDARuntimeError
from gpuarray._runtime.locks import fork_safe
from gpuarray._runtime.stream import resolve_stream
from gpuarray.random._launch import fill

__all__ = ["XORWOW", "BitGenerator", "MRG32k3a", "Philox", "Philox4x3210"]

_ALGORITHM, _VERSION = "Philox4x32-10", 1
_PERIOD = 1 << 128
_UINT64 = numpy.dtype("u8")


def _seed_sequence(seed: Any) -> ISeedSequence:
    if isinstance(seed, ISeedSequence):
        return seed
    if isinstance(seed, (numpy.random.Generator, numpy.random.BitGenerator)):
        raise TypeError(
            f"NumPy's {type(seed).__name__} cannot draw on the device: pass a seed, a "
            "SeedSequence, or some integers drawn from it"
        )
    return SeedSequence(seed.tolist() if isinstance(seed, ndarray) else seed)


def _wide_integer(value: Any, name: str, bits: int) -> int:
    """An integer below `2**bits`, given whole or as 64-bit words with the lowest first."""
    if numpy.ndim(value) == 0:
        number = operator.index(value)
    else:
        words = [_wide_integer(word, f"each word of {name}", 64) for word in value]
        if 64 * len(words) != bits:
            raise ValueError(f"{name} has {bits} bits, but got {len(words)} words of 64")
        number = sum(word << 64 * place for place, word in enumerate(words))
    if not 0 <= number < 1 << bits:
        raise ValueError(f"{name} must be in [0, 2**{bits}), but got {number}")
    return number


def _plain(seeds: ISeedSequence | None) -> Any:
    """A SeedSequence as built-in values, so that our pickles do not depend on NumPy's."""
    if type(seeds) is not SeedSequence:
        return seeds
    return {
        "entropy": numpy.array(seeds.entropy, object).tolist(),
        "spawn_key": tuple(seeds.spawn_key),
        "pool_size": seeds.pool_size,
        "n_children_spawned": seeds.n_children_spawned,
    }


class BitGenerator:
    """The base of `Philox`, which is the one algorithm that the kernels have."""

    __module__ = "gpuarray.random"
    _seed_seq: ISeedSequence | None

    def __init__(self, seed: Any = None) -> None:
        if not isinstance(self, Philox):
            raise NotImplementedError("BitGenerator is only a base class: use Philox")
        self._seed_seq = _seed_sequence(seed)
        self.lock = fork_safe(threading.RLock())
        """Every draw takes it. Hold it to keep other threads out of a series of draws."""

    @property
    def seed_seq(self) -> ISeedSequence | None:
        """The SeedSequence that made the key, or None if the key was given."""
        return self._seed_seq

    def spawn(self, n_children: int) -> list[Self]:
        """New, independent bit generators, from the next children of `seed_seq`."""
        if not isinstance(self._seed_seq, ISpawnableSeedSequence):
            raise TypeError("only a bit generator that was seeded by a SeedSequence can spawn")
        with self.lock:
            return [type(self)(seeds) for seeds in self._seed_seq.spawn(n_children)]


class Philox(BitGenerator):
    """Philox4x32-10: each value of a 128-bit counter gives a block of 128 bits, under a 64-bit key.

    NumPy's class of this name is Philox4x64-10, and gives other bits. Pass `seed`, which is hashed
    into a key, or `key` itself. The state is on the host, so nothing here waits for the device.
    """

    __module__ = "gpuarray.random"
    _seed_word = 0  # which word of the seed's hash is the key

    def __init__(self, seed: Any = None, counter: Any = None, key: Any = None) -> None:
        if seed is not None and key is not None:
            raise ValueError("pass a seed or a key, not both")
        seeds = _seed_sequence(seed)
        super().__init__(seeds)
        if key is None:
            key = seeds.generate_state(self._seed_word + 1, numpy.uint64)[-1]
        else:
            self._seed_seq = None
        self._key = _wide_integer(key, "key", 64)
        self._counter = 0 if counter is None else _wide_integer(counter, "counter", 128)

    def _reserve(self, blocks: int) -> tuple[int, int, int]:
        """Take the next `blocks` counters. The result fills a `Position` of random/philox.cuh."""
        if resolve_stream(None).capture is not None:
            raise CUDARuntimeError(
                "Random numbers cannot be drawn while a stream is being captured, since every "
                "launch of the graph would repeat them. Draw them into an array between launches."
            )
        return self._skip(blocks)

    def _skip(self, blocks: int) -> tuple[int, int, int]:
        with self.lock:
            key, first = self._key, self._counter
            self._counter = (first + blocks) % _PERIOD
        return key, first, first >> 64  # A launch keeps the low 64 bits of each.

    def random_raw(self, size: Any = None, output: bool = True) -> ndarray | None:
        """The bits as uint64, two to a block. Without `output`, it only moves past them."""
        shape = () if size is None else size
        if not output:
            self._skip(-(-math.prod(numpy.broadcast_shapes(shape)) // 2))
            return None
        words = fill("integers", self, ndarray(shape, _UINT64), 0, 0, 0)
        return words[()] if size is None else words

    def advance(self, delta: int) -> Self:
        """Move the counter by `delta` blocks, forwards or back, and return this object."""
        delta = operator.index(delta)
        if abs(delta) >= _PERIOD:
            raise ValueError(f"delta must be less than the period of 2**128, but got {delta}")
        self._skip(delta)
        return self

    def jumped(self, jumps: int = 1) -> Self:
        """A copy that is `jumps * 2**64` blocks further on."""
        jumps = operator.index(jumps)
        if abs(jumps) >> 64:
            raise ValueError(f"the period holds 2**64 jumps, but got {jumps}")
        copy = type(self)()  # Its own entropy, so that it spawns other children than this one.
        copy.state = self.state
        return copy.advance(jumps << 64)

    @property
    def state(self) -> dict[str, Any]:
        """The key and the counter, in a dict that JSON can hold. Assign one to go on from there."""
        with self.lock:
            position = {"key": self._key, "counter": self._counter}
        return {"bit_generator": _ALGORITHM, "version": _VERSION, "state": position}

    @state.setter
    def state(self, value: Mapping[str, Any]) -> None:
        if not isinstance(value, Mapping):
            raise TypeError(f"state must be a dict, not {type(value).__name__}")
        if value.get("bit_generator") != _ALGORITHM:
            raise ValueError(
                f"state must be that of gpuarray's {_ALGORITHM}, but is for "
                f"{value.get('bit_generator')!r}; NumPy's states do not carry over"
            )
        if value.get("version") != _VERSION:
            raise ValueError(
                f"the state has version {value.get('version')!r}, but this release reads only "
                f"version {_VERSION}: upgrade gpuarray"
            )
        key = _wide_integer(value["state"]["key"], "key", 64)
        counter = _wide_integer(value["state"]["counter"], "counter", 128)
        with self.lock:
            self._key, self._counter = key, counter

    def __getstate__(self) -> dict[str, Any]:
        with self.lock:
            saved = {**self.state, "seed_seq": _plain(self._seed_seq)}
        ours = ("lock", "_seed_seq", "_key", "_counter")
        added = {name: value for name, value in vars(self).items() if name not in ours}
        return {**saved, "attributes": added}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        self.lock = fork_safe(threading.RLock())
        self.state = saved
        seeds = saved["seed_seq"]
        self._seed_seq = SeedSequence(**seeds) if isinstance(seeds, dict) else seeds
        vars(self).update(saved["attributes"])


class Philox4x3210(Philox):
    """`Philox` under CuPy's name. `size`, CuPy's number of parallel states, has no effect."""

    __module__ = "gpuarray.random"

    def __init__(self, seed: Any = None, *, size: int = -1) -> None:
        super().__init__(seed)


class XORWOW(Philox4x3210):
    """Not XORWOW, but `Philox` with another key for each seed. It lets a CuPy program run."""

    __module__ = "gpuarray.random"
    _seed_word = 1


class MRG32k3a(Philox4x3210):
    """Not MRG32k3a, but `Philox` with another key for each seed. It lets a CuPy program run."""

    __module__ = "gpuarray.random"
    _seed_word = 2
