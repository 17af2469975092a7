"""The generic kernels, which take the operation, the stored types and the layout at run time.

Between them they can run any signature. Their operands are fixed: a generic map has three inputs,
a mask and two outputs, a reduction has an input, a mask and an output, and a scan has no mask.
The map of each family of types can also fold in order, for the methods of ufuncs.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from gpuarray._kernels.codegen import alias, evaluation, expression, instantiation
from gpuarray._kernels.dtypes import BY_CODE
from gpuarray._kernels.geometry import FOLD_THREADS, scan_rows_geometry
from gpuarray._kernels.late_rows import LATE_ROWS
from gpuarray._kernels.operations import OPERATIONS, Loop, Operation
from gpuarray._kernels.reductions import ACCUMULATORS, REDUCTIONS, Reduction, result_code
from gpuarray._kernels.signature import COPY, Geometry, Recipe, Signature

__all__ = [
    "FAMILY_KERNELS",
    "RUN_PADDING",
    "SEGMENT_PADDING",
    "Generic",
    "family_recipe",
    "generic_for",
    "generic_kernels",
    "late_generic",
]

# As `MapOrFold` in core/cuda/ufunc_methods/in_order.cuh asserts.
SEGMENT_PADDING, RUN_PADDING = 216, 1344

_MAP = Geometry(256, 1, 2, 3)
_RAMP = Geometry(256, 1, 8)
_RAMP_TYPES = "lfdFD"
_SCAN_TYPES = {"Fold": "lLfdFD", "Product": "fdFD"}
_FAMILIES = {
    "signed": "?bhil",
    "unsigned": "BHIL",
    "half": "eE",
    "float32": "f",
    "float64": "d",
    "complex": "FD",
}
_FAMILY_OF = {code: family for family, codes in _FAMILIES.items() for code in codes}
_PORTS = "operands/generic_ports.cuh"
_MAP_HEADERS = ("skeletons/map_strided.cuh", _PORTS)


class Generic(NamedTuple):
    """Where a generic kernel is, and how to ask it for one operation."""

    module: str
    name: str
    geometry: Geometry
    operation: int = 0


FAMILY_KERNELS = {
    family: Generic(f"generic_map_{family}", f"map_{family}", _MAP) for family in _FAMILIES
}


def _family(name: str, loop: Loop) -> str:
    return _FAMILY_OF[loop.outputs if name == "where" else loop.inputs[0]]


@cache
def _cases(family: str) -> dict[tuple[str, Loop], int]:
    loops = (
        (name, loop)
        for name, operation in OPERATIONS.items()
        for loop in operation.loops
        if _family(name, loop) == family
    )
    return {key: number for number, key in enumerate(loops)}


def _fold_kernel(skeleton: str, reducer: str, code: str) -> Generic:
    ctype = BY_CODE[code].ctype
    geometry = {
        "reduce_rows": Geometry(FOLD_THREADS, 4, 1),
        "reduce_columns": Geometry(FOLD_THREADS, 1, 1),
        "reduce_combine": Geometry(FOLD_THREADS, 1, 1),
        "scan_columns": Geometry(FOLD_THREADS, 1, 1),
        "scan_rows": scan_rows_geometry(reducer, code),
    }[skeleton]
    family = skeleton if skeleton == "reduce_combine" else skeleton.partition("_")[0]
    return Generic(f"generic_{family}_{ctype}", f"{skeleton}_{reducer.lower()}_{ctype}", geometry)


def _ramp_kernel(code: str) -> Generic:
    return Generic("generic_copy", f"ramp_{BY_CODE[code].ctype}", _RAMP)


def generic_for(signature: Signature) -> Generic:
    """The generic kernel that gives the same bits as the one for `signature`."""
    skeleton, name, computed = signature.skeleton, signature.operation, signature.computed
    if skeleton == "ramp":
        return _ramp_kernel(computed)
    if not skeleton.startswith("map"):
        reducer, mode = REDUCTIONS[name]
        skeleton = "reduce_rows" if skeleton == "reduce_short" else skeleton
        return _fold_kernel(skeleton, reducer, computed[0])._replace(operation=mode)
    if name == COPY:
        return Generic("generic_copy", "map_copy", _MAP)
    nin = OPERATIONS[name].nin
    loop = Loop(computed[:nin], computed[nin:])
    family = _family(name, loop)
    return FAMILY_KERNELS[family]._replace(operation=_cases(family)[name, loop])


def _map_definitions(name: str, body: str) -> str:
    ports = [
        ["CellPort<0>", "CellPort<1>", "CellPort<2>"],
        ["TypedPort<3, bool, bool>"],
        ["CellPort<4>", "CellPort<5>"],
    ]
    parameters = "Cell in0, Cell in1, Cell in2, Cell& out0, Cell& out1"
    skeleton = instantiation(name, "map_strided", ["Wide"], _MAP)
    return expression(name, ports, parameters, body) + skeleton


def _on_cells(operation: Operation, loop: Loop) -> str:
    inputs = [f"from_cell<{BY_CODE[code].ctype}>(in{i})" for i, code in enumerate(loop.inputs)]
    statements, outputs = evaluation(operation, loop, inputs)
    return f"{statements} return {{{', '.join(f'to_cell({value})' for value in outputs)}}};"


def _calling(function: str, cases: str) -> tuple[str, str]:
    """A function of cells with this body, and the statements of a map that call it."""
    return (
        f"GA_NOINLINE Pair<Cell, Cell> {function}(Context context, Cell in0, Cell in1, Cell in2) "
        f"{{\n{cases}}}\n",
        f"const auto r = {function}(context, in0, in1, in2); out0 = r.first; out1 = r.second;",
    )


def late_generic(key: str, computed: str) -> tuple[Recipe, Geometry]:
    """The generic map for one loop of a late row."""
    row, name = LATE_ROWS[key], f"map_{key}_{computed}".replace("?", "z")
    loop = Loop(computed[: row.nin], computed[row.nin :])
    prelude, body = _calling(f"{name}_case", f"  {_on_cells(row, loop)}\n")
    return Recipe(name, (*_MAP_HEADERS, row.header), prelude + _map_definitions(name, body)), _MAP


def family_recipe(family: str) -> Recipe:
    """The kernel that maps or folds with any operation on one family of types."""
    name, lines = FAMILY_KERNELS[family].name, []
    headers = [*_MAP_HEADERS, "ufunc_methods/in_order.cuh"]
    for (operation_name, loop), number in _cases(family).items():
        operation = OPERATIONS[operation_name]
        lines.append(f"    case {number}: {{ {_on_cells(operation, loop)} }}\n")
        headers.append(operation.header)
    cases = f"  switch (context.operation) {{\n{''.join(lines)}  }}\n  return {{}};\n"
    prelude, body = _calling(f"{name}_case", cases)
    both = f"MapOrFold<{name}_only_type, {name}_only_expression, {SEGMENT_PADDING}, {RUN_PADDING}>"
    definitions = prelude + _map_definitions(f"{name}_only", body) + alias(name, both, _MAP)
    return Recipe(name, tuple(headers), definitions)


def _fold_recipe(kernel: Generic, skeleton: str, reducer: str, code: str) -> Recipe:
    name, ctype = kernel.name, BY_CODE[code].ctype
    struct = f"{reducer}<{ctype}, any_mode>"
    headers = (f"skeletons/{skeleton}.cuh", Reduction(reducer, 0).header, _PORTS)
    if skeleton == "reduce_combine":
        return Recipe(name, headers, alias(name, f"ReduceCombine<{struct}>", kernel.geometry))
    mask = ["TypedPort<1, bool, bool>"] if skeleton.startswith("reduce") else []
    output = f"ConvertingPort<{1 + len(mask)}, {BY_CODE[result_code(reducer, code)].ctype}>"
    ports = [[f"ConvertingPort<0, {ctype}>"], mask, [output]]
    definitions = expression(name, ports, f"{ctype} in0, {ctype}& out0", "out0 = in0;")
    definitions += instantiation(name, skeleton, [struct, "Wide"], kernel.geometry)
    return Recipe(name, headers, definitions)


def generic_kernels() -> Iterator[tuple[str, Recipe]]:
    """Each generic kernel with its module, but for the families': those are dedicated too."""
    copy = _map_definitions("map_copy", "out0 = in0; out1 = in1;")
    yield "generic_copy", Recipe("map_copy", _MAP_HEADERS, copy)
    for code in _RAMP_TYPES:
        module, name, _, _ = _ramp_kernel(code)
        struct = f"Ramp<{BY_CODE[code].ctype}, {_RAMP.threads}, {_RAMP.unroll}>"
        yield module, Recipe(name, ("skeletons/ramp.cuh",), alias(name, struct, _RAMP))
    folds = [
        (skeleton, reducer, code)
        for skeletons, types in (
            (("reduce_rows", "reduce_columns", "reduce_combine"), ACCUMULATORS),
            (("scan_rows", "scan_columns"), _SCAN_TYPES),
        )
        for skeleton in skeletons
        for reducer, codes in types.items()
        for code in codes
    ]
    for fold in folds:
        kernel = _fold_kernel(*fold)
        yield kernel.module, _fold_recipe(kernel, *fold)
