"""Defines a ufunc whose device function has the same name and arguments."""

from gpuarray._core.ufunc import ufunc
from gpuarray.scipy.special._definition import define

__all__ = ["row"]


def row(name: str, loops: str, header: str, summary: str, cost: int = 150) -> ufunc:
    """The ufunc of `special::name` in `special/header.cuh`. complex64 is computed in complex128."""
    first = "special::promoted(a)" if "F" in loops else "a"
    arguments = ", ".join([first, "b", "c"][: loops.index("->")])
    expression = f"special::{name}({arguments})"
    return define(name, loops, expression, f"special/{header}.cuh", summary, cost)
