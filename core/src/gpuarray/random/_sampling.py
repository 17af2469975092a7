"""The methods of `Generator` that choose, shuffle, or draw several variables at once."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray.random import _categories, _choices, _multivariate, _permutations
from gpuarray.random._rewinding import rewinding

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray
    from gpuarray.random._bit_generators import Philox

__all__ = ["Sampling"]


class Sampling:
    """Those that may wait for the device say so."""

    _bit_generator: Philox

    @rewinding
    def choice(
        self,
        a: Any,
        size: Any = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> ndarray:
        """Items of `a` along `axis`, or of `range(a)`, with the probabilities `p` or equal ones.

        `shuffle=False` only permits an order that is not random, which would save nothing here.
        """
        return _choices.choice(self._bit_generator, a, size, replace, p, axis)

    @rewinding
    def permutation(self, x: Any, axis: int = 0) -> ndarray:
        """A copy of `x` with its slices along `axis` in random order, or `range(x)` so ordered."""
        return _permutations.permutation(self._bit_generator, x, axis)

    @rewinding
    def shuffle(self, x: Any, axis: int = 0) -> None:
        """`permutation` in place. It waits for the device if `x` is a list or a NumPy array."""
        _permutations.shuffle(self._bit_generator, x, axis)

    @rewinding
    def permuted(self, x: Any, *, axis: int | None = None, out: ndarray | None = None) -> ndarray:
        """`x` with each line along `axis` in a random order of its own, or with all of it so."""
        return _permutations.permuted(self._bit_generator, x, axis, out)

    @rewinding
    def dirichlet(self, alpha: Any, size: Any = None) -> ndarray:
        """Vectors that sum to 1, with a density proportional to `prod(x ** (alpha - 1))`."""
        return _multivariate.dirichlet(self._bit_generator, alpha, size)

    @rewinding
    def multivariate_normal(
        self,
        mean: Any,
        cov: Any,
        size: Any = None,
        check_valid: str = "warn",
        tol: float = 1e-8,
        *,
        method: str = "svd",
    ) -> ndarray:
        """Normal vectors. It waits for the device, to factor `cov` by `method`.

        `check_valid` says what to do if `cov` is further than `tol` from positive semidefinite.
        """
        bits = self._bit_generator
        return _multivariate.multivariate_normal(bits, mean, cov, size, check_valid, tol, method)

    @rewinding
    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> ndarray:
        """How `n` trials fall into categories. The last has whatever probability is left."""
        return _categories.multinomial(self._bit_generator, n, pvals, size)

    @rewinding
    def multivariate_hypergeometric(
        self, colors: Any, nsample: Any, size: Any = None, method: str = "marginals"
    ) -> ndarray:
        """The items of each colour among `nsample` that are taken without replacement.

        One algorithm serves both methods. "marginals" takes under 10**9 items, "count" under 2**53.
        """
        bits = self._bit_generator
        return _categories.multivariate_hypergeometric(bits, colors, nsample, size, method)
