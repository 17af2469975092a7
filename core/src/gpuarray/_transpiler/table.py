"""Calls the rows of the table of operations, which the built-in ufuncs run too."""

import functools
from collections.abc import Sequence

from gpuarray._core.element import type_code
from gpuarray._core.loop_search import Kind
from gpuarray._core.promotion import resolve_loop
from gpuarray._kernels.codegen import evaluation
from gpuarray._kernels.dtypes import BY_CODE
from gpuarray._kernels.late_rows import ROWS
from gpuarray._kernels.operations import Loop
from gpuarray._transpiler.conversion import spelled
from gpuarray._transpiler.literals import dtype_of
from gpuarray._transpiler.program import Program
from gpuarray._transpiler.values import Number, describe, typed

__all__ = ["call", "loop_for", "promoted"]

_WEAK: dict[str, Kind] = {"i": int, "f": float, "c": complex}


@functools.cache
def _resolved(name: str, kinds: tuple[tuple[str, bool], ...], dtype: str | None) -> Loop:
    inputs = tuple(
        _WEAK[BY_CODE[code].kind] if weak and code != "?" else dtype_of(code)
        for code, weak in kinds
    )
    outputs = (None,) * ROWS[name].nout
    dtypes, _ = resolve_loop(name, inputs, outputs, dtype and dtype_of(dtype), None, "same_kind")
    codes = "".join(map(type_code, dtypes))
    return Loop(codes[: len(kinds)], codes[len(kinds) :])


def loop_for(name: str, operands: Sequence[Number], dtype: str | None = None) -> Loop:
    """The loop that NumPy would choose."""
    try:
        return _resolved(name, tuple((x.type, x.weak) for x in operands), dtype)
    except TypeError as error:
        raise TypeError(f"{name} does not take {' and '.join(map(describe, operands))}") from error


def promoted(a: Number, b: Number) -> str:
    """The type of their sum."""
    return loop_for("add", (a, b)).outputs


def call(program: Program, name: str, loop: Loop, operands: Sequence[Number]) -> list[Number]:
    """Each output of one loop."""
    operation = ROWS[name]
    program.headers.add(operation.header)
    parameters = [f"{BY_CODE[code].ctype} in{i}" for i, code in enumerate(loop.inputs)]
    arguments = list(map(spelled, operands, loop.inputs))
    if operation.faults:
        parameters.append("Errors context")
        safe = not operation.can_fault(loop) or operands[-1].bounds.low >= 0
        arguments.append("Errors{}" if safe else "context")
    body, outputs = evaluation(operation, loop, [f"in{i}" for i in range(operation.nin)])
    named = loop.inputs if len(set(loop.inputs)) > 1 else loop.inputs[:1]  # fFf is not fFF
    types = [BY_CODE[code].ctype for code in named]
    results = []
    for position, (code, output) in enumerate(zip(loop.outputs, outputs, strict=True)):
        function = "_".join([name + str(position) * (operation.nout > 1), *types])
        program.functions[function] = (
            f"GA_INLINE {BY_CODE[code].ctype} {function}({', '.join(parameters)}) {{\n"
            f"  {body}\n  return {output};\n}}\n"
        )
        results.append(typed(f"{function}({', '.join(arguments)})", code))
    return results
