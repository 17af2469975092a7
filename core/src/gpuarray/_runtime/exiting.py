"""What becomes of the device's unfinished work when the program ends."""

import atexit

from gpuarray._backends.interrupts import ended_by_interrupt
from gpuarray._runtime.allocation import hold_frees
from gpuarray._runtime.stream import abandon_work, report_faults

__all__: list[str] = []


@atexit.register
def _finish() -> None:
    is_interrupted = ended_by_interrupt()
    try:
        report_faults(wait=not is_interrupted)
    except KeyboardInterrupt:
        is_interrupted = True
    if is_interrupted:
        # Nobody wants the results, and the driver stops the kernels of a process that is gone.
        abandon_work()
        hold_frees(True)
