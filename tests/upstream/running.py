"""The hooks that collect a library's tests, watch each run, and put a verdict on its report."""

import faulthandler
import os
import random
import signal
import traceback
from pathlib import Path

import hypothesis
import numpy
import pytest

import gpuarray
from upstream import calls, verdicts
from upstream.evidence import SEEN
from upstream.selection import Selection
from upstream.tally import Tally

_MEMORY_LIMIT = 2 << 30


def pytest_addoption(parser):
    group = parser.getgroup("another library's tests")
    group.addoption("--explain", action="store_true", help="show the failures' tracebacks")
    group.addoption("--outcomes", metavar="PATH", help="write each test's verdict and its cause")
    group.addoption("--update-counts", action="store_true", help="commit to this run's counts")
    group.addoption("--slow", action="store_true", help="also run what the library marks as slow")
    group.addoption("--time-limit", type=int, default=60, help="the seconds that a test may take")


def start(config, suite, load, mention=lambda value: None):
    """`load(path, name)` imports a test file, and `mention` sees each parameter of a test."""
    # Workers inherit these. They must all see the same order of parameters that come from sets.
    os.environ.update(NPY_AVAILABLE_MEM="1GB", PYTHONHASHSEED="0")
    hypothesis.settings.register_profile(
        "upstream",
        derandomize=True,
        deadline=None,
        database=None,
        phases=[hypothesis.Phase.explicit, hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    hypothesis.settings.load_profile("upstream")
    selection = Selection(config, suite)
    config.args = [str(suite.folder / "pytest.ini")]
    config.pluginmanager.register(_Runner(suite, selection, load, mention), "upstream")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Tally(config, suite, selection))


class _InstalledTests(pytest.File):
    def collect(self):
        calls.watch_refusals()
        gpuarray.get_default_memory_pool().set_limit(_MEMORY_LIMIT)
        for name, path in self.config.pluginmanager.getplugin("upstream").selection.files.items():
            yield _InstrumentedModule.from_parent(self, path=path, name=name, nodeid=name)


class _InstrumentedModule(pytest.Module):
    def _getobj(self):
        SEEN.begin(self.nodeid)
        numpy.random.seed(0)
        name = "upstream_" + self.nodeid.removesuffix(".py").replace("/", "_")
        return self.config.pluginmanager.getplugin("upstream").load(self.path, name)


def _short_traceback(caught):
    """Pytest's own parses the test's file again, which for thousands of tests takes minutes."""
    frames = traceback.extract_tb(caught.tb)
    hidden = ("/_pytest/", "/pluggy/", "/numpy/testing/", str(Path(__file__).resolve().parent))
    shown = [frame for frame in frames if not any(part in frame.filename for part in hidden)]
    return "".join(traceback.format_list(shown) + traceback.format_exception_only(caught.value))


def _out_of_time(number, frame):
    pytest.fail("the test ran past --time-limit")


class _Runner:
    def __init__(self, suite, selection, load, mention):
        self.suite, self.selection, self.load, self.mention = suite, selection, load, mention

    def pytest_collect_file(self, file_path, parent):
        if file_path == self.suite.folder / "pytest.ini":
            return _InstalledTests.from_parent(parent, path=file_path)

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if self.selection.includes(item.nodeid)]
        for item in items:
            item.repr_failure = _short_traceback

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        SEEN.begin(item.nodeid.partition("::")[0], item.nodeid)
        for value in item.callspec.params.values() if hasattr(item, "callspec") else ():
            self.mention(value)
        numpy.random.seed(0)
        random.seed(0)
        limit = item.config.option.time_limit
        signal.signal(signal.SIGALRM, _out_of_time)
        signal.alarm(limit)
        # A hang in native code never sees the signal. This ends the worker, which xdist replaces.
        faulthandler.dump_traceback_later(2 * limit, exit=True, file=2)
        try:
            # A test that fails halfway must not leave its settings to the next.
            with numpy.errstate(), numpy.printoptions():
                return (yield)
        finally:
            signal.alarm(0)
            faulthandler.cancel_dump_traceback_later()

    def _reason_not_to_run(self, item):
        if listed := self.suite.exclusions.matching("not_run", item.nodeid):
            return verdicts.excluded_by(listed)
        if item.get_closest_marker("slow") and not item.config.option.slow:
            return verdicts.Verdict(verdicts.SLOW)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item):
        if verdict := self._reason_not_to_run(item):
            pytest.skip(verdict.reason)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        report = yield
        if report.passed and call.when != "call":
            return report
        if report.skipped or hasattr(report, "wasxfail") or (report.failed and not call.excinfo):
            verdict = self._reason_not_to_run(item) or verdicts.Verdict(verdicts.SKIPPED)
            vars(report).pop("wasxfail", None)
        else:
            error = call.excinfo and call.excinfo.value
            verdict = verdicts.judge(error, item.module.__lost__, self.suite.exclusions)
        verdict = verdict._replace(reason=verdict.reason.replace("LIBRARY", self.suite.library))
        report.verdict = tuple(verdict)
        if verdict.reason == verdicts.UNEXPLAINED:
            report.outcome, report.longrepr = "failed", report.longrepr or verdict.cause
        elif verdict.reason != verdicts.PASSED:
            report.outcome, report.longrepr = "skipped", (str(item.path), 0, verdict.reason)
        return report
