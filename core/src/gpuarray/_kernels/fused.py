"""Writes a fused kernel's source from its key, which gpuarray/_core/fusion/encoding.h makes."""

import hashlib
from collections.abc import Iterator
from itertools import islice

from gpuarray._kernels.codegen import evaluation, instantiation
from gpuarray._kernels.costs import cost_of
from gpuarray._kernels.dtypes import TYPES, ElementType
from gpuarray._kernels.geometry import fused_geometry
from gpuarray._kernels.late_rows import NAMES, ROWS
from gpuarray._kernels.operations import Loop
from gpuarray._kernels.reductions import REDUCTIONS
from gpuarray._kernels.signature import COPY, SKELETONS, Geometry, Recipe

__all__ = ["fused_kernel"]

_NONE = 255  # in place of a column, or of an argument that is a constant
_SPACINGS = ("adjacent", "repeated", "spread")


def _carrier(element: ElementType) -> str:
    """A view can put any byte in a bool, and a copy must keep it."""
    return "u8" if element.kind == "b" else element.ctype


def _converted(value: str, source: ElementType, target: ElementType) -> str:
    return f"cast<{target.ctype}>({value}{' != 0' * (source.kind == 'b')})"


class _Reader:
    """Takes a key's instructions in turn. Each method is one of them."""

    def __init__(self, codes: Iterator[int]) -> None:
        self.codes = codes
        self.words = self.cost = 0
        self.headers: list[str] = []
        self.ranges: list[str] = []
        self.boxes = ["Inside<>"]
        self.inputs: list[tuple[str, str]] = []  # each port, and its parameter
        self.loads: list[int] = []  # the size of each that differs between neighbours
        self.types: list[ElementType] = []  # by step
        self.lines: list[str] = []
        self.outputs: list[tuple[int, int]] = []  # the step and the column
        actions = (self.range, self.box, self.load, self.apply, self.select, self.store)
        for code in codes:
            actions[code]()

    def take(self, count: int) -> list[int]:
        return list(islice(self.codes, count))

    def word(self, count: int = 1) -> int:
        self.words += count
        return self.words - count

    def range(self) -> None:
        self.ranges.append(f"Range<{next(self.codes)}, {self.word(2)}>")

    def box(self) -> None:
        port = f"Inside<{', '.join(self.ranges)}>"
        self.inputs.append((port, f"bool inside{len(self.boxes)}"))
        self.boxes.append(port)
        self.ranges.clear()

    def load(self) -> None:
        number, column, spacing, box = self.take(4)
        element = TYPES[number]
        place = f"{-1 if column == _NONE else column}, Spacing::{_SPACINGS[spacing]}"
        port = f"Leaf<{self.word()}, {_carrier(element)}, {place}, {self.boxes[box]}>"
        self.inputs.append((port, f"{_carrier(element)} v{len(self.types)}"))
        self.types.append(element)
        if column != _NONE and _SPACINGS[spacing] != "repeated":
            self.loads.append(element.size)

    def argument(self) -> tuple[str, ElementType]:
        step, number = self.take(2)
        wanted = TYPES[number]
        if step == _NONE:
            return f"operands.constant<{wanted.ctype}>({self.word(1 + (wanted.size > 8))})", wanted
        return _converted(f"v{step}", self.types[step], wanted), wanted

    def apply(self) -> None:
        low, result, stored, rest = self.take(4)
        high, count = divmod(rest, 4)
        name, given, element = NAMES[high << 8 | low], TYPES[result], TYPES[stored]
        values, types = zip(*[self.argument() for _ in range(count)], strict=True)
        statements, value = "", values[0]
        if name != COPY:
            loop = Loop("".join(each.code for each in types), given.code)
            statements, (value,) = evaluation(ROWS[name], loop, values)
            self.headers.append(ROWS[name].header)
        self.cost += cost_of(name, types[-1])
        self.define(element, statements, f"cast<{element.ctype}>({value})")

    def select(self) -> None:
        box, inside, outside = self.take(3)
        self.define(self.types[inside], "", f"inside{box} ? v{inside} : v{outside}")

    def define(self, element: ElementType, statements: str, value: str) -> None:
        name = f"v{len(self.types)}"
        self.lines.append(f"{_carrier(element)} {name}; {{ {statements} {name} = {value}; }}")
        self.types.append(element)

    def store(self) -> None:
        step, column = self.take(2)
        self.outputs.append((step, column))


def fused_kernel(key: bytes) -> tuple[Recipe, Geometry, int]:
    """The kernel with this key, its constants, and the mode of its reducer or 0."""
    number, wide, rank, kept_rank, columns, vector, reduction, stored, finished = key[:9]
    skeleton, reader = SKELETONS[number], _Reader(iter(key[9:]))
    name = f"fused_{skeleton}_{hashlib.sha256(key).hexdigest()[:12]}"
    headers = [f"skeletons/{skeleton}.cuh", "operands/fused_ports.cuh", *reader.headers]
    arguments = [f"Exact<{'Wide' if wide else 'Narrow'}, {rank}, {kept_rank}>"]
    ports, results, mode = [], [], 0
    for step, column in reader.outputs:
        element = reader.types[step]
        if skeleton.startswith("map"):
            ports.append(f"Stored<{reader.word()}, {_carrier(element)}, {column}>")
            results.append((_carrier(element), f"v{step}"))
            continue
        row = REDUCTIONS[NAMES[reduction]]
        mode = row.mode
        headers.append(row.header)
        arguments.insert(0, f"{row.reducer}<{element.ctype}, {mode}>")
        ports.append(f"TypedPort<{column}, {TYPES[stored].ctype}, {TYPES[finished].ctype}>")
        results.append((element.ctype, _converted(f"v{step}", element, element)))
    parameters = [
        "const Context& context",
        "const Operands& operands",
        *(parameter for _, parameter in reader.inputs),
        *(f"{ctype}& out{n}" for n, (ctype, _) in enumerate(results)),
    ]
    body = [*reader.lines, *(f"out{n} = {value};" for n, (_, value) in enumerate(results))]
    inputs = ", ".join(port for port, _ in reader.inputs)
    base = f"Ports<{inputs}>, Ports<{', '.join(ports)}>, {columns}, {max(reader.words, 1)}"
    geometry = fused_geometry(skeleton, vector, reader.loads, reader.cost)
    definitions = (
        f"struct {name}_expression : FusedExpression<{base}> {{\n"
        f"  static GA_INLINE void apply({', '.join(parameters)}) {{\n"
        + "".join(f"    {line}\n" for line in body)
        + "  }\n};\n"
        + instantiation(name, skeleton, arguments, geometry)
    )
    return Recipe(name, tuple(headers), definitions), geometry, mode
