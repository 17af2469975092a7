"""The hooks that collect NumPy's tests, run each under watch, and put a verdict on its report."""

import faulthandler
import os
import random
import signal
import traceback

import hypothesis
import numpy
import pytest

import gpuarray
from upstream import calls, exclusions, verdicts
from upstream.evidence import SEEN
from upstream.loading import load
from upstream.namespace import mention
from upstream.selection import HERE, Selection
from upstream.tally import Tally

_SELECTION = pytest.StashKey[Selection]()
_MARKERS = ("slow", "valgrind_error", "leaks_references", "thread_unsafe", "parallel_threads")
_MEMORY_LIMIT = 2 << 30


def pytest_addoption(parser):
    group = parser.getgroup("NumPy's tests")
    group.addoption("--explain", action="store_true", help="show the failures' tracebacks")
    group.addoption("--outcomes", metavar="PATH", help="write each test's verdict and its cause")
    group.addoption("--update-counts", action="store_true", help="commit to this run's counts")
    group.addoption("--slow", action="store_true", help="also run what NumPy marks as slow")
    group.addoption("--time-limit", type=int, default=60, help="the seconds that a test may take")


def pytest_configure(config):
    # Workers inherit these. They must all see the same order of parameters that come from sets.
    os.environ.update(GPUARRAY_SYNC="1", NPY_AVAILABLE_MEM="1GB", PYTHONHASHSEED="0")
    for marker in _MARKERS:
        config.addinivalue_line("markers", f"{marker}: one of NumPy's markers")
    hypothesis.settings.register_profile(
        "upstream",
        derandomize=True,
        deadline=None,
        database=None,
        phases=[hypothesis.Phase.explicit, hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    hypothesis.settings.load_profile("upstream")
    selection = config.stash[_SELECTION] = Selection(config)
    config.args = [str(HERE / "pytest.ini")]
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Tally(config, selection))


class NumpyTests(pytest.File):
    def collect(self):
        calls.watch_refusals()
        gpuarray.get_default_memory_pool().set_limit(_MEMORY_LIMIT)
        for name, path in self.config.stash[_SELECTION].files.items():
            yield InstrumentedModule.from_parent(self, path=path, name=name, nodeid=name)


class InstrumentedModule(pytest.Module):
    def _getobj(self):
        SEEN.begin(self.nodeid)
        numpy.random.seed(0)
        return load(self.path, "upstream_" + self.nodeid.removesuffix(".py").replace("/", "_"))


def pytest_collect_file(file_path, parent):
    if file_path == HERE / "pytest.ini":
        return NumpyTests.from_parent(parent, path=file_path)


def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if config.stash[_SELECTION].includes(item.nodeid)]
    for item in items:
        item.repr_failure = _short_traceback


def _short_traceback(caught):
    """Pytest's own parses the test's file again, which for thousands of tests takes minutes."""
    frames = traceback.extract_tb(caught.tb)
    hidden = ("/_pytest/", "/pluggy/", "/numpy/testing/", str(HERE))
    shown = [frame for frame in frames if not any(part in frame.filename for part in hidden)]
    return "".join(traceback.format_list(shown) + traceback.format_exception_only(caught.value))


def _out_of_time(number, frame):
    pytest.fail("the test ran past --time-limit")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    SEEN.begin(item.nodeid.partition("::")[0], item.nodeid)
    for value in item.callspec.params.values() if hasattr(item, "callspec") else ():
        mention(value)
    numpy.random.seed(0)
    random.seed(0)
    limit = item.config.option.time_limit
    signal.signal(signal.SIGALRM, _out_of_time)
    signal.alarm(limit)
    # A hang in native code never sees the signal. This ends the worker, and xdist starts another.
    faulthandler.dump_traceback_later(2 * limit, exit=True, file=2)
    try:
        # A test that fails halfway must not leave its settings to the next.
        with numpy.errstate(), numpy.printoptions():
            return (yield)
    finally:
        signal.alarm(0)
        faulthandler.cancel_dump_traceback_later()


def _reason_not_to_run(item):
    if listed := exclusions.matching("not_run", item.nodeid):
        return verdicts.excluded_by(listed)
    if item.get_closest_marker("slow") and not item.config.option.slow:
        return verdicts.Verdict(verdicts.SLOW)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if verdict := _reason_not_to_run(item):
        pytest.skip(verdict.reason)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.passed and call.when != "call":
        return report
    if report.skipped or hasattr(report, "wasxfail") or (report.failed and not call.excinfo):
        verdict = _reason_not_to_run(item) or verdicts.Verdict(verdicts.SKIPPED)
        vars(report).pop("wasxfail", None)
    else:
        verdict = verdicts.judge(call.excinfo and call.excinfo.value, item.module.__lost__)
    report.verdict = tuple(verdict)
    if verdict.reason == verdicts.UNEXPLAINED:
        report.outcome, report.longrepr = "failed", report.longrepr or verdict.cause
    elif verdict.reason != verdicts.PASSED:
        report.outcome, report.longrepr = "skipped", (str(item.path), 0, verdict.reason)
    return report
