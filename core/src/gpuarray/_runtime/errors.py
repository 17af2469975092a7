"""The exceptions of the runtime."""

from __future__ import annotations

import enum

__all__ = ["CUDARuntimeError", "OutOfMemoryError", "Status"]


class Status(enum.IntEnum):
    """The failures that we report or look for. CUDA's driver, its runtime and HIP agree on them."""

    INVALID_VALUE = 1
    OUT_OF_MEMORY = 2
    INVALID_DEVICE = 101
    UNSUPPORTED_LIMIT = 215
    PEER_ACCESS_UNSUPPORTED = 217
    ILLEGAL_ADDRESS = 700
    PEER_ACCESS_ALREADY_ENABLED = 704
    PEER_ACCESS_NOT_ENABLED = 705
    NOT_SUPPORTED = 801
    UNKNOWN = 999


class CUDARuntimeError(RuntimeError):
    """The back end refused a call. The message holds its reason.

    `status` is CUDA's number for the failure, which is 999 (unknown) if it has none.
    """

    __module__ = "gpuarray.cuda.runtime"

    def __init__(self, *args: object, status: int = Status.UNKNOWN) -> None:
        super().__init__(*args)
        self.status = int(status)
        """CUDA's number for the failure, on every back end."""


class OutOfMemoryError(MemoryError):
    """A request for device memory cannot be met. Existing arrays are unaffected.

    `size` is the request, `total` what the pool holds, `used` how much of that is in use and
    `limit` the pool's limit (0 for none), all in bytes. `capacity` is the device's size, if known.
    """

    __module__ = "gpuarray.cuda.memory"

    def __init__(
        self, size: int, total: int, limit: int = 0, used: int = 0, capacity: int = 0
    ) -> None:
        super().__init__(size, total, limit, used, capacity)
        self.size = size
        """The bytes that were asked for."""
        self.total = total
        """The bytes that the pool held."""
        self.limit = limit
        """The pool's limit in bytes, or 0 if it has none."""
        self.used = used
        """How many of the pool's bytes were in use."""
        self.capacity = capacity
        """The size of the device's memory in bytes, or 0 if that is not known."""

    def __str__(self) -> str:
        facts = [f"the pool holds {self.total:,} bytes, {self.used:,} of them in use"]
        advice = "Delete arrays that are no longer needed, or work in smaller pieces"
        if self.limit:
            facts.append(f"its limit is {self.limit:,} bytes")
            advice += ", or raise the limit with MemoryPool.set_limit"
        if self.capacity:
            facts.append(f"the device has {self.capacity:,} bytes")
        return f"Out of memory allocating {self.size:,} bytes: {'; '.join(facts)}. {advice}."
