"""The BLAS routines on the CPU: those that SciPy exports to Cython, and NumPy for the rest."""

from __future__ import annotations

import ctypes
import re
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._core.array import ndarray
from gpuarray._providers.blas_table import ROUTINES
from gpuarray._providers.host.access import scipy_module, view
from gpuarray._runtime.graph import call_in_order

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import NDArray

__all__ = ["run"]

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@cache
def _subroutine(name: str, dtype: numpy.dtype[Any], count: int) -> Any:
    pattern = ROUTINES[name].names.replace("?", "{S,D,C,Z}").removesuffix("_v2")
    symbol = re.sub(r"\{(.*)\}", lambda m: m[1].split(",")["fdFD".index(dtype.char)], pattern)
    # A few of the complex routines belong to LAPACK.
    exported = scipy_module("linalg.cython_blas").__pyx_capi__
    capsule = (exported | scipy_module("linalg.cython_lapack").__pyx_capi__)[symbol.lower()]
    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * count)
    return prototype(_capsule_pointer(capsule, _capsule_name(capsule)))


def _by_reference(value: str | int | NDArray[Any]) -> Any:
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, numpy.ndarray):
        return value.ctypes.data
    if value >= 1 << 31:
        raise ValueError(
            f"BLAS counts in 32 bits, and {value:,} is too many: work in smaller parts"
        )
    # The low bytes come first, so this suits a BLAS with integers of either width.
    return ctypes.byref(ctypes.c_int64(value))


def _fortran(name: str, dtype: numpy.dtype[Any], *values: Any) -> None:
    _subroutine(name, dtype, len(values))(*map(_by_reference, values))


def _magnitudes(x: NDArray[Any]) -> NDArray[Any]:
    return abs(x.real) + abs(x.imag) if x.dtype.kind == "c" else abs(x)


def _length(x: NDArray[Any]) -> Any:
    sizes = abs(x)
    largest = sizes.max()
    if not 0 < largest < numpy.inf:
        return largest
    return largest * numpy.sqrt(numpy.square(sizes / largest).sum())


# Fortran has no `iamin`, and its functions return their values in ways that vary by compiler.
_REDUCTIONS: dict[str, Callable[..., Any]] = {
    "asum": lambda x: _magnitudes(x).sum(),
    "nrm2": _length,
    "iamax": lambda x: _magnitudes(x).argmax() + 1,
    "iamin": lambda x: _magnitudes(x).argmin() + 1,
}


def _add_matrices(first: str, second: str, *values: Any) -> None:
    _, _, alpha, a, _, beta, b, _, c, _ = values
    c[...] = 0
    for operation, factor, term in ((first, alpha, a), (second, beta, b)):
        if factor != 0:
            c += factor * (
                term if operation == "N" else (term.conj() if operation == "C" else term).T
            )


def _rank_two_update(dtype: numpy.dtype[Any], fill: str, n: int, *values: Any) -> None:
    """No Fortran routine is the complex `syr2`. A strided vector is a matrix of one row."""
    _fortran("syr2k", dtype, fill, "T", n, 1, *values[:-2], numpy.ones((), dtype), *values[-2:])


def _on_host(kind: str, value: Any, dtype: numpy.dtype[Any]) -> Any:
    if isinstance(value, ndarray):
        return view(value, kind.startswith("out"), True)
    if kind.startswith("scalar"):
        return numpy.array(value, dtype.char.lower() if kind.endswith(":real") else dtype)
    return value


def run(name: str, dtype: numpy.dtype[Any], *arguments: Any) -> None:
    """Run one of `ROUTINES`. Its scalars are all numbers, or all arrays."""
    kinds = ROUTINES[name].kinds.split()
    values = [_on_host(kind, each, dtype) for kind, each in zip(kinds, arguments, strict=True)]
    call_in_order(_run_on_host, name, dtype, values)


def _run_on_host(name: str, dtype: numpy.dtype[Any], values: list[Any]) -> None:
    with numpy.errstate(all="ignore"):
        if name in _REDUCTIONS:
            values[-1][...] = _REDUCTIONS[name](values[1])
        elif name == "geam":
            _add_matrices(*values)
        elif name == "syr2" and dtype.kind == "c":
            _rank_two_update(dtype, *values)
        elif name == "trmm":
            _fortran(name, dtype, *values[:-4], *values[-2:])
        else:
            _fortran(name, dtype, *values)
