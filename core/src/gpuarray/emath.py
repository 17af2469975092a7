"""Functions whose result turns complex where a real one would be NaN: `sqrt(-1)` is `1j`.

The dtype depends on the values, so each waits for a device array that could be out of the domain.
"""

from __future__ import annotations

from typing import Any

from gpuarray._core.array import ndarray
from gpuarray._core.construction import to_array
from gpuarray._routines import ufuncs

__all__ = ["arccos", "arcsin", "arctanh", "log", "log2", "log10", "logn", "power", "sqrt"]


def _as_complex(x: ndarray) -> ndarray:
    # float16 becomes complex128, as in NumPy.
    return x.astype("complex64" if x.dtype.char in "bBhHf" else "complex128")


def _has_negative(given: Any, x: ndarray) -> bool:
    if x.dtype.kind in "buc":
        return False
    return bool(given < 0 if isinstance(given, (int, float)) else (x < 0).any())


def _for_half_line(given: Any) -> ndarray:
    """The argument of a function that is real only from zero up."""
    x = to_array(given)
    return _as_complex(x) if _has_negative(given, x) else x


def _for_unit_interval(given: Any) -> ndarray:
    """The argument of a function that is real only from -1 to 1."""
    x = to_array(given)
    return _as_complex(x) if x.dtype.kind not in "bc" and ((x < -1) | (x > 1)).any() else x


def _apply(name: str, *arguments: ndarray) -> ndarray:
    result: ndarray = getattr(ufuncs, name)(*arguments)
    return result


def sqrt(x: Any) -> ndarray:
    """The square root, which is complex if any of `x` is negative."""
    return _apply("sqrt", _for_half_line(x))


def log(x: Any) -> ndarray:
    """The logarithm to base e, which is complex if any of `x` is negative."""
    return _apply("log", _for_half_line(x))


def log2(x: Any) -> ndarray:
    """The logarithm to base 2, which is complex if any of `x` is negative."""
    return _apply("log2", _for_half_line(x))


def log10(x: Any) -> ndarray:
    """The logarithm to base 10, which is complex if any of `x` is negative."""
    return _apply("log10", _for_half_line(x))


def logn(n: Any, x: Any) -> ndarray:
    """The logarithm of `x` to base `n`, which is complex if any of either is negative."""
    return log(x) / log(n)


def power(x: Any, p: Any) -> ndarray:
    """`x**p`, which is complex if any of `x` is negative. Integers may have negative powers."""
    exponent = to_array(p)
    if exponent.dtype.kind == "i" and _has_negative(p, exponent):
        exponent = exponent.astype(float)
    return _apply("power", _for_half_line(x), exponent)


def arccos(x: Any) -> ndarray:
    """The inverse cosine, which is complex if any of `x` is beyond -1 or 1."""
    return _apply("arccos", _for_unit_interval(x))


def arcsin(x: Any) -> ndarray:
    """The inverse sine, which is complex if any of `x` is beyond -1 or 1."""
    return _apply("arcsin", _for_unit_interval(x))


def arctanh(x: Any) -> ndarray:
    """The inverse hyperbolic tangent, which is complex if any of `x` is beyond -1 or 1."""
    return _apply("arctanh", _for_unit_interval(x))
