"""Writes the C++ that instantiates a skeleton around an expression."""

from collections.abc import Iterable, Sequence

from gpuarray._kernels.dtypes import BY_CODE
from gpuarray._kernels.geometry import geometry_of
from gpuarray._kernels.late_rows import ROWS
from gpuarray._kernels.operations import Loop, Operation
from gpuarray._kernels.reductions import REDUCTIONS
from gpuarray._kernels.signature import COPY, Geometry, Recipe, Signature

__all__ = ["alias", "evaluation", "expression", "instantiation", "module_source", "specialised"]

# Each skeleton's struct, and the constants that it takes after the expression and the width.
_SKELETONS = {
    "map_packed": ("MapPacked", ("threads", "vector", "unroll")),
    "map_strided": ("MapStrided", ("threads", "unroll")),
    "map_tiled": ("MapTiled", ("threads", "vector")),
    "reduce_rows": ("ReduceRows", ("vector", "unroll")),
    "reduce_short": ("ReduceShort", ("vector", "unroll")),
    "reduce_columns": ("ReduceColumns", ("vector", "unroll")),
    "scan_rows": ("ScanRows", ("vector", "unroll")),
    "scan_columns": ("ScanColumns", ("unroll",)),
}


def evaluation(operation: Operation, loop: Loop, inputs: Sequence[str]) -> tuple[str, list[str]]:
    """Statements that run one loop on `inputs`, and then an expression for each of its outputs."""
    statements = ["Fault* fault = context.fault;"] if operation.faults else []
    for letter, code, value in zip("abc", loop.inputs, inputs, strict=False):
        widened = operation.widens and code in "eE"
        statements.append(f"const auto {letter} = {f'cast<f32>({value})' if widened else value};")
    statements.append(f"const auto result = {operation.expression};")
    parts = ["result"] if operation.nout == 1 else ["result.first", "result.second"]
    outputs = [
        f"cast<{BY_CODE[code].ctype}>({part})"
        for code, part in zip(loop.outputs, parts, strict=True)
    ]
    return " ".join(statements), outputs


def expression(name: str, ports: Sequence[Sequence[str]], parameters: str, body: str) -> str:
    """The struct `<name>_expression`, given its input, mask and output ports."""
    lists = ", ".join(f"Ports<{', '.join(group)}>" for group in ports)
    return (
        f"struct {name}_expression : Expression<{lists}> {{\n"
        f"  static GA_INLINE void apply(const Context& context, {parameters}) {{ {body} }}\n"
        "};\n"
    )


def alias(name: str, struct: str, geometry: Geometry) -> str:
    """Names an instantiated skeleton `<name>_type`."""
    return f"using {name}_type = Resident<{struct}, {geometry.resident}>;\n"


def instantiation(name: str, skeleton: str, arguments: Sequence[str], geometry: Geometry) -> str:
    """The alias `<name>_type`. `arguments` come between the expression and the constants."""
    struct, constants = _SKELETONS[skeleton]
    values = [f"{name}_expression", *arguments, *(str(getattr(geometry, c)) for c in constants)]
    return alias(name, f"{struct}<{', '.join(values)}>", geometry)


def _typed_ports(signature: Signature, nin: int) -> list[list[str]]:
    pairs = list(zip(signature.stored, signature.computed, strict=True))
    groups = [pairs[:nin], [("?", "?")] * signature.masked, pairs[nin:]]
    slots = iter(range(len(pairs) + 1))
    return [
        [f"TypedPort<{next(slots)}, {BY_CODE[s].ctype}, {BY_CODE[c].ctype}>" for s, c in group]
        for group in groups
    ]


def specialised(signature: Signature) -> Recipe:
    """The kernel for exactly this signature, which the build or tier 1 compiles."""
    name, computed = signature.name, [BY_CODE[code].ctype for code in signature.computed]
    headers = [f"skeletons/{signature.skeleton}.cuh"]
    arguments = ["Wide" if signature.wide else "Narrow"]
    nin, parameters, body = 1, f"{computed[0]} in0, {computed[0]}& out0", "out0 = in0;"
    if not signature.skeleton.startswith("map"):
        reduction = REDUCTIONS[signature.operation]
        headers.append(reduction.header)
        arguments.insert(0, f"{reduction.reducer}<{computed[0]}, {reduction.mode}>")
    elif signature.operation != COPY:
        operation = ROWS[signature.operation]
        headers.append(operation.header)
        nin = operation.nin
        loop = Loop(signature.computed[:nin], signature.computed[nin:])
        parameters = ", ".join(
            f"{ctype} in{i}" if i < nin else f"{ctype}& out{i - nin}"
            for i, ctype in enumerate(computed)
        )
        body, outputs = evaluation(operation, loop, [f"in{i}" for i in range(nin)])
        body += "".join(f" out{i} = {value};" for i, value in enumerate(outputs))
    definitions = expression(name, _typed_ports(signature, nin), parameters, body)
    definitions += instantiation(name, signature.skeleton, arguments, geometry_of(signature))
    return Recipe(name, tuple(headers), definitions)


def module_source(recipes: Iterable[Recipe]) -> str:
    """One translation unit that holds these kernels."""
    kernels = list(recipes)
    headers = sorted({header for recipe in kernels for header in recipe.headers})
    return "".join(
        [
            "// Generated by gpuarray._kernels.codegen.\n",
            *(f'#include "{header}"\n' for header in headers),
            "namespace ga {\n",
            *(recipe.definitions for recipe in kernels),
            "}  // namespace ga\n",
            *(f"GA_KERNEL({recipe.name}, ga::{recipe.name}_type)\n" for recipe in kernels),
        ]
    )
