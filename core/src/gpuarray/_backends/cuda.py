"""The CUDA back end: a toolkit wheel, checked against this core and this machine."""

from __future__ import annotations

import functools
import importlib
import os
import sys
from types import ModuleType

from gpuarray._backends import _cpu_table
from gpuarray._backends.decision import code_for
from gpuarray._backends.interface import Backend, BackendUnavailable, Compiler
from gpuarray._backends.sources import sources_hash
from gpuarray._matrix import TOOLKITS, Toolkit
from gpuarray._version import __version__

__all__ = ["load"]

# What the extension's `start` returns: the driver's own codes, and two below zero.
_MISSING_FUNCTION, _NO_LIBRARY, _NOT_INITIALISED, _STUB, _NO_DEVICE = -2, -1, 3, 34, 100


class _CudaBackend:
    def __init__(self, toolkit: Toolkit, table: object, directory: str) -> None:
        self.name = toolkit.name
        self.table = table
        self._major = toolkit.cuda
        self._directory = directory

    def module_path(self, module: str) -> str:
        return os.path.join(self._directory, "modules", f"{module}.fatbin")

    def compiler(self) -> Compiler | None:
        return self._compiler

    @functools.cached_property
    def _compiler(self) -> Compiler | None:
        from gpuarray._backends import nvrtc

        return nvrtc.find(self._major)


def load(wheel: str) -> Backend:
    """Start the back end of a toolkit wheel (`cuda13x`), or raise `BackendUnavailable`."""
    toolkits = {toolkit.name: toolkit for toolkit in TOOLKITS}
    if wheel not in toolkits:
        raise ValueError(f"{wheel!r} is not a toolkit wheel: use one of {', '.join(toolkits)}")
    toolkit = toolkits[wheel]
    package, extension = _import_matching(wheel)
    capabilities = _start_driver(toolkit, extension)
    _check_architectures(toolkit, package, capabilities)
    return _CudaBackend(toolkit, extension.table(), package.__path__[0])


def _import_matching(wheel: str) -> tuple[ModuleType, ModuleType]:
    name, module = f"gpuarray-{wheel}", f"gpuarray_{wheel}"
    install = f"Run `{sys.executable} -m pip install {name}=={__version__}"
    reinstall = f"{install} --force-reinstall --no-deps`"
    try:
        package = importlib.import_module(module)
        if package.__version__ != __version__:
            cause = f"{name} is version {package.__version__}, but gpuarray-core is {__version__}."
            raise BackendUnavailable(cause, f"{reinstall}.")
        extension = importlib.import_module(f"{module}._table")
    except (ImportError, AttributeError) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == module:
            raise BackendUnavailable(f"{name} is not installed.", f"{install}`.") from None
        raise BackendUnavailable(f"{name} is damaged ({error}).", f"{reinstall}.") from error
    for what, theirs, ours in (
        ("back-end table", extension.abi(), _cpu_table.abi()),
        ("kernel sources", package.SOURCES_HASH, sources_hash()),
    ):
        if theirs != ours:
            cause = f"{name} and gpuarray-core differ in their {what} ({theirs} and {ours})."
            raise BackendUnavailable(cause, f"{reinstall}, or build both from one checkout.")
    return package, extension


def _start_driver(toolkit: Toolkit, extension: ModuleType) -> list[int]:
    """Returns each device's compute capability."""
    error, message, version, capabilities = extension.start()
    driver = f"NVIDIA driver {toolkit.minimum_driver} or newer"
    if error == _NO_LIBRARY:
        raise BackendUnavailable(
            f"There is no NVIDIA driver ({message}).", f"Install {driver}.", no_gpu=True
        )
    if error == _STUB:
        raise BackendUnavailable(
            "libcuda is the CUDA toolkit's stub, not a driver.",
            f"Install {driver}, and take the `stubs` directory off LD_LIBRARY_PATH.",
            no_gpu=True,
        )
    if error == _NO_DEVICE:
        raise BackendUnavailable(
            "The NVIDIA driver reports no GPU.",
            "Check CUDA_VISIBLE_DEVICES, and that `nvidia-smi` lists one.",
            no_gpu=True,
        )
    if error == _MISSING_FUNCTION:
        raise BackendUnavailable(f"{message}.", f"Install {driver}.")
    if error:
        fix = "Run `nvidia-smi`; if that fails too, reboot, or reinstall the NVIDIA driver."
        if error == _NOT_INITIALISED:
            fix = f"If this process was forked from one that used CUDA, spawn it instead. {fix}"
        raise BackendUnavailable(f"The NVIDIA driver failed to start: {message}.", fix)
    major, minor = divmod(version // 10, 100)
    if major < toolkit.cuda:
        raise BackendUnavailable(
            f"The NVIDIA driver supports CUDA {major}.{minor}, "
            f"but gpuarray-{toolkit.name} needs CUDA {toolkit.cuda}.",
            f"Install {driver}.",
        )
    return list(capabilities)


def _check_architectures(toolkit: Toolkit, package: ModuleType, capabilities: list[int]) -> None:
    def runs(architectures: tuple[int, ...], ptx: int | None) -> bool:
        return any(code_for(capability, architectures, ptx) for capability in capabilities)

    if runs(package.ARCHITECTURES, package.PTX):
        return
    found, built = (
        ", ".join(str(number / 10) for number in sorted(set(numbers)))
        for numbers in (capabilities, package.ARCHITECTURES)
    )
    raise BackendUnavailable(
        f"gpuarray-{toolkit.name} has kernels for compute capability {built}, not for {found}.",
        "Build it again with GPUARRAY_CUDA_ARCHS unset or `native`."
        if runs(toolkit.architectures, toolkit.ptx)
        else "Use a newer GPU.",
    )
