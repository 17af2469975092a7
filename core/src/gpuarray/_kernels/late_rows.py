"""Operations that join the table when their module is imported, as SciPy's special functions do.

No wheel has kernels for them, so they are compiled at first use. Otherwise they are ordinary rows.
"""

import threading
from collections import ChainMap

from gpuarray._kernels.operations import OPERATIONS, Operation
from gpuarray._kernels.reductions import REDUCTIONS
from gpuarray._kernels.signature import COPY
from gpuarray._runtime.locks import fork_safe

__all__ = ["LATE_ROWS", "NAMES", "ROWS", "add_row"]

LATE_ROWS: dict[str, Operation] = {}
ROWS = ChainMap(LATE_ROWS, OPERATIONS)
"""Every elementwise operation. A late row's key is not its name, which NumPy may have too."""

NAMES = [COPY, *OPERATIONS, *REDUCTIONS]
"""The keys by number. A late row's depends on the order of imports, so it is never stored."""

_MOST = 512  # what the keys in gpuarray/_core/kernel.pyx have room for
_lock = fork_safe(threading.Lock())


def add_row(key: str, row: Operation) -> None:
    """Give `row` a number. Adding the same row again, as a reloaded module does, is harmless."""
    if not 1 <= row.nin <= 3 or not 1 <= row.nout <= 2:
        raise ValueError(f"{key} must have 1 to 3 inputs and 1 or 2 outputs")
    with _lock:
        if LATE_ROWS.get(key) == row:
            return
        if key in NAMES or len(NAMES) == _MOST:
            raise ValueError(f"{key} is taken, or the table's {_MOST} rows are")
        LATE_ROWS[key] = row
        NAMES.append(key)
