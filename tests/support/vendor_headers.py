"""The prototypes and constants in NVIDIA's headers, and in what AMD generates from its own."""

import functools
import importlib
import re
from pathlib import Path
from typing import NamedTuple

_SCALARS = {
    "float32": "float, cufftReal",
    "float64": "double, cufftDoubleReal",
    "complex64": "cuComplex, cuFloatComplex, cufftComplex, float2",
    "complex128": "cuDoubleComplex, cufftDoubleComplex, double2",
    "int32": "int, cusolver_int_t, cufftHandle",
    "int64": "int64_t, long long, long long int",
    "uint64": "size_t",
    "char": "char, signed char",
    "void": "void",
}
_BY_SPELLING = {each: name for name, listed in _SCALARS.items() for each in listed.split(", ")}
_OPAQUE = re.compile(r"\w*(Handle_t|Stream_t|Info_t|Infos_t|Params_t)|hipfftHandle")


class CType(NamedTuple):
    """`base` is a key of `_SCALARS` or an enumeration's name. An opaque type is a `void*`."""

    base: str
    depth: int
    const: bool


class Headers(NamedTuple):
    functions: dict[str, list[str]]
    constants: dict[str, int]
    enumerations: dict[str, list[str]]


def c_type(declaration):
    """Of a parameter, which has a name."""
    words = [word for word in re.findall(r"\w+", declaration) if word != "const"]
    spelling = " ".join(words[:-1] or words)
    depth = declaration.count("*") + declaration.count("[")
    const = declaration.strip().startswith("const")
    if _OPAQUE.fullmatch(spelling):
        return CType("void", depth + 1, const)
    return CType(_BY_SPELLING.get(spelling, spelling), depth, const)


@functools.cache
def nvidias(folder):
    text = "".join(path.read_text(errors="replace") for path in sorted(Path(folder).glob("*.h")))
    text = re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.S)
    prototypes = re.findall(r"API\s+(cu\w+)\s*\(([^()]*)\)\s*;", text)
    constants, enumerations = {}, {}
    for body, name in re.findall(r"typedef\s+enum\s*\w*\s*\{([^}]*)\}\s*(\w+)", text):
        members = re.findall(r"(\w+)\s*=\s*(-?\d\w*)", body)
        constants |= {member: int(value, 0) for member, value in members}
        enumerations[name] = enumerations[f"{name}_t"] = [member for member, _ in members]
    return Headers(
        {name: listed.split(",") for name, listed in prototypes}, constants, enumerations
    )


@functools.cache
def amds():
    functions, constants, enumerations = {}, {}, {}
    for library in ("hip", "hipblas", "hipsolver", "hipfft"):
        module = importlib.import_module(f"rocm.bindings.{library}")
        text = Path(module.__file__).with_name(f"cy{library}.pxd").read_text()
        prototypes = re.findall(r"^cdef \w+ (hip\w+)\(([^()]*)\)", text, re.M)
        functions |= {name: listed.split(",") for name, listed in prototypes}
        for name, body in re.findall(r"enum (\w+):\n((?: {8}\w+\n)+)", text):
            enumerations[name] = members = body.split()
            if values := getattr(module, name, None):
                constants |= {each: int(values[each]) for each in members}
        for name, alias in re.findall(r"ctypedef (\w+) (\w+)\n", text):
            if name in enumerations:
                enumerations[alias] = enumerations[name]
    return Headers(functions, constants, enumerations)
