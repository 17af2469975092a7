"""What ElementwiseKernel and ReductionKernel share in Python: all but the call and the source."""

from __future__ import annotations

import copyreg
import warnings
from typing import TYPE_CHECKING, Any

import numpy

from gpuarray._kernels.dtypes import TYPES
from gpuarray._user_kernels import declarations
from gpuarray._user_kernels.declarations import Decided, ParameterInfo

if TYPE_CHECKING:
    from gpuarray._user_kernels.built import Built

__all__ = ["ExpressionKernel"]


class ExpressionKernel:
    """The call, which is in Cython, turns to these methods when it meets something new."""

    name: str
    """The kernel's name, as a profiler shows it."""
    in_params: tuple[ParameterInfo, ...]
    """The inputs, each with its `name`, `dtype`, `ctype`, `raw` and `is_const`."""
    out_params: tuple[ParameterInfo, ...]
    """The outputs, described as in `in_params`."""
    params: tuple[ParameterInfo, ...]
    """The inputs and then the outputs."""
    reduce_dims: bool
    """Whether a call may merge neighbouring axes."""
    preamble: str
    """The C++ that comes before the kernel."""
    options: tuple[str, ...]
    """The options for the compiler."""
    _arguments: dict[str, Any]
    _codes: dict[tuple[numpy.dtype[Any], ...], str]
    _fixed: frozenset[str] = frozenset()

    def _define(self, arguments: dict[str, Any], reserved: tuple[str, ...], **more: Any) -> None:
        """Makes read-only attributes of the constructor's arguments, and of `more`."""
        declarations.check_name(arguments["name"], "kernel name")
        ins, outs = declarations.parse_parameters(
            arguments["in_params"], arguments["out_params"], reserved
        )
        fixed = arguments | more | {"in_params": ins, "out_params": outs, "params": ins + outs}
        fixed |= {"_arguments": arguments, "_codes": {}}
        vars(self).update(fixed, __name__=arguments["name"], _fixed=frozenset([*fixed, "_fixed"]))

    def __setattr__(self, name: str, value: object) -> None:
        if name in self._fixed:
            raise AttributeError(f"{name} of a kernel cannot be changed: make a new kernel")
        super().__setattr__(name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        added = {key: value for key, value in vars(self).items() if key not in self._fixed}
        return copyreg.__newobj__, (type(self),), (self._arguments, added)  # type: ignore[attr-defined]

    def __setstate__(self, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
        # A user's subclass may have an `__init__` that takes other arguments.
        public = next(each for each in type(self).__mro__ if ExpressionKernel in each.__bases__)
        public.__init__(self, **state[0])  # type: ignore[misc]
        vars(self).update(state[1])

    def __repr__(self) -> str:
        lists = (" ".join(self._arguments[key].split()) for key in ("in_params", "out_params"))
        return "<{} {}({}) -> ({})>".format(type(self).__name__, self.name, *lists)

    @property
    def cached_codes(self) -> dict[tuple[numpy.dtype[Any], ...], str]:
        """The first source that was compiled for each tuple of array dtypes, for debugging."""
        if not self._codes:
            warnings.warn("No codes are cached: the first call compiles the kernel", stacklevel=2)
        return dict(self._codes)

    @property
    def cached_code(self) -> str:
        """The first source that was compiled, for debugging."""
        if not self._codes:
            raise RuntimeError(f"{self.name} has no code yet: the first call compiles it")
        if len(self._codes) > 1:
            warnings.warn("It was compiled for several types: see cached_codes", stacklevel=2)
        return next(iter(self._codes.values()))

    def _title(self, n: int) -> str:
        return f"argument {self.params[n].name} of {self.name}"

    def _wrong_count(self, count: int) -> str:
        inputs, outputs = (
            ", ".join(each.name for each in group) for group in (self.in_params, self.out_params)
        )
        return (
            f"Wrong number of arguments for {self.name}: it takes {len(self.in_params)} ({inputs})"
            + f", or {len(self.params)} with the outputs ({outputs})" * bool(outputs)
            + f", but got {count}"
        )

    def _settled_type(self, n: int, kinds: bytes) -> numpy.dtype[Any] | None:
        return declarations.settled_type(self.params, n, kinds)

    def _decide_types(self, kinds: bytes) -> Decided:
        return declarations.decide_types(self.name, self.params, kinds)

    def _build(self, source: str, device: int) -> Built:
        from gpuarray._user_kernels.building import build

        return build(source, self.options, device=device, title=f"The kernel {self.name}")

    def _keep_code(self, decided: Decided, source: str) -> None:
        pairs = zip(decided.ids, decided.arrays, strict=True)
        dtypes = tuple(numpy.dtype(TYPES[number].name) for number, array in pairs if array)
        self._codes.setdefault(dtypes, source)
