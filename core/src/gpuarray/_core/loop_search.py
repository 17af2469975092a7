"""Which loop of a late row a call uses: the first that its inputs fit, as for SciPy's ufuncs."""

import operator
from typing import Any

import numpy

from gpuarray._core.element import type_code
from gpuarray._kernels.operations import Operation

__all__ = ["Kind", "search_loops"]

DType = numpy.dtype[Any]
Kind = DType | type[int] | type[float] | type[complex]
"""An operand's dtype, or the type of a Python scalar, which adapts to the others."""

_LEVELS = {"b": 0, "i": 1, "u": 1}  # and 2 for floats, complex or not
_KINDS_THAT_HOLD = {int: "iufc", float: "fc", complex: "c"}


def search_loops(
    row: Operation, kinds: tuple[Kind | None, ...], signature: object, casting: Any
) -> tuple[DType, ...]:
    """The dtypes that the loop takes and gives. `kinds` has None for each output not given."""
    if len(kinds) != row.nin + row.nout or any(kind is None for kind in kinds[: row.nin]):
        raise TypeError(f"{row.name} needs {row.nin} dtypes for inputs and {row.nout} for outputs")
    inputs = _settled(kinds[: row.nin])
    fixed = _fixed_codes(row, signature)
    loops = [
        tuple(map(numpy.dtype, codes))
        for codes in map("".join, row.loops)
        if all(wanted in (None, code) for wanted, code in zip(fixed, codes, strict=True))
    ]
    strict = casting if casting in ("no", "equiv") else "safe"
    loops.sort(key=lambda loop: not all(map(operator.is_, loop, inputs)))  # an exact match first
    for rule in (strict, casting) if any(fixed) else (strict,):
        for loop in loops:
            if all(_fits(kind, dtype, rule) for kind, dtype in zip(inputs, loop, strict=False)):
                _check_outputs(row, loop[row.nin :], kinds[row.nin :], casting)
                return loop
    given = ", ".join(getattr(kind, "__name__", str(kind)) for kind in inputs)
    known = ", ".join("->".join(loop) for loop in row.loops)
    asked = " with the dtypes asked for" * any(fixed)
    raise TypeError(f"{row.name} has no loop for {given}{asked}; it has {known}")


def _settled(inputs: tuple[Any, ...]) -> list[Kind]:
    """Python scalars adapt only beside an array of their own level or above. Else they are wide."""
    levels = {True: -1, False: -1}
    for kind in inputs:
        is_weak = isinstance(kind, type)
        levels[is_weak] = max(levels[is_weak], _LEVELS.get(numpy.dtype(kind).kind, 2))
    return list(inputs if levels[False] >= levels[True] else map(numpy.dtype, inputs))


def _fits(kind: Kind, dtype: DType, rule: Any) -> bool:
    if isinstance(kind, type):
        return rule == "unsafe" or dtype.kind in _KINDS_THAT_HOLD[kind]
    return bool(numpy.can_cast(kind, dtype, rule))


def _fixed_codes(row: Operation, signature: object) -> list[str | None]:
    count = row.nin + row.nout
    if signature is None:
        return [None] * count
    if isinstance(signature, str) and signature[row.nin : row.nin + 2] == "->":
        signature = tuple(signature.replace("->", ""))
    if not isinstance(signature, tuple):
        raise TypeError(f"a signature is a tuple or a string such as 'd->d', not {signature!r}")
    if len(signature) != count:
        raise ValueError(f"a signature of {row.name} has {count} types, not {len(signature)}")
    return [None if each is None else type_code(each) for each in signature]


def _check_outputs(
    row: Operation, results: tuple[DType, ...], outputs: tuple[Kind | None, ...], casting: Any
) -> None:
    for result, output in zip(results, outputs, strict=True):
        if not numpy.can_cast(result, result if output is None else output, casting):
            raise TypeError(
                f"cannot cast the output of {row.name} from {result} to {output} "
                f"under the casting rule {casting!r}"
            )
