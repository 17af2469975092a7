"""A pytest plugin with which the processes of one run take their tests from one queue.

It serves where xdist cannot: each process has a compute-sanitizer of its own, the tests come in the
order that reaches most kernels soonest, and the run may end at a given time.
"""

import math
import os
import time
from pathlib import Path

from ci.sanitizers import records


def pytest_addoption(parser):
    parser.addoption("--survey", type=Path, help="the records of an earlier run, if there was one")
    parser.addoption("--until", type=float, default=math.inf, help="start no test after this time")


def pytest_runtestloop(session):
    """A file that could not be collected fails the run, but does not hold up the others."""
    option, items = session.config.getoption, {item.nodeid: item for item in session.items}
    order = records.in_order(list(items), records.read(option("survey")))
    own = option("records") / f"queue.{os.getpid()}"
    own.write_text("".join(f"{test}\n" for test in order))
    own.replace(own.with_suffix(".txt"))
    (claims := option("records") / "claims").mkdir(exist_ok=True)

    def is_mine(number):
        try:
            (claims / str(number)).touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    # pytest keeps a fixture only if it knows that the next test needs it.
    mine = (items[test] for number, test in enumerate(order) if is_mine(number))
    item = next(mine, None)
    while item:
        following = next(mine, None) if time.time() < option("until") else None
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        item = following
    return True
