"""Pending results stay right if Ctrl-C comes while they are being computed."""

import contextlib
import itertools

import numpy as np
import pytest

import gpuarray as xp
from gpuarray import cuda
from gpuarray._core.fusion.sites import forget_fused_kernels
from gpuarray._core.kernel import forget_kernels
from gpuarray._kernels import tiers

pytestmark = pytest.mark.usefixtures("either")

LENGTH = 1 << 18  # so that every array takes a segment of its own


def overwrites_dropped_inputs(xp, upload):
    first, kept = upload() * 2 + 1, upload()
    return first, first - kept, first * first, kept


def updates_in_place(xp, upload):
    u = upload()
    before = u * 2
    u += 1
    u[1:-1] += u[2:] - u[:-2] * 3
    return u, before


FORCINGS = {
    "together": lambda first, second, target: xp.evaluate(first, second),
    "reduction": lambda first, second, target: (first + second).sum(),
    "assignment": lambda first, second, target: xp.add(first * 2, second, out=target),
}


class Tripwire:
    """Interrupts one call of the functions that it guards, once it has been set."""

    def __init__(self):
        self.left = None

    def guard(self, function):
        def guarded(*arguments):
            if self.left is not None:
                self.left -= 1
                if self.left == -1:
                    raise KeyboardInterrupt
            return function(*arguments)

        return guarded


@pytest.mark.parametrize("forcing", FORCINGS)
@pytest.mark.parametrize("program", [overwrites_dropped_inputs, updates_in_place])
def test_an_interrupt_at_any_allocation_or_load_loses_nothing(monkeypatch, program, forcing):
    host = np.arange(LENGTH, dtype="f8") % 101
    expected, wire = program(np, host.copy), Tripwire()
    for name in ("generic", "precompiled", "fuse_now"):  # loading a module waits for the device
        monkeypatch.setattr(tiers, name, wire.guard(getattr(tiers, name)))
    source = wire.guard(lambda size: cuda.MemoryPointer(cuda.Memory(size), 0))
    for calls in itertools.count():
        forget_kernels()
        forget_fused_kernels()
        with cuda.using_allocator(cuda.MemoryPool(source).malloc):
            target = xp.empty(LENGTH)
            assert target.data.ptr  # so that a write to it runs at once
            results = program(xp, lambda: xp.asarray(host))
            wire.left = calls
            with contextlib.suppress(KeyboardInterrupt):
                FORCINGS[forcing](*results[:2], target)
            tripped, wire.left = wire.left < 0, None
            for result, values in zip(results, expected, strict=True):
                np.testing.assert_array_equal(result.get(), values)
        if not tripped:
            break
    assert calls, "nothing was interrupted"
