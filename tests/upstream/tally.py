"""Gathers the verdicts, reports them, and holds the run to the committed counts and exclusions."""

from collections import Counter, defaultdict
from pathlib import Path

import pytest

from upstream import counts
from upstream.verdicts import PASSED, UNEXPLAINED, Verdict


class Tally:
    def __init__(self, config, suite, selection):
        self.option, self.suite, self.selection = config.option, suite, selection
        self.verdicts, self.tracebacks, self.complaints = {}, {}, []
        self.release, self.floors = counts.read(self.suite)
        if self.option.update_counts and not selection.is_everything:
            raise pytest.UsageError("--update-counts needs a run of all the tests")

    def pytest_runtest_logreport(self, report):
        if hasattr(report, "verdict"):
            verdict = Verdict(*report.verdict)
        elif report.failed:
            verdict = Verdict(UNEXPLAINED, "the process crashed or hung")
        else:
            return
        if report.failed:
            self.tracebacks[report.nodeid] = report.longreprtext
        if report.failed or report.nodeid not in self.verdicts:
            self.verdicts[report.nodeid] = verdict

    def pytest_collectreport(self, report):
        if report.failed:
            self.tracebacks[report.nodeid] = report.longreprtext
            cause = report.longreprtext.strip().splitlines()[-1]
            self.verdicts[report.nodeid] = Verdict(UNEXPLAINED, f"not collected: {cause}")

    def pytest_report_teststatus(self, report):
        """No letter for each of tens of thousands of tests."""
        if report.when == "call" or not report.passed:
            word = "excluded" if report.skipped else report.outcome
            return report.outcome, "", word.upper() if self.option.verbose > 0 else ""

    def pytest_sessionfinish(self, session, exitstatus):
        if self.option.outcomes:
            rows = (f"{test}\t{v.reason}\t{v.cause}\n" for test, v in sorted(self.verdicts.items()))
            Path(self.option.outcomes).write_text("".join(rows))
        ran_to_the_end = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        if not ran_to_the_end or session.shouldfail or self.option.collectonly:
            return
        if self.option.update_counts:
            page = counts.render(self.suite, self._by_file(), self._reasons(), self._left_out())
            self.suite.page.write_text(page)
            self.release, self.floors = counts.read(self.suite)
        self.complaints = [*self._stale_exclusions(), *self._fallen_counts()]
        if self.complaints and self.release == self.suite.release:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        say = terminalreporter.write_line
        terminalreporter.section("excluded, which pytest counts as skipped")
        for reason, count in self._reasons().most_common():
            say(f"{count:6} {reason}")
        if self.tracebacks:
            terminalreporter.section("unexplained failures")
        alike = defaultdict(list)
        for test in sorted(self.tracebacks):
            alike[test.partition("[")[0], self.verdicts[test].cause[:40]].append(test)
        for first, *others in alike.values():
            more = f" (and {len(others)} more)" if others else ""
            cause = self.tracebacks[first] if self.option.explain else self.verdicts[first].cause
            say(f"{first}{more}\n    {cause.strip()}")
        if self.complaints:
            library, release = self.suite[:2]
            terminalreporter.section(f"differences from the record for {library} {self.release}")
            if self.release != release:
                say(f"These do not fail the run, because this is {library} {release}.")
        for complaint in self.complaints:
            say(complaint)

    def _by_file(self):
        files = {file: [0, 0, 0] for file in self.selection.files}
        for test, verdict in self.verdicts.items():
            row = files.setdefault(test.partition("::")[0], [0, 0, 0])
            row[{PASSED: 0, UNEXPLAINED: 2}.get(verdict.reason, 1)] += 1
        return files

    def _reasons(self):
        reasons = (verdict.reason for verdict in self.verdicts.values())
        return Counter(reason for reason in reasons if reason not in (PASSED, UNEXPLAINED))

    def _stale_exclusions(self):
        used = {each for verdict in self.verdicts.values() for each in verdict.exclusions}
        installed, exclusions = self.suite.installed, self.suite.exclusions
        used |= {str(each) for file in installed for each in exclusions.matching("files", file)}
        for exclusion in exclusions.entries:
            had_its_chance = (
                self.selection.is_everything
                or exclusion.pattern.partition("::")[0] in self.selection.whole_files
            )
            if had_its_chance and str(exclusion) not in used:
                yield f"stale exclusion, which explains nothing: {exclusion}"

    def _fallen_counts(self):
        files = self._by_file()
        for file, floor in self.floors.items():
            passed = files[file][0] if file in files else 0
            was_run = self.selection.is_everything or file in self.selection.whole_files
            if was_run and passed < floor:
                yield f"{file}: {passed} pass, but {floor} are committed"

    def _left_out(self):
        files = defaultdict(list)
        for file in self.suite.installed:
            if listed := self.suite.exclusions.matching("files", file):
                files[listed[0].reason].append(file)
        return files
