"""Counts downloads and waits at the back end's table, where no route can avoid being seen."""

import contextlib
import ctypes
from dataclasses import dataclass

from gpuarray._runtime import backend, waiting
from support.backend_table import Table

_WAITS = ("device_synchronize", "stream_synchronize", "event_synchronize")


@dataclass
class Traffic:
    downloaded: int = 0  # bytes
    waits: int = 0


def can_watch():
    """A GPU's table is read-only. Nothing above a table asks whose it is, so the CPU's will do."""
    return backend.active().name == "cpu"


@contextlib.contextmanager
def watching():
    """A `Traffic` that grows while the block runs. It stays at zero unless `can_watch()`."""
    traffic = Traffic()
    if not can_watch():
        yield traffic
        return
    table = Table(backend.active().table)

    def counting(name):
        def entry(*arguments):
            if name in _WAITS:
                traffic.waits += 1
            else:
                traffic.downloaded += arguments[3] or 0
            return table.entries[name](*arguments)

        return type(table.entries[name])(entry)

    # ctypes frees a callback with its last reference, so these stay until they are replaced.
    counters = {name: counting(name) for name in (*_WAITS, "copy_to_host")}

    def install(entries):
        for slot, name in enumerate(table.entries, start=2):
            if name in counters:
                table.slots[slot] = ctypes.cast(entries[name], ctypes.c_void_p).value

    # A wait that polls asks the same questions as a call that only looks, so it would go uncounted.
    polled = waiting.set_polling(False)
    install(counters)
    try:
        yield traffic
    finally:
        install(table.entries)
        waiting.set_polling(polled)
