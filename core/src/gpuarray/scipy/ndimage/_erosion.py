"""Erodes and dilates images of bits, by the kernel of `core/cuda/regions/erosion.cuh`."""

from __future__ import annotations

import functools
import struct
from typing import Any, NamedTuple

import numpy

from gpuarray._core.array import ndarray
from gpuarray._core.dedicated import Written, on_demand
from gpuarray._routines.creation import zeros
from gpuarray._routines.shaping import broadcast_to
from gpuarray.scipy.ndimage._bits import WORD, layout_of, pack
from gpuarray.scipy.ndimage._forest import Forest

__all__ = ["Sweep", "Window"]

_MOST_STEPS_UNSEEN = 64


class Window(NamedTuple):
    """A structuring element with an image's rank, and its index that lies on the pixel."""

    shape: tuple[int, ...]
    elements: bytes
    centre: tuple[int, ...]

    def offsets(self) -> Any:
        """Where each of its true elements lies from the pixel."""
        found = numpy.argwhere(numpy.frombuffer(self.elements, bool).reshape(self.shape))
        return found - numpy.array(self.centre, int)


@functools.lru_cache(maxsize=256)
def _taps(shape: tuple[int, ...], window: Window) -> list[bytes]:
    """For each launch, a count and an array of `Tap`."""
    layout, offsets = layout_of(shape), window.offsets()
    reaches = (abs(offsets) < shape).all(axis=1)
    rank = len(layout.extents)
    shifts: dict[tuple[int, ...], int] = {}
    if not reaches.all():
        # One tap stands for all that see only the border.
        shifts[(0,) * rank + (-layout.across - 1,)] = 1
    for along, *row in layout.steps(offsets[reaches]).tolist():
        key = (*row, along // 32)
        shifts[key] = shifts.get(key, 0) | 1 << along % 32
    taps = [struct.pack(f"{rank + 1}iI", *key, bits) for key, bits in shifts.items()]
    room = 256 // (rank + 2)
    groups = [taps[first : first + room] for first in range(0, max(len(taps), 1), room)]
    return [
        struct.pack("Q", len(group)) + b"".join(group).ljust(4 * (rank + 2) * room, b"\0")
        for group in groups
    ]


@functools.lru_cache(maxsize=256)
def _as_connections(window: Window) -> bytes | None:
    """The window as a structure for labelling, if it is one and holds its centre."""
    offsets, rank = window.offsets(), len(window.shape)
    if rank > 12 or (abs(offsets) > 1).any():
        return None
    cube = numpy.zeros(3**rank, bool)
    cube[(offsets + 1) @ 3 ** numpy.arange(rank)[::-1]] = True
    return cube.tobytes() if cube[cube.size // 2] and (cube == cube[::-1]).all() else None


class Sweep(NamedTuple):
    """Gives a pixel `value` if any pixel under the window has it, and otherwise the opposite."""

    shape: tuple[int, ...]
    window: Window
    value: bool
    """False to erode, and True to dilate."""
    border: bool = False
    mask: ndarray | None = None
    """The bits of the pixels that may change."""

    def once(self, bits: ndarray, changed: ndarray | None = None) -> ndarray:
        """One step. If that changes any bit, it sets the word `changed`."""
        layout, groups = layout_of(self.shape), _taps(self.shape, self.window)
        kernel = on_demand("regions/erosion.cuh", f"regions::Erode<{len(layout.extents)}>")
        target = ndarray(layout.words, WORD)
        for number, taps in enumerate(groups, 1):
            flag = Written(changed) if changed is not None and number == len(groups) else None
            kernel(
                -(-layout.words // 256),
                *(bits, target if number > 1 else None, self.mask, Written(target), flag),
                *(-self.value, -(self.border != self.value), *layout.stack, taps),
            )
        return target

    def repeat(self, bits: ndarray, iterations: int, brute_force: bool = False) -> ndarray:
        """So many steps, or below 1 as many as change anything."""
        if iterations < 1 and not brute_force and (cube := _as_connections(self.window)):
            mask = self.mask
            if mask is None:
                mask = pack(
                    broadcast_to(zeros((), bool), self.shape), layout_of(self.shape), invert=True
                )
            # One step brings in what the border and the pixels outside the mask contribute.
            return Forest(mask, self.shape, cube).flood(self.once(bits), self.value)
        if 1 <= iterations <= _MOST_STEPS_UNSEEN:
            for _ in range(iterations):
                bits = self.once(bits)
            return bits
        return self._settle(bits, iterations)

    def _settle(self, bits: ndarray, limit: int) -> ndarray:
        done, landmark, landmark_step = 0, bits, 0
        while limit < 1 or done < limit:
            steps = min(max(done, 4), _MOST_STEPS_UNSEEN, limit - done if limit > 0 else done + 4)
            for _ in range(steps - 1):
                bits = self.once(bits)
            changed = zeros((), WORD)
            bits, done = self.once(bits, changed), done + steps
            if not changed:
                break
            # A landmark that moves ever more rarely finds a cycle of any length.
            if limit < 1 and (bits == landmark).all():
                raise RuntimeError(
                    "the image repeats without settling: give a positive number of iterations, "
                    "or a structure that holds its centre"
                )
            if done >= 2 * landmark_step:
                landmark, landmark_step = bits, done
        return bits
