"""A row of the page, and how its error is measured."""

from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

import numpy as np
from mpmath import mp  # type: ignore[import-untyped, unused-ignore]

import gpuarray
from ci.special_accuracy.domains import Domain, Draw
from gpuarray.scipy import special

__all__ = ["ABSOLUTE", "PRECISIONS", "Case", "Floor", "Worst"]

PRECISIONS = (np.float32, np.float64)
_WORKING_BITS = 120


class Floor(NamedTuple):
    """A size that stands in for the exact value's wherever it is the larger."""

    text: str
    size: Callable[..., Any]


ABSOLUTE = Floor("1", lambda *_: 1)


class Worst(NamedTuple):
    ulps: float
    arguments: tuple[Any, ...]


def _rounded(value: Any, precision: Any) -> Any:
    if isinstance(value, list):
        return [_rounded(element, precision) for element in value]
    if isinstance(value, complex):
        return complex(precision(value.real), precision(value.imag))
    return value if isinstance(value, int) else float(precision(value))


def _exactly(value: Any) -> Any:
    if isinstance(value, list):
        return [_exactly(element) for element in value]
    return value if isinstance(value, int) else mp.mpmathify(value)


def _ulps(found: Any, exact: Any, floor: Any) -> float:
    info = np.finfo(found.dtype)
    if not abs(exact) <= float(info.max):
        if mp.isnan(exact):
            return 0 if np.isnan(found) else np.inf
        right_sign = np.iscomplexobj(found) or (found > 0) == (exact > 0)
        return 0 if np.isinf(found) and right_sign else np.inf
    if not np.isfinite(found):
        return np.inf
    size = max(abs(exact), abs(floor), mp.mpf(float(info.tiny)))
    return float(mp.ldexp(abs(found.item() - exact), info.nmant + 1 - mp.frexp(size)[1]))


class Case:
    """A function over the `domains` of its arguments, in their order.

    `exact` takes mpmath's numbers, or ints, and gives one result or a sequence of them. `call`
    takes the function and the device arrays, if those are not simply its arguments.
    """

    def __init__(
        self,
        name: str,
        exact: Callable[..., Any],
        /,
        *,
        floor: Floor | None = None,
        call: Callable[..., Any] = lambda function, *arrays: function(*arrays),
        samples: int = 400,
        **domains: Domain,
    ) -> None:
        self.name, self.exact, self.floor, self.call = name, exact, floor, call
        self.samples, self.domains = samples, domains
        self.domain = ", ".join(f"{key}: {domain.text}" for key, domain in domains.items())

    def _points(self, precision: Any, count: int) -> list[tuple[Any, ...]]:
        random, points = Random(f"{self.name} {self.domain}"), []
        for _ in range(count):
            draw = Draw(random, 1e37 if precision is np.float32 else 1e307, {})
            for key, domain in self.domains.items():
                draw.earlier[key] = _rounded(domain.sample(draw), precision)
            points.append(tuple(draw.earlier.values()))
        return points

    def _results(self, points: list[tuple[Any, ...]], precision: Any) -> Any:
        dtypes = {"i": precision, "f": precision, "c": np.result_type(precision, np.complex64)}
        columns = [np.array(column) for column in zip(*points, strict=True)]
        arrays = [gpuarray.asarray(c.astype(dtypes[c.dtype.kind])) for c in columns]
        result = self.call(getattr(special, self.name), *arrays)
        outputs = result if isinstance(result, tuple) else (result,)
        return np.column_stack([gpuarray.asnumpy(output) for output in outputs])

    def measure(self, precision: Any, most: int | None = None) -> Worst:
        """The largest error, over all the samples or only the first `most`."""
        worst = Worst(0, ())
        with mp.workprec(_WORKING_BITS):
            points = self._points(precision, min(self.samples, most or self.samples))
            for point, results in zip(points, self._results(points, precision), strict=True):
                arguments = [_exactly(value) for value in point]
                exact = self.exact(*arguments)
                floor = self.floor.size(*arguments) if self.floor else 0
                values = exact if isinstance(exact, list | tuple) else [exact]
                for found, value in zip(results, values, strict=True):
                    if (ulps := _ulps(found, value, floor)) > worst.ulps:
                        worst = Worst(ulps, point)
        return worst
