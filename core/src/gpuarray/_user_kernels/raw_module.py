"""A user's CUDA C++, or a file of compiled kernels."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TextIO

from gpuarray._runtime.pointer import MemoryPointer, UnownedMemory
from gpuarray._runtime.stream import thread_state
from gpuarray._user_kernels.texts import string_tuple

if TYPE_CHECKING:
    from gpuarray._user_kernels.built import Built
    from gpuarray._user_kernels.raw_kernel import RawKernel

__all__ = ["RawModule", "check_name"]


class RawModule:
    """Kernels and their global variables, from CUDA C++ in `code` or from the file at `path`.

    The source is compiled for each device at its first use there, and cached on disk. The file is a
    cubin, PTX or a fatbin, or on ROCm a code object. Modules with equal source and options are one
    module, so they share their variables.

    `options` are NVRTC's, on every back end. `backend="nvcc"` compiles with that on CUDA.
    `name_expressions` lists the instances of templates, and other kernels without C names, that
    `get_function` is to find. `translate_cucomplex` gives the types of `<cuComplex.h>` the
    operators of `complex<T>`. `enable_cooperative_groups` launches all blocks at once, so that a
    grid can sync. The headers that `jitify` asks for are always there.
    """

    __module__ = "gpuarray"

    def __init__(
        self,
        *,
        code: str | None = None,
        path: str | os.PathLike[str] | None = None,
        options: Iterable[str] = (),
        backend: str = "nvrtc",
        translate_cucomplex: bool = False,
        enable_cooperative_groups: bool = False,
        name_expressions: Iterable[str] | None = None,
        jitify: bool = False,
    ) -> None:
        if (code is None) == (path is None):
            raise TypeError("a RawModule takes either `code` or `path`")
        if code is not None and not isinstance(code, str):
            raise TypeError(f"code must be CUDA C++ in a str, not a {type(code).__name__}")
        if backend not in ("nvrtc", "nvcc"):
            raise ValueError(f"backend must be 'nvrtc' or 'nvcc', not {backend!r}")
        self.code = code
        """The CUDA C++, or None if the module comes from a file."""
        self.file_path = None if path is None else os.path.abspath(os.fsdecode(path))
        """The file's absolute path, or None if the module comes from `code`."""
        self.options = string_tuple(options, "options")
        """The options for the compiler, as a tuple."""
        self.backend = backend
        """The compiler to use on CUDA: `"nvrtc"` or `"nvcc"`."""
        self.translate_cucomplex = bool(translate_cucomplex)
        """Whether the types of `<cuComplex.h>` have the operators of `complex<T>`."""
        self.enable_cooperative_groups = bool(enable_cooperative_groups)
        """Whether a launch starts all its blocks at once, so that the grid can sync."""
        expressions = string_tuple(
            () if name_expressions is None else name_expressions, "name_expressions"
        )
        self.name_expressions = tuple(dict.fromkeys(map(_checked_expression, expressions))) or None
        """The C++ names that `get_function` finds, as a tuple, or None if there are none."""
        self.jitify = bool(jitify)
        """As it was given. The headers that it asks for are always there."""
        if backend == "nvcc" and (self.name_expressions or jitify):
            raise ValueError("name_expressions and jitify need backend='nvrtc'")
        if code is None and (
            self.options or self.name_expressions or translate_cucomplex or jitify
        ):
            raise ValueError(
                "a file is compiled already, so options, name_expressions, translate_cucomplex "
                "and jitify cannot apply to it"
            )
        self._label = "module"
        self._modules: dict[int, Built] = {}
        self._kernels: dict[str, RawKernel] = {}

    def compile(self, log_stream: TextIO | None = None) -> None:
        """Compile and load it for the current device now. Warnings are written to `log_stream`."""
        log = self._built(thread_state().device_id).image.log
        if log_stream is not None:
            log_stream.write(log)

    def get_function(self, name: str) -> RawKernel:
        """The kernel with this name, or this one of the `name_expressions`."""
        from gpuarray._user_kernels.raw_kernel import RawKernel

        kernel = self._kernels.get(name) or RawKernel._in_module(self, name)
        kernel._launcher()
        return self._kernels.setdefault(name, kernel)

    def get_global(self, name: str) -> MemoryPointer:
        """The memory of a `__device__` or `__constant__` variable on the current device."""
        device = thread_state().device_id
        built = self._built(device)
        if name not in built.variables:
            address, size = built.module.variable(check_name(name))
            built.variables[name] = UnownedMemory(address, size, None, device)
        return MemoryPointer(built.variables[name], 0)

    def __getstate__(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "path": self.file_path,
            **{name: getattr(self, name) for name in _SETTINGS},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        RawModule.__init__(self, **state)

    def _built(self, device: int) -> Built:
        return self._modules.get(device) or self._modules.setdefault(device, self._load(device))

    def _load(self, device: int) -> Built:
        from gpuarray._user_kernels import raw_sources

        if self.code is None:
            return raw_sources.load_file(str(self.file_path), device)
        return raw_sources.compile_code(
            raw_sources.with_operators(self.code) if self.translate_cucomplex else self.code,
            self._label,
            self.options,
            self.name_expressions or (),
            self.backend == "nvcc",
            device,
        )


_SETTINGS = (
    *("options", "backend", "translate_cucomplex", "enable_cooperative_groups"),
    *("name_expressions", "jitify"),
)


def check_name(name: object) -> str:
    """Raise unless it can be the name of something in a module."""
    if not isinstance(name, str):
        raise TypeError(f"a name must be a str, not {name!r}")
    if not name or not name.isprintable():
        raise ValueError(f"{name!r} is not a name in C++")
    return name


def _checked_expression(text: str) -> str:
    """It goes into generated source, so it must not be able to end a statement there."""
    code = re.sub(r"'[ -&(-\[\]-~]'", "0", check_name(text))
    while (inner := re.sub(r"\(([^()]*)\)", r" \1 ", code)) != code:
        code = inner
    if not re.fullmatch(r"[\w:<>, &*+\-/%|^!~=?.\[\]]+", code) or re.search(
        r"/[/*]|<%|%[>:]", code
    ):
        raise ValueError(
            f"a name expression is the name of a kernel, such as f<float>, not {text!r}"
        )
    return text
