"""Runs programs that break their own process: on the back end in use, or on a mock of CUDA."""

import contextlib
import functools
import os
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from gpuarray._backends.sources import sources_hash
from gpuarray._runtime import backend
from gpuarray._version import __version__
from support.children import child_environment
from support.mock_wheel import MockWheel

_PACKAGE = f"""__version__ = "{__version__}"
SOURCES_HASH = "{sources_hash()}"
ARCHITECTURES = (86,)
PTX = None
"""
# The mock runs no kernels, so any text that looks like PTX stands for each module.
_PTX = ".version 8.0\n.target sm_86\n"

_PRELUDE = """
import gc, os, sys, warnings
import numpy as np
import gpuarray as xp
from gpuarray import cuda
from gpuarray.cuda.runtime import CUDARuntimeError

warnings.simplefilter("error")
warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning)
IS_MOCK = "MOCK_LIFELIKE" in os.environ

def attempt(action):
    try:
        action()
    except CUDARuntimeError as error:
        return f"{error.status} {' '.join([str(error), *getattr(error, '__notes__', ())])}"
    return "worked"
"""


class Machine:
    """`kind` is "cpu", "cuda", "rocm" or "mock"."""

    def __init__(self, kind, folder, environment):
        self.kind, self.folder, self._environment = kind, folder, environment

    def run(self, *parts, command=(), status=0, **settings):
        """Run these parts as one script, in a file. No process of it outlives the call."""
        script = self.folder / "program.py"
        script.write_text("\n".join([_PRELUDE, *map(textwrap.dedent, parts)]))
        with subprocess.Popen(
            [*command, sys.executable, script],
            env=self._environment | settings,
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as process:
            try:
                output, errors = process.communicate(timeout=90)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        assert status in (None, process.returncode), f"{process.returncode}\n{output}{errors}"
        return output.splitlines(), errors


def machine_for(which, tmp_path, tmp_path_factory):
    """The back end in use for "native", and CUDA's on the mock driver for "mock"."""
    sites = []
    settings = {"GPUARRAY_SYNC": "0", "GPUARRAY_FUSION": "1", "PYTHONFAULTHANDLER": ""}
    toolkit = backend.active().toolkit
    if which == "native":
        kind = toolkit.family if toolkit else "cpu"
    else:
        kind, site = "mock", _mock_site(tmp_path_factory.getbasetemp() / "mock_cuda")
        sites.append(site)
        settings |= {"LD_LIBRARY_PATH": str(site), "MOCK_LIFELIKE": "1", "GPUARRAY_JIT": "off"}
        settings |= {"GPUARRAY_BACKEND": "cuda13x", "GPUARRAY_CACHE_DIR": str(site / "cache")}
        (tmp_path / "kernels.ptx").write_text(_PTX)
    return Machine(kind, tmp_path, child_environment(*sites, **settings))


@functools.cache
def _mock_site(site):
    headers = [Path(path, "nvidia/cu13/include") for path in sys.path]
    headers = [folder for folder in headers if (folder / "cuda.h").exists()]
    if not headers or not shutil.which("c++"):
        pytest.skip("needs a C++ compiler and the build requirements of wheels/cuda13x")
    from gpuarray._backends import cpu

    (modules := site / "gpuarray_cuda13x" / "modules").mkdir(parents=True)
    (modules.parent / "__init__.py").write_text(_PACKAGE)
    for module in Path(cpu.__file__).with_name("modules").glob("*.so"):
        (modules / f"{module.stem}.fatbin").write_text(_PTX)
    MockWheel(site, "cuda13x", "cuda", "mock_driver.cpp", "libcuda.so.1", headers[:1])
    return site


# Something of each kind that has a destructor, with work under way on several streams.
BELONGINGS = """
import threading

a = xp.asarray(np.arange(1000.0))
host = cuda.alloc_pinned_memory(8000)
pool, rng = cuda.MemoryPool(), xp.random.default_rng(1)
queues = [cuda.Stream(non_blocking=bool(n % 2)) for n in range(6)]
kept = [cuda.alloc_pinned_memory(64), cuda.Memory(64), pool.malloc(64), a[xp.asarray([1, 2])]]
cuda.alloc_pinned_memory(64)  # which goes back to its pool
xp.empty(1000)  # likewise
cuda.Device().synchronize()
for queue in queues:
    with queue, cuda.using_allocator(pool.malloc):
        kept += [a * 2, queue.record(), xp.from_dlpack(a).copy()]
        a.data.copy_to_host_async(host.ptr, 8000)
with cuda.Stream(non_blocking=True) as recorder:
    recorder.begin_capture()
    kept.append(a.copy())
    graph = recorder.end_capture()
graph.launch(queues[0])
event = queues[1].record()
allocator = cuda.PythonFunctionAllocator(lambda size, device: kept[1].ptr, lambda *what: None)
kept.append(allocator.malloc(64))
square = xp.asarray(np.eye(256))
if not IS_MOCK:
    kept += [xp.fft.fft(a), square @ square, xp.linalg.inv(square)]
    with cuda.using_allocator(cuda.MemoryAsyncPool().malloc):
        kept.append(a.copy())
    with queues[2]:
        kept.append(kept[-1].copy())
b = xp.asarray(np.arange(1000.0))
cuda.Device().synchronize()

def work_and_linger():
    try:
        with cuda.Stream.ptds:
            kept.append(b.copy())
        cuda.Stream().use()
        pending = xp.empty(9) + 1
    finally:
        has_worked.set()
    may_end.wait()

has_worked, may_end = threading.Event(), threading.Event()
lingerer = threading.Thread(target=work_and_linger, daemon=True)
lingerer.start()
has_worked.wait()
c = xp.asarray(np.arange(1000.0))
deferred = c * 2 + 1

def drop_everything():
    may_end.set()
    lingerer.join()
    for name in "a b c host pool queues queue kept recorder graph event deferred".split():
        del globals()[name]
    gc.collect()

def source_kernel():
    if IS_MOCK:
        return xp.RawModule(path="kernels.ptx").get_function("idle")
    return xp.RawKernel('extern "C" __global__ void idle(int) {}', "idle")

ROUTES = {
    "download": lambda: a.get(),
    "scalar": lambda: float(a[3]),
    "text": lambda: repr(a),
    "deferred": lambda: deferred.get(),
    "reduction": lambda: a.sum().get(),
    "pooled": lambda: xp.ones(1000).get(),
    "fresh": lambda: xp.empty(1 << 22),
    "upload": lambda: xp.asarray([1.0]),
    "large upload": lambda: xp.asarray(np.ones(1 << 18)),
    "pointer": lambda: a.data.ptr,
    "dlpack": lambda: a.__dlpack__(),
    "pinned": lambda: cuda.alloc_pinned_memory(64),
    "new stream": lambda: cuda.Stream(),
    "stream": lambda: queues[0].synchronize(),
    "query": lambda: queues[0].done,
    "event": lambda: event.synchronize(),
    "new event": lambda: cuda.Event(),
    "graph": lambda: graph.launch(),
    "device": lambda: cuda.Device().synchronize(),
    "memory": lambda: cuda.Device().mem_info,
    "random": lambda: rng.random(5).get(),
    "kernel": lambda: source_kernel()((1,), (1,), (np.int32(0),)),
}
if cuda.is_available():
    ROUTES["driver"] = lambda: cuda.runtime.pointerGetAttributes(host.ptr)
if not IS_MOCK:
    ROUTES["blas"] = lambda: square @ square
    ROUTES["fft"] = lambda: xp.fft.fft(a)
    ROUTES["solver"] = lambda: xp.linalg.inv(square)
"""
