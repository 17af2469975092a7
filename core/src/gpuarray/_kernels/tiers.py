"""Finds the function for a signature: precompiled on tier 0, compiled or cached on tier 1."""

import threading
import warnings
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from gpuarray._backends.sources import sources_hash
from gpuarray._kernels import background
from gpuarray._kernels.catalogue import hot_kernels
from gpuarray._kernels.codegen import module_source, specialised
from gpuarray._kernels.dedicated import dedicated_kernels
from gpuarray._kernels.generic import generic_for, late_generic
from gpuarray._kernels.geometry import geometry_of
from gpuarray._kernels.late_rows import LATE_ROWS
from gpuarray._kernels.reductions import REDUCTIONS
from gpuarray._kernels.signature import Geometry, Recipe, Signature
from gpuarray._runtime import backend, loss
from gpuarray._runtime.launch import Function, Module

__all__ = [
    "Loaded",
    "at_first_use",
    "compile_later",
    "compile_now",
    "dedicated",
    "dedicated_threads",
    "fuse_later",
    "fuse_now",
    "generic",
    "need_compiler",
    "precompiled",
]


class Loaded(NamedTuple):
    """A kernel that is ready to launch on one device."""

    function: Function
    geometry: Geometry
    generic: bool
    operation: int


@cache
def _module(device: int, name: str) -> Module:
    return Module.open(device, backend.active().module_path(name))


def _as_loaded(function: Function, signature: Signature) -> Loaded:
    mode = 0 if signature.skeleton.startswith("map") else REDUCTIONS[signature.operation].mode
    return Loaded(function, geometry_of(signature), False, mode)


def generic(signature: Signature, device: int) -> Loaded:
    """The generic kernel that can run `signature`."""
    if signature.operation in LATE_ROWS:
        recipe, geometry = late_generic(signature.operation, signature.computed)
        return Loaded(at_first_use(recipe, device), geometry, True, 0)
    module, name, geometry, operation = generic_for(signature)
    return Loaded(_module(device, module).function(name), geometry, True, operation)


def dedicated(name: str, device: int) -> Function:
    """The dedicated kernel of this name."""
    return _module(device, dedicated_kernels()[name].module).function(name)


def dedicated_threads(name: str) -> int:
    """The block size of the dedicated kernel of this name."""
    return dedicated_kernels()[name].threads


def precompiled(signature: Signature, device: int) -> Loaded | None:
    """The specialised kernel, if the wheel ships it.

    It ships none of a late row's, so the commonest is compiled now, in place of the generic one.
    """
    if signature.operation in LATE_ROWS:
        is_common = signature.skeleton == "map_packed" and signature.stored == signature.computed
        return compile_now(signature, device) if is_common and not signature.masked else None
    module = hot_kernels().get(signature)
    if module is None:
        return None
    return _as_loaded(_module(device, module).function(signature.name), signature)


def compile_now(signature: Signature, device: int) -> Loaded | None:
    """The specialised kernel from the disk cache or the compiler; None with no compiler."""
    function = _built(specialised(signature), device)
    return None if function is None else _as_loaded(function, signature)


def fuse_now(key: bytes, device: int) -> Loaded | None:
    """Likewise the fused kernel with this key."""
    from gpuarray._kernels.fused import fused_kernel

    recipe, geometry, mode = fused_kernel(key)
    function = _built(recipe, device)
    return None if function is None else Loaded(function, geometry, False, mode)


def need_compiler(title: str) -> None:
    """Raise `LibraryUnavailable`, with the way to get one, if there is no compiler for `title`."""
    from gpuarray._backends.missing_compiler import required_compiler

    required_compiler(backend.active(), title)


@cache
def at_first_use(recipe: Recipe, device: int) -> Function:
    """A kernel that no wheel ships, from the disk cache or the compiler."""
    need_compiler(f"The kernel {recipe.name}")
    function = _built(recipe, device)
    assert function is not None
    return function


def _built(recipe: Recipe, device: int) -> Function | None:
    from gpuarray._cache import entries  # its imports are slow, and tier 0 needs none

    compiler = backend.active().compiler()
    if compiler is None:
        return None
    source, target = module_source([recipe]), backend.properties(device).target
    key = entries.key_for(source, target, compiler.identity, sources_hash())
    if (image := entries.read(key)) is not None:
        try:
            return Module.load(device, image).function(recipe.name)
        except RuntimeError as error:
            if loss.is_loss(error):
                raise
            # It was built on another machine that shares the cache.
    image = compiler.compile(source, target)
    entries.write(key, image)
    return Module.load(device, image).function(recipe.name)


_broken = False


def compile_later(signature: Signature, device: int, deliver: Callable[[Loaded], None]) -> None:
    """Hand the specialised kernel to `deliver` from the background thread, if it can be built."""
    background.submit(_job(signature.name, lambda: compile_now(signature, device), deliver))


def fuse_later(key: bytes, device: int, deliver: Callable[[Loaded], None]) -> None:
    """Likewise a fused kernel. It goes first, since it gains more."""
    background.submit(_job("a fused kernel", lambda: fuse_now(key, device), deliver), first=True)


def _job(
    name: str, build: Callable[[], Loaded | None], deliver: Callable[[Loaded], None]
) -> Callable[[], None]:
    def job() -> None:
        global _broken
        try:
            if not _broken and (loaded := build()) is not None:
                deliver(loaded)
        except MemoryError:
            pass  # the device is full for now, and the generic kernel goes on serving
        except Exception as error:
            if loss.put_off(error):
                return
            is_first, _broken = not _broken, True
            if is_first and threading.main_thread().is_alive():  # at exit, compilers refuse work
                _report(name, error)

    return job


def _report(name: str, error: Exception) -> None:
    message = (
        f"gpuarray could not compile {name}, so it keeps to its precompiled kernels, "
        f"which give the same results. Set GPUARRAY_JIT=off to skip the attempt. {error}"
    )
    try:
        warnings.warn(message, RuntimeWarning, stacklevel=1)
    except RuntimeWarning as warning:  # warnings are errors, but this thread has no caller
        warnings.showwarning(warning, RuntimeWarning, __file__, 0)
