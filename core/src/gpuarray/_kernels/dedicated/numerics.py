"""The kernels for convolution, interpolation and other numerical routines."""

from collections.abc import Iterator

from gpuarray._kernels.dedicated.entry import Dedicated
from gpuarray._kernels.dtypes import BY_CODE

__all__ = ["FEW_OUTPUTS", "HORNER_POINTS", "INTERPOLATED_POINTS", "TILED_OUTPUTS", "kernels"]

TILED_OUTPUTS = {"i": 9, "l": 7, "f": 9, "d": 7, "F": 7, "D": 3}
"""The outputs that a thread of the tiled correlation owns, for each type. They must be odd."""
FEW_OUTPUTS = 2
"""The outputs that a block owns in the correlation for few outputs."""
INTERPOLATED_POINTS = 4
"""The points for each thread of the interpolation."""
HORNER_POINTS = {"l": 4, "e": 8, "E": 8, "f": 8, "d": 4, "F": 4, "D": 2}
"""The points at which a thread evaluates a polynomial, for each type."""

# Each kernel's header, its name and struct, and for each type the constant that follows the type.
_TABLE: tuple[tuple[str, str, str, dict[str, int] | dict[str, None]], ...] = (
    ("interpolation", "interpolate", "Interpolate", dict.fromkeys("dD", INTERPOLATED_POINTS)),
    ("correlation", "correlate_tiled", "CorrelateTiled", TILED_OUTPUTS),
    ("correlation", "correlate_few", "CorrelateFew", dict.fromkeys(TILED_OUTPUTS, FEW_OUTPUTS)),
    ("polynomials", "evaluate_polynomial", "EvaluatePolynomial", HORNER_POINTS),
    ("polynomials", "divide_polynomial", "DividePolynomial", dict.fromkeys("eEfdFD")),
    ("polynomials", "expand_roots", "ExpandRoots", dict.fromkeys("fdFD")),
)


def kernels() -> Iterator[Dedicated]:
    """Each kernel of this family, with the name of its dtype at the end of its own."""
    for header, name, struct, constants in _TABLE:
        for code, constant in constants.items():
            element = BY_CODE[code]
            arguments = element.ctype if constant is None else f"{element.ctype}, {constant}"
            yield Dedicated(
                f"{name}_{element.name}",
                f"numerics_{header}",
                f"numerics/{header}.cuh",
                f"{struct}<{arguments}>",
            )
