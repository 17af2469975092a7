"""Makes the back end refuse chosen allocations, and checks what a call does about it."""

import contextlib
import gc
import itertools
import weakref

import numpy
import pytest

import gpuarray
from gpuarray import cuda
from gpuarray._runtime import allocation, backend, pinned_slots, pointer, pool
from gpuarray._runtime.allocation import DeviceAllocation

ABSURD = 1 << 60


class Shortage:
    """Stands before the back end's two allocators. To fail, it asks them for an absurd size."""

    def __init__(self):
        self.held = weakref.WeakSet()
        self.requests, self.refused = 0, range(0)

    def _size(self, nbytes):
        if nbytes == 0:
            return 0
        self.requests += 1
        return ABSURD if self.requests - 1 in self.refused else nbytes

    def device(self, device, nbytes):
        owner = _Owner(DeviceAllocation(device, self._size(nbytes)))
        self.held.add(owner)
        return owner

    def pinned(self, device, nbytes):
        return backend.allocate_pinned(device, self._size(nbytes))

    @contextlib.contextmanager
    def refusing(self, first, lasts):
        """Refuse the request with this number, from 0, and if the shortage `lasts` all later."""
        self.requests, self.refused = 0, range(first, ABSURD if lasts else first + 1)
        try:
            yield
        finally:
            self.refused = range(0)


class _Owner:
    def __init__(self, memory):
        self.memory, self.address = memory, memory.address


@contextlib.contextmanager
def installed():
    """A `Shortage` that sees every allocation. Meanwhile only a full pool collects garbage."""
    shortage = Shortage()
    with pytest.MonkeyPatch.context() as patch:
        for module in pool, pointer:
            patch.setattr(module, "DeviceAllocation", shortage.device)
        for module in allocation, pinned_slots:
            patch.setattr(module, "allocate_pinned", shortage.pinned)
        gc.freeze()  # which makes those collections quick
        gc.disable()
        try:
            yield shortage
        finally:
            gc.enable()
            gc.unfreeze()


def on_host(value):
    """The arrays and numbers in a result, in order."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (tuple, list)):
        return [leaf for item in value for leaf in on_host(item)]
    if hasattr(value, "toarray"):
        value = value.toarray()
    if isinstance(value, gpuarray.ndarray):
        return [value.get()]
    is_data = isinstance(value, (numpy.ndarray, numpy.generic, int, float, complex, str, bytes))
    return [numpy.array(value)] if is_data else []


def _check_same(actual, desired, what):
    for ours, right in zip(actual, desired, strict=True):
        assert (ours.shape, ours.dtype) == (right.shape, right.dtype), what
        if ours.tobytes() != right.tobytes():  # a few routines add floats atomically
            assert ours.dtype.kind in "fc", what
            numpy.testing.assert_allclose(ours, right, rtol=1e-5, atol=1e-6, err_msg=what)


class Trial:
    """`call(inputs)` under every shortage. `prepare()` makes a dict of new inputs.

    It must do what it does with ample memory, or else raise MemoryError and have done nothing.
    """

    def __init__(self, shortage, prepare, call):
        self.shortage, self.prepare, self.call = shortage, prepare, call
        inputs = prepare()
        self.before = on_host(inputs)
        self.after = on_host([call(inputs), inputs])

    def run(self, pooled, lasts):
        """Fail at each allocation in turn. It returns how many of the calls raised."""
        raised = 0
        for first in itertools.count():
            cache = cuda.MemoryPool()
            earlier = weakref.WeakSet(self.shortage.held)
            where = f"allocation {first}, {pooled=}, {lasts=}"
            with cuda.using_allocator(cache.malloc if pooled else None):
                in_use = cache.used_bytes if pooled else lambda: len(self.shortage.held)
                failed, requests = self._attempt(first, lasts, in_use, where)
            cache.free_all_blocks()
            assert self.shortage.held <= earlier, f"memory outlives its arrays: {where}"
            raised += failed
            if requests <= first:
                return raised

    def _attempt(self, first, lasts, in_use, where):
        inputs, results = self.prepare(), []
        used, failed = in_use(), False
        with self.shortage.refusing(first, lasts):
            try:
                results.append(self.call(inputs))
                cuda.get_current_stream().synchronize()  # deferred work allocates only now
            except MemoryError:
                failed = True
        requests = self.shortage.requests
        if not results:
            assert in_use() <= used, f"the call that failed still holds memory: {where}"
            _check_same(on_host(inputs), self.before, f"an input has changed: {where}")
            results.append(self.call(inputs))
        _check_same(on_host([results, inputs]), self.after, f"a wrong answer: {where}")
        return failed, requests

    def run_all(self):
        """Without a pool every array is a request. A pool gets over a single refusal."""
        return sum(self.run(pooled, lasts) for pooled in (False, True) for lasts in (False, True))
