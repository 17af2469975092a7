"""`gpuarray.vectorize`. This is imported with the package, so the transpiler waits for a call."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import DTypeLike

from gpuarray._core.element import supported_dtype

if TYPE_CHECKING:
    from gpuarray._transpiler.mapping import Mapper

__all__ = ["vectorize"]

_LATER: Any = object()


def _checked(otypes: str | Iterable[DTypeLike] | None) -> tuple[numpy.dtype[Any], ...] | None:
    if otypes is None:
        return None
    if isinstance(otypes, str):
        if unknown := [code for code in otypes if code not in numpy.typecodes["All"]]:
            raise ValueError(f"otypes has {unknown[0]!r}, which is not the character of a dtype")
    elif not isinstance(otypes, Iterable):
        raise ValueError(f"otypes must be a string or a list of dtypes, not {otypes!r}")
    return tuple(map(supported_dtype, otypes))


class vectorize:
    """Compile a Python function of scalars to one kernel, which maps it over broadcast arrays.

    `pyfunc` is translated from its source and is never called, so it may use only the Python that
    `gpuarray.jit` takes. Without it, this returns a decorator. `otypes` gives the dtype of each
    result; by default that is one that holds whatever the function can return. The arguments whose
    names or positions are in `excluded` reach the function whole. `cache` spares NumPy a trial
    call, which is never made here. A `signature` is not supported.
    """

    def __init__(
        self,
        pyfunc: Callable[..., Any] = _LATER,
        otypes: str | Iterable[DTypeLike] | None = None,
        doc: str | None = None,
        excluded: Iterable[str | int] | None = None,
        cache: bool = False,
        signature: str | None = None,
    ) -> None:
        if signature is not None:
            raise NotImplementedError(
                f"vectorize maps functions of scalars, so it takes no signature ({signature!r}): "
                "use array operations, or write the loop in a gpuarray.jit.rawkernel"
            )
        checked = _checked(otypes)
        self.otypes = otypes if isinstance(otypes, str) else checked and list(checked)
        """The dtypes of the results, or None if the function decides them."""
        self.excluded = set(excluded or ())
        """The names and positions of the arguments that reach the function whole."""
        self.cache = cache
        """As it was given. No trial call is made, so there is nothing to keep."""
        self.signature = signature
        """Always None."""
        self.pyfunc = pyfunc
        """The function that is translated."""
        self._doc = doc
        self._mapper: Mapper | None = None
        if pyfunc is not _LATER:
            self._wrap(pyfunc)

    def _wrap(self, pyfunc: Callable[..., Any]) -> None:
        if not callable(pyfunc):
            raise TypeError(
                f"vectorize takes a function, not {pyfunc!r}: as a decorator, give it its options "
                "by keyword"
            )
        self.pyfunc = pyfunc
        functools.update_wrapper(self, pyfunc, updated=())
        if self._doc is not None:
            self.__doc__ = self._doc

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """An array of results, or a tuple of arrays if the function returns a tuple."""
        if self.pyfunc is _LATER:
            if len(args) != 1 or kwargs:
                raise TypeError("this vectorize has no function yet: call it with one, alone")
            self._wrap(args[0])
            return self
        if self._mapper is None or self._mapper.function is not self.pyfunc:
            from gpuarray._transpiler.mapping import Mapper

            self._mapper = Mapper(self.pyfunc)
        return self._mapper(args, kwargs, self.excluded, _checked(self.otypes))

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_mapper": None}
