"""Chooses the kernels for a sequence of filters along single axes."""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING, NamedTuple

import numpy

from gpuarray._core.construction import to_array
from gpuarray._core.dedicated import on_demand
from gpuarray._core.kernel_types import ctype
from gpuarray.scipy.ndimage._arguments import packed
from gpuarray.scipy.ndimage._steps import (
    FLOAT64,
    LARGE,
    NARROW,
    DType,
    Indices,
    Step,
    as_element,
    indices_for,
    is_constant,
    numeric_dtype,
    run_steps,
    slot,
    summing_dtypes,
)

if TYPE_CHECKING:
    from gpuarray._core.array import ndarray

__all__ = ["Pass", "run_passes"]

_TILE_WIDTH = 256  # as in core/cuda/ndimage/line_tiles.cuh
_TILE_BYTES = 48 << 10
_HALOS = (32, 64, 128, 256, 1024)
_MOST_INLINE = 129  # weights among the parameters
_MOST_UNROLLED = 33  # the size of a window that a kernel is compiled for
_RUN_BYTES = 64  # of the values that a thread gives


class Pass(NamedTuple):
    """A filter along one axis."""

    kind: str
    """One of "weighted", "mean", "least" and "greatest"."""
    axis: int
    size: int
    before: int
    mode: int
    cval: float
    weights: bytes | None = None
    """As float64. None if there are none, or if they are on the device."""

    def mirrored(self) -> Pass:
        """With the window turned about its centre."""
        return self._replace(before=self.size - 1 - self.before)


class _Kernel(NamedTuple):
    """A pass as C++ has it, for the dtypes that it meets."""

    read: DType
    value: DType
    written: DType
    struct: str
    fields: bytes
    takes_array: bool


def _symmetry(weights: bytes | None) -> int:
    """1 for even weights and -1 for odd ones, to SciPy's tolerance, and otherwise 0."""
    if weights is None or len(weights) % 16 == 0:
        return 0
    values = numpy.frombuffer(weights)
    left, right = values[: len(values) // 2], values[: len(values) // 2 : -1]
    with numpy.errstate(all="ignore"):
        return next((s for s in (1, -1) if (abs(left - s * right) <= 2**-52).all()), 0)


def _dtypes(one: Pass, read: DType, written: DType, size: int) -> tuple[DType, DType, DType]:
    if one.kind in ("weighted", "mean"):
        weights = None if one.weights is None else numpy.frombuffer(one.weights)
        return summing_dtypes(read, written, size, one.size, one.cval, weights)
    # SciPy compares with the constant as a float64, whatever the dtypes.
    fits = not is_constant(one.mode) or read.kind == "f" or as_element(one.cval, read) == one.cval
    dtype = read if read == written and fits else FLOAT64
    return dtype, numpy.dtype("q" if dtype.itemsize == 8 else "i"), dtype


def _kernel(
    one: Pass, shape: tuple[int, ...], indices: Indices, read: DType, written: DType, unroll: bool
) -> _Kernel:
    size = math.prod(shape)
    read, value, written = _dtypes(one, read, written, size)
    known = one.size if unroll and one.size <= _MOST_UNROLLED else 0
    cval, takes_array = one.cval if is_constant(one.mode) else 0, False
    if one.kind == "weighted":
        takes_array = one.weights is None or one.size > _MOST_INLINE
        room = 0 if takes_array else known or _MOST_INLINE
        sign = _symmetry(one.weights)
        # In float32 a pair's sum could overflow. A difference keeps flat regions at exactly 0.
        paired = sign < 0 or (sign > 0 and value == FLOAT64)
        name = f"{'Paired' if paired else 'Weighted'}<{ctype(value)}, {room}>"
        fields = slot(cval, value) + (slot(sign, value) if paired else b"")
        if room:
            fields += slot(numpy.frombuffer(one.weights or b""), value, room)
    elif one.kind == "mean":
        scale = 1 if value == FLOAT64 else 0.5 ** one.size.bit_length()
        name, fields = f"Mean<{ctype(value)}>", slot(cval, value) + slot(scale, value)
    else:
        name = f"Extreme<{ctype(read)}, {int(one.kind == 'greatest')}>"
        fields = slot(as_element(cval, read), read)
    struct = f"ndimage::Pass<ndimage::{name}, {known}, {indices.ctype}>"
    axis = indices.axis(shape[one.axis], one.size, one.before, one.mode)
    return _Kernel(read, value, written, struct, axis + fields, takes_array)


class _Planner:
    def __init__(self, shape: tuple[int, ...], written: DType, window: int) -> None:
        self.shape, self.written, self.size = shape, written, math.prod(shape)
        self.indices = indices_for(max(self.size, window))

    def inner(self, one: Pass) -> int:
        return math.prod(self.shape[one.axis + 1 :])

    def is_long(self, one: Pass) -> bool:
        """Whether its lines suit the kernels whose threads give several results."""
        return self.size >= LARGE and self.shape[one.axis] >= one.size + 32

    def suits_tiles(self, one: Pass) -> bool:
        wide = self.inner(one) == 1 and self.shape[one.axis] >= 64
        return wide and self.is_long(one) and one.size <= _HALOS[-1] + 1

    def suits_planes(self, down: Pass, across: Pass) -> bool:
        return (
            self.suits_tiles(across)
            and self.is_long(down)
            and self.inner(down) == self.shape[across.axis]
            and max(down.size, across.size) <= _MOST_INLINE
        )

    def head(self, name: str, first: _Kernel, last: _Kernel) -> str:
        return f"ndimage::{name}<{ctype(first.read)}, {ctype(last.written)}, {self.indices.ctype}"

    def lines(self, one: Pass, read: DType) -> tuple[Step, _Kernel]:
        inner, length = self.inner(one), self.shape[one.axis]
        blocked = self.is_long(one) and inner >= 16
        found = _kernel(one, self.shape, self.indices, read, self.written, self.is_long(one))
        each = _RUN_BYTES // found.value.itemsize if blocked else 1
        runs = -(-length // each)
        count = self.size // length * runs
        struct = f"{self.head('Lines', found, found)}, {each}, {found.struct}>"
        kernel = on_demand("ndimage/lines.cuh", struct, 128)
        fields = self.indices.divisors([inner, runs], count) + found.fields
        return Step(kernel, -(-count // 128), found.read, found.written, (fields,)), found

    def rows(self, one: Pass, read: DType) -> tuple[Step, _Kernel]:
        found, length = (
            _kernel(one, self.shape, self.indices, read, self.written, True),
            self.shape[one.axis],
        )
        halo, each = _halo(one), _RUN_BYTES // found.value.itemsize
        while each * (_TILE_WIDTH + halo + 1) * found.value.itemsize > _TILE_BYTES:
            each //= 2
        pieces_of_row = -(-length // _TILE_WIDTH)
        pieces = self.size // length * pieces_of_row
        struct = f"{self.head('Rows', found, found)}, {each}, {halo}, {found.struct}>"
        kernel = on_demand("ndimage/line_tiles.cuh", struct, _TILE_WIDTH + min(halo, 256))
        fields = self.indices.divisors([pieces_of_row], pieces) + found.fields
        return Step(kernel, -(-pieces // each), found.read, found.written, (fields,)), found

    def planes(self, down: Pass, across: Pass, read: DType) -> Step | None:
        first = _kernel(down, self.shape, self.indices, read, self.written, True)
        last = _kernel(across, self.shape, self.indices, self.written, self.written, True)
        if first.value != last.value or not first.written == last.written == self.written:
            return None
        halo, each = _halo(across), _RUN_BYTES // last.value.itemsize
        rows, columns = self.shape[down.axis], self.shape[across.axis]
        tiles = [-(-columns // _TILE_WIDTH), -(-rows // each)]
        passes = f"{first.struct}, {last.struct}"
        struct = f"{self.head('Planes', first, last)}, {each}, {halo}, {passes}>"
        kernel = on_demand("ndimage/line_tiles.cuh", struct, _TILE_WIDTH + halo)
        fields = NARROW.divisors(tiles) + first.fields + last.fields
        blocks = self.size // (rows * columns) * math.prod(tiles)
        return Step(kernel, blocks, first.read, last.written, (fields,))


def _halo(one: Pass) -> int:
    return next(halo for halo in _HALOS if one.size <= halo + 1)


@functools.lru_cache(maxsize=256)
def _plan(
    passes: tuple[Pass, ...], shape: tuple[int, ...], read: DType, written: DType
) -> tuple[tuple[Step, ...], dict[int, tuple[bytes | None, DType]]]:
    """The steps, and the weights of those that take an array of them as a last field."""
    read, written = numeric_dtype(read), numeric_dtype(written)
    planner, left = (
        _Planner(shape, written, max((one.size for one in passes), default=0)),
        list(passes),
    )
    steps: list[Step] = []
    arrays = {}
    while left:
        one = left.pop(0)
        step = None
        if left and planner.suits_planes(one, left[0]):
            step = planner.planes(one, left[0], read)
        if step:
            del left[0]
        else:
            step, found = (planner.rows if planner.suits_tiles(one) else planner.lines)(one, read)
            if found.takes_array:
                arrays[len(steps)] = one.weights, found.value
        steps.append(step)
        read = written
    return tuple(steps), arrays


def run_passes(
    passes: tuple[Pass, ...], input: ndarray, result: ndarray, weights: ndarray | None = None
) -> ndarray:
    """Filter a real array into `result`. `weights` are those of a single pass that has none."""
    if not input.size:
        return result
    steps, arrays = _plan(passes, input.shape, input.dtype, result.dtype)
    for n, (values, dtype) in arrays.items():
        array = to_array(weights if values is None else numpy.frombuffer(values))
        step = steps[n]._replace(fields=(*steps[n].fields, packed(array, dtype)))
        steps = (*steps[:n], step, *steps[n + 1 :])
    return run_steps(steps, input, result)
