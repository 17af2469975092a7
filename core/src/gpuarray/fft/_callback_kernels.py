"""Compiles a user's callback into a kernel that calls it for each element."""

from __future__ import annotations

import functools
import re
from typing import TYPE_CHECKING, Any, NamedTuple

from gpuarray._backends.interface import CompileError, LibraryUnavailable
from gpuarray._runtime import backend
from gpuarray._runtime.launch import Function, Module

if TYPE_CHECKING:
    from collections.abc import Iterable

    import numpy

__all__ = ["THREADS", "Code", "compiled", "read_code", "source_for"]

THREADS = 256

_TYPES = {"f": "cufftReal", "d": "cufftDoubleReal", "F": "cufftComplex", "D": "cufftDoubleComplex"}
# For each role: the trait that finds its type, its call, and its signature.
_ROLES = {
    "load": (
        "Loads",
        "target[offset] = ::{}(source, offset, info, nullptr)",
        "{} f(void* data, size_t offset, void* info, void* shared)",
    ),
    "store": (
        "Stores",
        "::{}(target, offset, source[offset], info, nullptr)",
        "void f(void* data, size_t offset, {} element, void* info, void* shared)",
    ),
}
_COMMENT = re.compile(r"//.*?$|/\*.*?\*/", re.MULTILINE | re.DOTALL)
_VENDOR_HEADER = re.compile(r'#\s*include\s*[<"](cufft|cufftXt|cuComplex)\.h[>"]')
_DEFINE = re.compile(r"(?:-D|--define-macro=)\s*(\w+)(?:=(.*))?")


class Code(NamedTuple):
    """A callback's role, the name of its function, and the C++ that defines that."""

    role: str
    name: str
    text: str


def _name_in(text: str, role: str) -> str:
    text = _COMMENT.sub(" ", text)
    between = "[^,()]+," * (1 if role == "load" else 2)
    pointer = r"\s*void\s*\*[^,()]*"
    names = re.findall(rf"\bd_{role}CallbackPtr\s*=\s*&?\s*([\w:]+)\s*;", text) or re.findall(
        rf"(\w+)\s*\({pointer},{between}{pointer},{pointer}\)\s*{{", text
    )
    if len(names) != 1:
        raise ValueError(
            f"cb_{role} must have one function like `{_ROLES[role][2].format('T')}`, but has "
            f"{names or 'none'}. Name it with cb_{role}_name, or assign it to d_{role}CallbackPtr."
        )
    return str(names[0])


def read_code(role: str, text: object, name: str | None, options: Iterable[str]) -> Code:
    """Checks the arguments that describe one callback. Nothing is compiled yet."""
    if not isinstance(text, str):
        raise TypeError(f"cb_{role} must be C++ source in a str, not a {type(text).__name__}")
    if name and not re.fullmatch(r"\w+(::\w+)*", name):
        raise ValueError(f"cb_{role}_name must be the name of a function, but is {name!r}")
    lines = []
    for option in options:
        if not (macro := _DEFINE.fullmatch(option)):
            raise ValueError(f"nvrtc_options can only define macros (-DN=4), but has {option!r}")
        lines.append(f"#define {macro[1]} {1 if macro[2] is None else macro[2]}")
    # So that the compiler's messages count the user's lines.
    lines += [f'#line 1 "cb_{role}"', _VENDOR_HEADER.sub("", text)]
    return Code(role, name or _name_in(text, role), "\n".join(lines))


def source_for(code: Code, dtype: numpy.dtype[Any]) -> str:
    """A translation unit with the kernel `ga_callback_pass`, for elements of this dtype."""
    (trait, call, signature), element = _ROLES[code.role], _TYPES[dtype.char]
    misfit = f"the {code.role} callback for {dtype} must be like {signature.format(element)}"
    parameters = f"{element}* source, {element}* target, ga::u64 offset, void* info"
    lines = (
        '#include "fourier/callbacks.cuh"',
        code.text,
        '\n#line 1 "gpuarray"',
        f"static_assert(ga::is_same<ga::{trait}<decltype({code.name})>::type, {element}>,",
        f'"{misfit}");',
        f"struct ga_callback {{ static GA_INLINE void apply({parameters}) {{",
        f"{call.format(code.name)}; }} }};",
        f"GA_KERNEL(ga_callback_pass, ga::CallbackPass<{element}, ga_callback, {THREADS}>)\n",
    )
    return "\n".join(lines)


@functools.cache
def compiled(code: Code, dtype: numpy.dtype[Any], device: int) -> Function:
    """It is not cached on disk, since the source may include files that change."""
    compiler = backend.active().compiler()
    if compiler is None:
        raise LibraryUnavailable(
            "FFT callbacks need a run-time compiler (NVRTC, hipRTC, or on the CPU one for C++), "
            "and none was found. `python -m gpuarray doctor` says how to install it."
        )
    try:
        image = compiler.compile(source_for(code, dtype), backend.properties(device).target)
    except CompileError as error:
        raise CompileError(
            f"The {code.role} callback {code.name} does not compile for {dtype}. {error}"
        ) from None
    return Module.load(device, image).function("ga_callback_pass")
