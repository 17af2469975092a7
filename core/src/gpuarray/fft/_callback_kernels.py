"""Compiles a user's callback into a kernel that calls it for each element."""

from __future__ import annotations

import functools
import re
from typing import TYPE_CHECKING, Any, NamedTuple

from gpuarray._backends.cuda_text import blanked, with_include_replaced
from gpuarray._user_kernels.options import definition

if TYPE_CHECKING:
    from collections.abc import Iterable

    import numpy

    from gpuarray._runtime.launch import Function

__all__ = ["THREADS", "Code", "compiled", "read_code", "source_for"]

THREADS = 256

_TYPES = {"f": "cufftReal", "d": "cufftDoubleReal", "F": "cufftComplex", "D": "cufftDoubleComplex"}
# For each role: the trait that finds its type, its call, and its signature.
_ROLES = {
    "load": (
        "Loads",
        "ga_target[ga_offset] = ::{}(ga_source, ga_offset, ga_info, nullptr)",
        "{} f(void* data, size_t offset, void* info, void* shared)",
    ),
    "store": (
        "Stores",
        "::{}(ga_target, ga_offset, ga_source[ga_offset], ga_info, nullptr)",
        "void f(void* data, size_t offset, {} element, void* info, void* shared)",
    ),
}
_VENDOR_HEADERS = ("cufft.h", "cufftXt.h", "cuComplex.h")
_DEFINE = re.compile(r"(?:-D|--define-macro=) *(.*)", re.DOTALL)


class Code(NamedTuple):
    """A callback's role, the name of its function, and the C++ that defines that."""

    role: str
    name: str
    text: str


def _name_in(text: str, role: str) -> str:
    text = blanked(text)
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


def _definition(option: object) -> str:
    """The directive for a -D option. Nothing in it can reach the lines that follow."""
    if not isinstance(option, str) or not (macro := _DEFINE.fullmatch(option)):
        raise ValueError(f"nvrtc_options can only define macros (-DN=4), but has {option!r}")
    return definition(macro[1])


def read_code(role: str, text: object, name: str | None, options: Iterable[str]) -> Code:
    """Checks the arguments that describe one callback. Nothing is compiled yet."""
    if not isinstance(text, str):
        raise TypeError(f"cb_{role} must be C++ source in a str, not a {type(text).__name__}")
    if "\0" in text:
        raise ValueError(f"cb_{role} has a null character, at which a compiler would stop reading")
    if name and not (isinstance(name, str) and re.fullmatch(r"\w+(::\w+)*", name)):
        raise ValueError(f"cb_{role}_name must be the name of a function, but is {name!r}")
    body = with_include_replaced(text, _VENDOR_HEADERS, "")
    # So that the compiler's messages count the user's lines.
    lines = [*map(_definition, options), f'#line 1 "cb_{role}"', body]
    return Code(role, name or _name_in(text, role), "\n".join(lines))


def source_for(code: Code, dtype: numpy.dtype[Any]) -> str:
    """A translation unit with the kernel `ga_callback_pass`, for elements of this dtype."""
    (trait, call, signature), element = _ROLES[code.role], _TYPES[dtype.char]
    misfit = f"the {code.role} callback for {dtype} must be like {signature.format(element)}"
    parameters = f"{element}* ga_source, {element}* ga_target, ga_u64 ga_offset, void* ga_info"
    lines = (
        '#include "fourier/callbacks.cuh"',
        "using ga_u64 = ga::u64;",
        "template <class F>",
        f"constexpr bool ga_fits = ga::is_same<typename ga::{trait}<F>::type, {element}>;",
        f"GA_INLINE void ga_apply({parameters});",
        f"struct ga_callback {{ static GA_INLINE void apply({parameters}) {{",
        "ga_apply(ga_source, ga_target, ga_offset, ga_info); } };",
        f"GA_KERNEL(ga_callback_pass, ga::CallbackPass<{element}, ga_callback, {THREADS}>)",
        code.text,
        # The user's macros are in force from here, so every name of ours has the prefix.
        '\n#line 1 "gpuarray"',
        f'static_assert(ga_fits<decltype(::{code.name})>, "{misfit}");',
        f"GA_INLINE void ga_apply({parameters}) {{ {call.format(code.name)}; }}\n",
    )
    return "\n".join(lines)


@functools.cache
def compiled(code: Code, dtype: numpy.dtype[Any], device: int) -> Function:
    """The pass for one callback. Like the built-in kernels, it rounds `a * b + c` twice."""
    from gpuarray._user_kernels.building import build

    title = f"The {code.role} callback {code.name} for {dtype}"
    built = build(source_for(code, dtype), ["--fmad=false"], device=device, title=title)
    return built.function("ga_callback_pass")
