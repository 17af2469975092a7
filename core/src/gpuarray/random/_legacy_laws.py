"""Makes the methods of `RandomState` that are a `Generator`'s with CuPy's `dtype` at the end."""

from __future__ import annotations

import dataclasses
import inspect
from typing import TYPE_CHECKING, Any

from gpuarray.random._drawing import draw
from gpuarray.random._laws import LAWS
from gpuarray.random._univariate import Univariate

if TYPE_CHECKING:
    from collections.abc import Callable

    from gpuarray._core.array import ndarray

__all__ = ["distribution"]

_GOOD, _BAD, _SAMPLE = LAWS["hypergeometric"].parameters
_LEGACY_LAWS = LAWS | {
    "uniform": LAWS["uniform"]._replace(rules=LAWS["uniform"].rules[:1]),  # either bound first
    "hypergeometric": LAWS["hypergeometric"]._replace(
        parameters=(
            *(
                dataclasses.replace(p, wording="in [0, 2**52)", most=2**52 - 1)
                for p in (_GOOD, _BAD)
            ),
            dataclasses.replace(_SAMPLE, wording="positive", least=1),
        )
    ),
}


def distribution(name: str) -> Callable[..., ndarray]:
    """The method for one of `LAWS`."""
    law, model = _LEGACY_LAWS[name], getattr(Univariate, name)
    shared = [each for each in inspect.signature(model).parameters.values() if each.name != "dtype"]
    dtype = shared[-1].replace(name="dtype", default=float if law.dtype.kind == "f" else int)
    signature = inspect.Signature([*shared, dtype], return_annotation="ndarray")
    defaults = [(each.name, each.default) for each in (*shared[1:], dtype)]
    missing = inspect.Parameter.empty

    def method(self: Any, /, *args: Any, **kwargs: Any) -> ndarray:
        # `signature.bind` would take as long as a small draw.
        values, named = list(args), 0
        for key, default in defaults[len(args) :]:
            values.append(kwargs.get(key, default))
            named += key in kwargs
            if values[-1] is missing:
                raise TypeError(f"{name}() needs the argument {key!r}")
        if named < len(kwargs) or len(values) > len(defaults):
            raise TypeError(
                f"{name}() takes {', '.join(dict(defaults))}, each once, but got {len(args)} "
                f"arguments by position and {list(kwargs)} by name"
            )
        *given, size, wanted = values
        return draw(law, self._bit_generator, given, size, wanted)

    method.__name__, method.__qualname__ = name, f"RandomState.{name}"
    method.__doc__, vars(method)["__signature__"] = model.__doc__, signature
    return method
