"""A row of the sweep's table."""

import enum
import re
from typing import NamedTuple


class Traffic(enum.Enum):
    """What a call may ask of the device."""

    QUEUES = "neither waits nor downloads"
    WAITS = "downloads a few scalars at most"
    DOWNLOADS = "goes to the host"


class Call(NamedTuple):
    name: str
    """`sum`, `ndarray.sum` or `add.reduce`."""
    source: str
    """Calls it as `f`, on the arrays of inputs.py."""
    traffic: Traffic

    def __str__(self):
        return re.sub(r"\bf\(", f"{self.name}(", self.source)


def _rows(traffic):
    def rows(names, *sources):
        """Each of the names, which spaces separate, with each of the sources."""
        return [Call(name, source, traffic) for name in names.split() for source in sources]

    return rows


queues, waits, downloads = map(_rows, Traffic)


def methods(names):
    return " ".join(f"ndarray.{name}" for name in names.split())


def both(names):
    """The functions, and the methods of the same names."""
    return f"{names} {methods(names)}"
