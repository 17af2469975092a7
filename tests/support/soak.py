"""A mixed workload whose sizes and lifetimes are random, and the memory that it takes over time.

PYTHONPATH=tests python -m support.soak --seconds 300 --largest 268435456
"""

import argparse
import gc
import heapq
import json
import math
import os
import random
import time

import numpy

import gpuarray as xp
from gpuarray import cuda

SAMPLES = 20
MEAN_LIFETIME = 150  # in steps
UNARY = [xp.negative, xp.absolute, xp.floor, xp.sin]
BINARY = [xp.add, xp.multiply, xp.maximum]


class Workload:
    """Each method in `JOBS` makes an array, from `n` new elements or from a living array."""

    JOBS = (
        "fill fill draw chain chain update reduce scan sort pick join transform factor multiply "
        "upload download pinned"
    )

    def __init__(self, seed, largest):
        self.chance, self.rng = random.Random(seed), xp.random.default_rng(seed)
        self.most = largest // 4
        self.streams = [cuda.Stream.null, cuda.Stream(), cuda.Stream(non_blocking=True)]
        self.living = []  # a heap of (last step, first step, array, the event after its making)
        self.steps = 0

    def size(self, most):
        return int(math.exp(self.chance.uniform(0, math.log(most))))

    def old(self):
        *_, array, made = self.chance.choice(self.living)
        cuda.get_current_stream().wait_event(made)
        return array

    def step(self):
        self.steps += 1
        while len(self.living) > 1 and self.living[0][0] < self.steps:
            heapq.heappop(self.living)
        if self.chance.random() < 0.01:
            self.streams[self.chance.randint(1, 2)] = cuda.Stream(non_blocking=True)
        job = self.chance.choice(self.JOBS.split()) if self.living else "fill"
        with self.chance.choice(self.streams) as stream:
            array = getattr(self, job)(self.size(self.most)).ravel()
            last = self.steps + self.chance.expovariate(1 / MEAN_LIFETIME)
            heapq.heappush(self.living, (last, self.steps, array, stream.record()))

    def fill(self, n):
        return xp.full(n, 0.5, "f4")

    def draw(self, n):
        return self.rng.random(n, "f4")

    def chain(self, n):
        result = a = self.old()
        for _ in range(self.chance.randint(1, 3)):
            result = self.chance.choice(BINARY)(self.chance.choice(UNARY)(result), a)
        return xp.minimum(result, self.chance.random())

    def update(self, n):
        a = self.fill(n + 2)
        a[1:-1] += a[2:] * a[:-2]
        return a

    def reduce(self, n):
        a = self.old()
        width = self.size(a.size + 1)
        return (a[: a.size // width * width].reshape(-1, width) * 0.5).mean(self.steps % 2)

    def scan(self, n):
        return self.old()[:n].cumsum()

    def sort(self, n):
        return self.chance.choice([xp.sort, xp.unique])(self.draw(self.size(self.most // 16)))

    def pick(self, n):
        a = self.draw(n)
        return xp.append(a[a > self.chance.random()], a[:1])

    def join(self, n):
        return xp.concatenate([self.old()[: n // 2 + 1], self.old()[: n // 2 + 1]])

    def transform(self, n):
        return abs(xp.fft.rfft(self.draw(self.size(self.most // 16) + 1)))

    def matrix(self, n):
        order = math.isqrt(n // 64) + 1
        return self.draw((order, order)) + order * xp.eye(order, dtype="f4")

    def factor(self, n):
        a = self.matrix(n)
        return self.chance.choice([xp.linalg.inv, xp.linalg.cholesky, xp.linalg.eigvalsh])(a + a.T)

    def multiply(self, n):
        a = self.matrix(n)
        return xp.einsum("ij,kj->ik", a, a @ a)

    def upload(self, n):
        return xp.asarray(numpy.ones(n, "f4"))

    def download(self, n):
        self.old().get()
        a = self.fill(n)
        assert a[:: n // 7 + 1].get().mean() == 0.5
        return a

    def pinned(self, n):
        return xp.asarray(cuda.zeros_pinned(n // 4 + 1, "f4"), blocking=False)


class Loop(Workload):
    """The same jobs in each turn, on a size that is drawn for it. Their results live for a turn."""

    JOBS = "fill draw chain update scan pick join multiply upload"

    def old(self):
        return self.living[-1]

    def step(self):
        self.steps += 1
        n, jobs = self.chance.randint(self.most // 10, self.most), self.JOBS.split()
        for job in jobs:
            self.living = [*self.living, getattr(self, job)(n).ravel()][-len(jobs) :]


def resident_bytes():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def pinned_bytes():
    """The pinned pool's blocks, lent or cached."""
    return sum(each.size for each in gc.get_objects() if type(each) is cuda.PinnedMemory)


def device_meter():
    """A function for the bytes that this process has on its GPU. It gives None if NVML cannot."""
    try:
        import pynvml

        pynvml.nvmlInit()
        gpu = pynvml.nvmlDeviceGetHandleByPciBusId(cuda.Device().pci_bus_id)
    except Exception:
        return lambda: None

    def by_process():
        running = pynvml.nvmlDeviceGetComputeRunningProcesses(gpu)
        return {each.pid: each.usedGpuMemory or 0 for each in running}

    # In a container NVML has other numbers for processes, so ours is the one that grows on cue.
    cue = 74 << 20
    for _ in range(5):
        before, memory = by_process(), cuda.Memory(cue)
        ours = [pid for pid, used in by_process().items() if used - before.get(pid, 0) == cue]
        del memory
        if len(ours) == 1:
            return lambda pid=ours[0]: by_process().get(pid)
    return lambda: None


def soak(seed, largest, seconds=None, steps=None, loop=False):
    """Yields the figures for each of `SAMPLES` equal parts of the run."""
    work, pool = (Loop if loop else Workload)(seed, largest), xp.get_default_memory_pool()
    ledger = pool._pool.ledger(cuda.get_device_id())
    on_device = device_meter() if cuda.is_available() else lambda: None
    start = time.monotonic()
    for part in range(1, SAMPLES + 1):
        reserve = ledger.total
        while (
            (time.monotonic() - start) / seconds < part / SAMPLES
            if seconds
            else (work.steps < steps * part / SAMPLES)
        ):
            work.step()
            reserve = max(reserve, ledger.total)
        yield {
            "steps": work.steps,
            "peak": ledger.peak,  # in use, so far
            "reserve": reserve,  # the most in this part
            "pool": pool.total_bytes(),
            "host": resident_bytes(),
            "pinned": pinned_bytes(),  # a part of "host"
            "device": on_device(),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    length = parser.add_mutually_exclusive_group(required=True)
    length.add_argument("--seconds", type=float)
    length.add_argument("--steps", type=int)
    parser.add_argument("--largest", type=int, required=True, help="the bytes of an array")
    parser.add_argument("--loop", action="store_true", help="take the same steps in each turn")
    parser.add_argument("--seed", type=int, default=0)
    for figures in soak(**vars(parser.parse_args())):
        print(json.dumps(figures), flush=True)
