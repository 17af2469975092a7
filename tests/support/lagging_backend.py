"""A pytest plug-in that runs any tests on lagging_backend.cpp, which shows races without a GPU.

PYTHONPATH=tests pytest -p support.lagging_backend tests/runtime
"""

import contextlib
import ctypes

from gpuarray._backends import _cpu_table, cpu, selection
from gpuarray._runtime import waiting
from support.wrapped_tables import build, wrapped


def load():
    library, owner_of = build("lagging_backend"), _cpu_table.owner_of
    device_of = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(("lagging_device_of", library))
    # The CPU back end underneath takes all memory for its device 0's.
    _cpu_table.owner_of = lambda at: (found := owner_of(at)) and (device_of(at), found[1])
    waiting.set_polling(False)
    return wrapped(cpu.load(), library.lagging_table)


def stall(seconds):
    build("lagging_backend").lagging_stall(ctypes.c_double(seconds))


@contextlib.contextmanager
def stalled(seconds):
    """As if a kernel ran for this long, or until the block ends. Meanwhile, waits may poll."""
    stall(seconds)
    waiting.set_polling(True)
    try:
        yield
    finally:
        waiting.set_polling(False)
        stall(0)


selection.select = load
