"""A pytest plugin for every run under a sanitizer. `python -m ci.sanitizers` loads it.

Each array gets an allocation of its exact size, since a pool's rounding and reuse would hide an
access past its end or after its death. Each test leaves a record of the kernels that it launched.
"""

import json
import os
import time
from collections import Counter
from pathlib import Path

import pytest

from ci.sanitizers.run import faults_in
from gpuarray._runtime.pool import allocate_exactly
from gpuarray._runtime.stream import thread_state
from support import traffic

KEEP_THE_POOL = (
    # These test what a pool does with its blocks, and which calls wait. An exact free waits.
    "tests/faults/",
    "tests/runtime/",
    "tests/fusion/test_eager_semantics.py::test_a_result_comes_from_the_pool",
    # An atomic update of one or two bytes swaps the aligned four around them, as a GPU must for
    # one. That may reach past the array, but not out of its page, and it changes no other byte.
    "tests/jit/test_threads.py::test_atomics_lose_no_update",
    "tests/routines/ufunc_methods/test_updates.py::test_arguments",
    "tests/routines/ufunc_methods/test_updates.py::test_many_updates_of_a_strided_array",
    "tests/sweep/test_sweep.py::test_a_call_does_what_numpy_does[maximum.at(",
    "tests/user_kernels/test_headers.py::test_halves_compute_in_float",
    "tests/user_kernels/test_headers.py::test_a_double_becomes_a_float16",
)


def pytest_addoption(parser):
    parser.addoption("--records", type=Path, help="the folder of this run's records and reports")


def pytest_configure():
    # An exact free waits, so a count of waits would be the sanitizer's and not the library's.
    traffic.can_watch = lambda: False


def write_record(config, **fields):
    with (config.getoption("records") / f"tests.{os.getpid()}").open("a") as file:
        print(json.dumps(fields), file=file)


def own_reports(config):
    """What the host's sanitizers have said of this process."""
    folder = config.getoption("records")
    paths = [folder / f"{name}.{os.getpid()}" for name in ("report", "report.ubsan")]
    return "".join(faults_in(path) for path in paths if path.exists())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    allocate_exactly(not item.nodeid.startswith(KEEP_THE_POOL))
    write_record(item.config, test=item.nodeid, outcome="unfinished")
    thread_state().keep_journal(journal := [])
    item.outcomes, processor, wall = set(), time.process_time(), time.monotonic()
    try:
        return (yield)
    finally:
        thread_state().keep_journal(None)
        launches = Counter(entry for entry in journal if isinstance(entry, str))
        write_record(
            item.config,
            test=item.nodeid,
            outcome=next((o for o in ("failed", "skipped") if o in item.outcomes), "passed"),
            seconds=round(time.process_time() - processor, 4),
            wall_seconds=round(time.monotonic() - wall, 4),
            launches=launches,
        )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    item.outcomes.add(report.outcome)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Name the test behind a report. The run fails by its reports whether or not this sees them."""
    before = len(own_reports(item.config))
    result = yield
    if news := own_reports(item.config)[before:]:
        pytest.fail(news, pytrace=False)
    return result
