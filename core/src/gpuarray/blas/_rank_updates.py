"""Level 2: updates of a matrix by outer products."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gpuarray.blas import _storage
from gpuarray.blas._arguments import (
    Routine,
    arrays,
    check_shape,
    extents,
    named,
    real_only,
    writable,
)
from gpuarray.blas._call import Call, fill, is_row_major

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = [
    "ger",
    "gerc",
    "geru",
    "her",
    "her2",
    "hpr",
    "hpr2",
    "spr",
    "spr2",
    "syr",
    "syr2",
]


def _general(name: str, term: str) -> Routine:
    @named(name, f"`a += alpha * {term}`. Returns `a`.")
    def routine(alpha: Any, x: Any, y: Any, a: ndarray) -> ndarray:
        x, y, target = arrays(x, y, writable(a, "a"))
        check_shape(target, "a", *extents(x, "x", 1), *extents(y, "y", 1))
        if name == "ger":
            real_only(name, x.dtype, "geru or gerc")
        conjugates = name == "gerc"
        if is_row_major(target):
            target, x, y, conjugates = target.T, y.conj() if conjugates else y, x, False
        call = Call(x.dtype, target)
        (factor,) = call.scalars(alpha)
        if target.size:
            operands = (*call.vector(x), *call.vector(y), *call.matrix(target, True))
            call.run("gerc" if conjugates else "geru", *target.shape, factor, *operands)
        return a

    return routine


ger = _general("ger", "outer(x, y)")
geru = _general("geru", "outer(x, y)")
gerc = _general("gerc", "outer(x, conj(y))")


def _update_triangle(name: str, alpha: Any, a: Any, lower: bool, *given: Any) -> None:
    is_packed = name[1] == "p"
    target, *vectors = arrays(writable(a, "ap" if is_packed else "a"), *given)
    (n,) = extents(vectors[0], "x", 1)
    check_shape(vectors[-1], "y", n)
    if name.startswith("sp"):
        real_only(name, target.dtype, name := f"h{name[1:]}")
    is_hermitian = name.startswith("h")
    triangle = (_storage.packed if is_packed else _storage.full)(target, n, lower)
    call = Call(target.dtype, target, conjugated=triangle.turned and is_hermitian)
    (factor,) = call.scalars(alpha, real=(0,) if is_hermitian and len(vectors) == 1 else ())
    if n:
        operands = [part for each in vectors for part in call.vector(each)]
        call.run(name, fill(triangle.lower), n, factor, *operands, *triangle.arguments(call, True))


def _mirrored(names: str, one: str, two: str) -> tuple[Routine, Routine, Routine, Routine]:
    in_full, in_packed = names.split()

    @named(in_full, f"Adds {one} to one triangle of `a`, and returns it.")
    def full(alpha: Any, x: Any, a: ndarray, lower: bool = False) -> ndarray:
        _update_triangle(in_full, alpha, a, lower, x)
        return a

    @named(f"{in_full}2", f"Adds {two} to one triangle of `a`, and returns it.")
    def full_two(alpha: Any, x: Any, y: Any, a: ndarray, lower: bool = False) -> ndarray:
        _update_triangle(f"{in_full}2", alpha, a, lower, x, y)
        return a

    @named(in_packed, f"Adds {one} to the packed triangle `ap`, and returns it.")
    def packed(alpha: Any, x: Any, ap: ndarray, lower: bool = False) -> ndarray:
        _update_triangle(in_packed, alpha, ap, lower, x)
        return ap

    @named(f"{in_packed}2", f"Adds {two} to the packed triangle `ap`, and returns it.")
    def packed_two(alpha: Any, x: Any, y: Any, ap: ndarray, lower: bool = False) -> ndarray:
        _update_triangle(f"{in_packed}2", alpha, ap, lower, x, y)
        return ap

    return full, full_two, packed, packed_two


syr, syr2, spr, spr2 = _mirrored(
    "syr spr", "`alpha * outer(x, x)`", "`alpha * outer(x, y)` and its transpose"
)
her, her2, hpr, hpr2 = _mirrored(
    "her hpr",
    "`alpha * outer(x, conj(x))`, for a real `alpha`,",
    "`alpha * outer(x, conj(y))` and its conjugate transpose",
)
