"""The exceptions of the Lanczos method, under the names and codes that SciPy takes from ARPACK."""

from __future__ import annotations

from typing import Any

__all__ = ["ArpackError", "ArpackNoConvergence", "shortfall"]


class ArpackError(RuntimeError):
    """The Lanczos method could not go on. `infodict` maps codes to their explanations."""

    __module__ = "gpuarray.scipy.sparse.linalg"

    def __init__(self, info: Any, infodict: dict[Any, str] | None = None) -> None:
        super().__init__(f"ARPACK error {info}: {(infodict or {}).get(info, 'Unknown error')}")
        self._arguments: tuple[Any, ...] = (info, infodict)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments


class ArpackNoConvergence(ArpackError):
    """The restarts ran out. `eigenvalues` and `eigenvectors` are the pairs that did converge."""

    __module__ = "gpuarray.scipy.sparse.linalg"

    def __init__(self, msg: str, eigenvalues: Any, eigenvectors: Any) -> None:
        super().__init__(-1, {-1: msg})
        self.eigenvalues = eigenvalues
        """The eigenvalues that converged."""
        self.eigenvectors = eigenvectors
        """Their eigenvectors, as columns."""
        self._arguments = (msg, eigenvalues, eigenvectors)


def shortfall(found: int, wanted: int) -> str:
    return f"No convergence: only {found} of {wanted} vectors converged; raise maxiter, ncv or tol"
