"""Presses Ctrl-C, and keeps a device busy meanwhile."""

import contextlib
import os
import signal
import threading

from gpuarray import cuda


@contextlib.contextmanager
def ctrl_c(after=0.03, then=lambda: None):
    """SIGINT arrives during the block, as from a terminal. Only for a process of the test's own."""

    def press():
        os.kill(os.getpid(), signal.SIGINT)
        then()

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    timer = threading.Timer(after, press)
    try:
        timer.start()
        yield
    finally:
        timer.cancel()
        timer.join()


@contextlib.contextmanager
def busy(stream, seconds=None):
    """Seconds of work on a GPU or the lagging back end, which the end of the block cuts short."""
    if cuda.is_available():
        from support.held_streams import held

        with held(stream.ptr, seconds or 5):
            yield
    else:
        from support.lagging_backend import stalled

        with stalled(seconds or 10):
            stream.record()
            yield
