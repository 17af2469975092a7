"""The methods of ufuncs."""

from collections.abc import Callable
from typing import Any

from gpuarray._routines.ufunc_methods.folds import accumulate, reduce, reduceat
from gpuarray._routines.ufunc_methods.outer import outer
from gpuarray._routines.ufunc_methods.updates import at

__all__ = ["METHODS"]

METHODS: dict[str, Callable[..., Any]] = {
    f"ufunc.{method.__name__}": method for method in (reduce, accumulate, reduceat, outer, at)
}
