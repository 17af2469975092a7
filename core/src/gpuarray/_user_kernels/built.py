"""A user's module on one device, and the kernels in it."""

from __future__ import annotations

import atexit
import re

from gpuarray._backends.programs import Image, Kernel
from gpuarray._runtime import loss, waiting
from gpuarray._runtime.errors import CUDARuntimeError
from gpuarray._runtime.launch import Function, Module
from gpuarray._runtime.pointer import UnownedMemory
from gpuarray._user_kernels.last_kernels import await_last_kernels
from gpuarray._user_kernels.launching import Launcher
from gpuarray._user_kernels.parameters import Parameter

__all__ = ["Built"]

atexit.register(await_last_kernels)


class Built:
    """A loaded module."""

    def __init__(self, module: Module, image: Image) -> None:
        self.module, self.image = module, image
        self.variables: dict[str, UnownedMemory] = {}
        if b"printf" in image.code or not image.code.startswith(b"\x7fELF"):  # or it is packed
            waiting.confirm_waits()

    def function(self, name: str) -> Function:
        """The kernel with this name, name expression or symbol."""
        symbol = self._kernel(name).symbol
        try:
            return self.module.function(symbol, name)
        except CUDARuntimeError as error:
            if loss.is_loss(error):
                raise
            # Without `extern "C"` the symbol is mangled, and that will do if there is only one.
            pattern = rf"\b_ZL?{len(symbol)}{re.escape(symbol)}(?!I)\w+".encode()
            if len(mangled := set(re.findall(pattern, self.image.code))) == 1:
                return self.module.function(mangled.pop().decode(), name)
            known = f" It has {', '.join(self.image.kernels)}." if self.image.kernels else ""
            raise CUDARuntimeError(
                f"The module has no kernel {name!r}.{known} A template, an overloaded function or "
                "one in a namespace must be listed in a RawModule's name_expressions."
            ) from error

    def launcher(
        self, name: str, parameters: tuple[Parameter, ...] | None = None, cooperative: bool = False
    ) -> Launcher:
        """What launches it. The parameters default to the best that is known of them."""
        function, signature = self.function(name), self._kernel(name).signature
        if parameters is None and signature:
            parameters = tuple(Parameter(*each[:2], 0, *each[2:]) for each in signature.parameters)
        elif parameters is None and (sizes := function.parameter_sizes()) is not None:
            parameters = tuple(Parameter("sized", size) for size in sizes)
        return Launcher(function, parameters, cooperative, signature.threads if signature else 0)

    def _kernel(self, name: str) -> Kernel:
        return self.image.kernels.get(name) or Kernel(name, None)
