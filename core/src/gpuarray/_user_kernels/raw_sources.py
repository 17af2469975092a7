"""The two things that a `RawModule` is loaded from: source, and a compiled file."""

from __future__ import annotations

import functools

from gpuarray._backends.cuda_text import with_include_replaced
from gpuarray._backends.programs import Image
from gpuarray._runtime import backend, loss
from gpuarray._runtime.errors import CUDARuntimeError
from gpuarray._runtime.launch import Module
from gpuarray._user_kernels.building import build
from gpuarray._user_kernels.built import Built

__all__ = ["compile_code", "load_file", "with_operators"]


def with_operators(code: str) -> str:
    """`code` with our `<cuComplex.h>`, whose types are `complex<T>`."""
    bridge = '#include "dialect/cucomplex_bridge.cuh"'
    return with_include_replaced(code, ("cuComplex.h",), bridge)


def compile_code(
    code: str,
    label: str,
    options: tuple[str, ...],
    expressions: tuple[str, ...],
    offline: bool,
    device: int,
) -> Built:
    """The label is not in the source, so that kernels with the same code share one compile."""
    source = '#line 1 "kernel.cu"\n' + code.removeprefix("\ufeff")
    title = f"The {label}"
    return build(
        source, options, device=device, title=title, name_expressions=expressions, offline=offline
    )


def load_file(path: str, device: int) -> Built:
    """The file is read each time, since it may have been built anew."""
    with open(path, "rb") as file:
        code = file.read()
    if backend.active().toolkit is None:
        raise CUDARuntimeError(
            f"The CPU back end cannot run {path}, since a file holds a GPU's code. "
            "Pass the source as `code` instead."
        )
    try:
        return _loaded(code, device)
    except CUDARuntimeError as error:
        if loss.is_loss(error):
            raise
        raise CUDARuntimeError(f"{path} cannot be loaded. {error}") from None


@functools.cache
def _loaded(code: bytes, device: int) -> Built:
    return Built(Module.load(device, code), Image(code, "", {}))
