"""`Generator`, and how one is made, split and saved."""

from __future__ import annotations

from typing import Any, Self

from gpuarray.random._bit_generators import Philox
from gpuarray.random._sampling import Sampling
from gpuarray.random._univariate import Univariate

__all__ = ["Generator", "default_rng"]


class Generator(Univariate, Sampling):
    """NumPy's `Generator`, drawing on the current device and stream. Its values are not NumPy's.

    Threads may share one. A bad parameter in a device array raises at the next wait.
    """

    __module__ = "gpuarray.random"

    def __init__(self, bit_generator: Philox) -> None:
        if not isinstance(bit_generator, Philox):
            raise TypeError(
                f"a Generator needs gpuarray.random.Philox, but got {bit_generator!r}: "
                "gpuarray.random.default_rng(seed) makes both"
            )
        self._bit_generator = bit_generator

    @property
    def bit_generator(self) -> Philox:
        """The source of the bits, which holds all the state."""
        return self._bit_generator

    def spawn(self, n_children: int) -> list[Self]:
        """New generators, independent of this one, of each other and of its other children."""
        return [type(self)(child) for child in self._bit_generator.spawn(n_children)]

    def __str__(self) -> str:
        return f"{type(self).__name__}({type(self._bit_generator).__name__})"

    def __repr__(self) -> str:
        return f"{self} at 0x{id(self):X}"

    # The format of pickles, which every later release must read. The bit generator has the version.
    def __getstate__(self) -> dict[str, Any]:
        added = {name: value for name, value in vars(self).items() if name != "_bit_generator"}
        return {"bit_generator": self._bit_generator, "attributes": added}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        self._bit_generator = saved["bit_generator"]
        vars(self).update(saved["attributes"])


def default_rng(seed: Any = None) -> Generator:
    """A `Generator` on `Philox`, from integers, a SeedSequence, or the system's entropy for None.

    A Generator is returned as it is. A bit generator, or that of a RandomState, is shared.
    """
    if isinstance(seed, Generator):
        return seed
    bits = getattr(seed, "_bit_generator", seed)
    return Generator(bits if isinstance(bits, Philox) else Philox(bits))
