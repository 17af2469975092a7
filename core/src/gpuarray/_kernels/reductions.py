"""The table of reductions. Scans use its folds and products. The build reads this too."""

from typing import NamedTuple

__all__ = ["ACCUMULATORS", "REDUCTIONS", "Reduction", "result_code"]

# As `Mode` in core/cuda/reducers/reducer.cuh.
_ADD, _MULTIPLY, _MINIMUM, _MAXIMUM, _FMIN, _FMAX, _ALL, _AND, _OR, _XOR = range(10)
_SKIP_NAN = 16


class Reduction(NamedTuple):
    """One reduction: a struct of `core/cuda/reducers` in one of its modes."""

    reducer: str
    mode: int

    @property
    def header(self) -> str:
        return f"reducers/{self.reducer.lower()}.cuh"

    @property
    def faults(self) -> bool:
        return self.reducer == "Position" and self.mode >= _SKIP_NAN


REDUCTIONS: dict[str, Reduction] = {
    "sum": Reduction("Fold", _ADD),
    "prod": Reduction("Product", _MULTIPLY),
    "integer_prod": Reduction("Fold", _MULTIPLY),
    "min": Reduction("Fold", _MINIMUM),
    "max": Reduction("Fold", _MAXIMUM),
    "bits_and": Reduction("Fold", _AND),
    "bits_or": Reduction("Fold", _OR),
    "bits_xor": Reduction("Fold", _XOR),
    "nansum": Reduction("Fold", _ADD + _SKIP_NAN),
    "nanprod": Reduction("Product", _MULTIPLY + _SKIP_NAN),
    "nanmin": Reduction("Fold", _FMIN),
    "nanmax": Reduction("Fold", _FMAX),
    "argmin": Reduction("Position", _MINIMUM),
    "argmax": Reduction("Position", _MAXIMUM),
    "nanargmin": Reduction("Position", _MINIMUM + _SKIP_NAN),
    "nanargmax": Reduction("Position", _MAXIMUM + _SKIP_NAN),
    "mean": Reduction("Mean", _ADD),
    "nanmean": Reduction("Mean", _ADD + _SKIP_NAN),
    "var": Reduction("Variance", _ADD),
    "nanvar": Reduction("Variance", _ADD + _SKIP_NAN),
    "count": Reduction("Truth", _ADD),
    "all": Reduction("Truth", _ALL),
}

ACCUMULATORS: dict[str, str] = {
    "Fold": "lLfdFD",
    "Product": "fdFD",
    "Position": "lLfdFD",
    "Mean": "fdFD",
    "Variance": "fdFD",
    "Truth": "?",
}
"""The types that each reducer works in. Narrower integers wrap to the same answer in 64 bits."""


def result_code(reducer: str, accumulator: str) -> str:
    """The type that a reducer finishes in."""
    if reducer in ("Position", "Truth"):
        return "l"
    return accumulator.lower() if reducer == "Variance" else accumulator
