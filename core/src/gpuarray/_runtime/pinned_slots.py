"""Small pieces of pinned memory for the runtime's own use, cut from slabs that are never freed.

Pinning costs about a millisecond a call, whatever the size.
"""

from __future__ import annotations

from collections import defaultdict

from gpuarray._runtime.backend import allocate_pinned

__all__ = ["SLOT_BYTES", "give_back", "take"]

SLOT_BYTES = 4096
_SLAB_BYTES = 16 * SLOT_BYTES

_free: defaultdict[int, list[int]] = defaultdict(list)


def take(device: int) -> int:
    """The address of an unused slot."""
    try:
        return _free[device].pop()
    except IndexError:
        pass  # so that a failure below is not reported as a result of this one
    slab = allocate_pinned(device, _SLAB_BYTES)
    _free[device].extend(range(slab + SLOT_BYTES, slab + _SLAB_BYTES, SLOT_BYTES))
    return slab


def give_back(device: int, address: int) -> None:
    """Return a slot that the device has finished with."""
    _free[device].append(address)
