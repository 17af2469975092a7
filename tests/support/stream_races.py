"""Stages a race between one of our streams and one of PyTorch, CuPy or Numba, on a GPU."""

import contextlib

import numpy
import pytest

import gpuarray as xp
from support.held_streams import held
from support.numba_target import numba_cuda

SIZE = 1024
BRIEFLY = 0.3  # seconds to hold a stream for which the host itself may wait


class Torch:
    def __init__(self):
        self.torch = pytest.importorskip("torch")
        self.stream = self.torch.cuda.Stream()
        self.handle = self.stream.cuda_stream
        self.take = self.torch.from_dlpack

    def current(self):
        return self.torch.cuda.stream(self.stream)

    def zeros(self, size=SIZE):
        return self.torch.zeros(size, device="cuda")

    def fill(self, x, value):
        x.fill_(value)

    def copy(self, target, source):
        self.torch.add(source, 0, out=target)

    def values(self, x):
        return set(x.tolist())

    def follow(self, stream):
        self.stream.wait_stream(self.torch.cuda.ExternalStream(stream.ptr))


class CuPy(Torch):
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")
        self.stream = self.cupy.cuda.Stream(non_blocking=True)
        self.handle = self.stream.ptr
        self.take = self.cupy.from_dlpack

    def current(self):
        return self.stream

    def zeros(self, size=SIZE):
        return self.cupy.zeros(size, "f4")

    def fill(self, x, value):
        x.fill(value)

    def copy(self, target, source):
        self.cupy.add(source, 0, out=target)

    def follow(self, stream):
        self.stream.wait_event(self.cupy.cuda.Stream.from_external(stream).record())


class Numba:
    def __init__(self):
        cuda = numba_cuda()

        @cuda.jit
        def fill(x, value):
            x[cuda.grid(1)] = value

        @cuda.jit
        def copy(target, source):
            target[cuda.grid(1)] = source[cuda.grid(1)]

        self.cuda, self.kept = cuda, xp.cuda.Stream(non_blocking=True)  # Numba's own all block
        self.handle = self.kept.ptr
        self.stream = cuda.external_stream(self.handle)
        self.fill, self.copy = (kernel[256, 4, self.stream] for kernel in (fill, copy))
        self.current = contextlib.nullcontext

    def take(self, a):
        return a

    def zeros(self):
        return self.cuda.to_device(numpy.zeros(SIZE, "f4"), self.stream)

    def values(self, x):
        return set(x.copy_to_host().tolist())


class Unordered:
    """An array that tells its consumer nothing of the work on it."""

    def __init__(self, array):
        self.array = array
        self.__dlpack_device__ = array.__dlpack_device__

    def __dlpack__(self, stream=None, **options):
        return self.array.__dlpack__(stream=-1, **options)


class Interface:
    """An array that has only the CUDA array interface."""

    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__ | changes


def our_stream(kind="non-blocking"):
    named = {"null": xp.cuda.Stream.null, "per-thread": xp.cuda.Stream.ptds}
    return named.get(kind) or xp.cuda.Stream(non_blocking=True)


def settle():
    xp.cuda.Device().synchronize()


def rehearsed(race):
    """`race(hold)`, after a run that holds nothing and loads every kernel."""
    race(lambda *arguments: contextlib.nullcontext())
    settle()
    return race(held)


def loses(race):
    """Two streams may happen to share a queue of the device, so a control has a few tries."""
    return any(rehearsed(race) == {0} for _ in range(4))


def read_from(other, convert, kind="non-blocking"):
    def race(hold):
        x = other.zeros()
        settle()
        with our_stream(kind), hold(other.handle, BRIEFLY):
            other.fill(x, 1)
            return set((convert(x) * 3 - convert(x) * 2).tolist())

    return race


def read_by(other, convert, kind="non-blocking"):
    def race(hold):
        x = other.zeros()
        with our_stream(kind) as stream:
            a, half = xp.zeros(SIZE, "f4"), xp.full(SIZE, 0.25, "f4")
            settle()
            with hold(stream.ptr, BRIEFLY):
                a += half * 2 + 0.5  # still deferred when it is exported
                other.copy(x, convert(a))
                return other.values(x)

    return race
