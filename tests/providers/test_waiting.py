"""What cannot fail does not wait for the device. The CPU works at the call."""

import contextlib
import ctypes
import threading

import pytest

import gpuarray as xp
from gpuarray._core.foreign import queue
from gpuarray._core.foreign_call import ForeignFunction, Parameter
from gpuarray._runtime import backend

pytestmark = pytest.mark.skipif("not xp.is_available()", reason="needs a GPU")

CALLS = {
    "matmul": lambda a: a @ a,
    "vdot": lambda a: xp.vdot(a, a),
    "einsum": lambda a: xp.einsum("...ij,...jk,...kl", a, a, a, optimize=True),
    "qr": lambda a: xp.linalg.qr(a),
    "det": lambda a: xp.linalg.det(a),
    "norm": lambda a: xp.linalg.norm(a),
    "cho_solve": lambda a: xp.scipy.linalg.cho_solve((a, True), a),
    "fft": lambda a: xp.fft.irfft2(xp.fft.rfft2(a)),
    "dct": lambda a: xp.scipy.fft.dct(a),
    "normal": lambda a: xp.random.default_rng(0).normal(a, a),
}


@contextlib.contextmanager
def held_stream():
    """Holds up the current stream. The event is set if it took the watchdog to let it go."""
    is_cuda = backend.active().toolkit.cuda
    driver = ctypes.CDLL("libcuda.so.1" if is_cuda else "libamdhip64.so")
    launch = driver.cuLaunchHostFunc if is_cuda else driver.hipLaunchHostFunc
    libc, gate, waited = ctypes.CDLL(None), ctypes.create_string_buffer(64), threading.Event()
    libc.sem_init(gate, 0, 0)
    watchdog = threading.Timer(3, lambda: (waited.set(), libc.sem_post(gate)))
    stream = queue()
    start, wait, at = (ctypes.cast(p, ctypes.c_void_p).value for p in (launch, libc.sem_wait, gate))
    hold = ForeignFunction("hold", start, [Parameter("object")] * 3, None, pytest.fail, False)
    hold(stream.handle, wait, at)
    watchdog.start()
    try:
        yield waited
    finally:
        watchdog.cancel()
        libc.sem_post(gate)
        stream.synchronize()


def waits(call, shape):
    with xp.cuda.Stream():
        a = xp.ones(shape) + xp.eye(shape[-1])
        # Loading a module and growing the pool do wait.
        for _ in range(3):
            call(a)
        with held_stream() as waited:
            call(a)
            return waited.is_set()


@pytest.mark.parametrize("shape", [(4, 4), (200, 200), (10, 50, 50)], ids=str)
@pytest.mark.parametrize("name", CALLS)
def test_it_returns_while_the_stream_is_held_up(name, shape):
    assert not waits(CALLS[name], shape)


def test_what_can_fail_is_seen_to_wait():
    assert waits(xp.linalg.inv, (200, 200))
