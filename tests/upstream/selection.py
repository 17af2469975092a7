"""The test files, and the tests in them, that the command line asks for."""

from pathlib import Path

import pytest

from upstream.exclusions import compile_pattern


class Selection:
    """Each word is part of a file's id, such as `arraypad`, and may go on with `::` and a test."""

    def __init__(self, config, suite):
        words = [each for each in config.args if Path(each).resolve() != suite.folder]
        applying = [
            name for name in suite.installed if not suite.exclusions.matching("files", name)
        ]
        self.files, self._patterns, whole = {}, [], set()
        for word in words or [""]:
            part, separator, test = word.partition("::")
            if not (names := [name for name in applying if part in name]):
                raise pytest.UsageError(f"{part!r} is in none of {', '.join(applying)}")
            self.files |= {name: suite.installed[name] for name in names}
            self._patterns += [compile_pattern(n + separator + test) for n in names]
            whole.update(() if test else names)
        option = config.option
        self.whole_files = set() if option.keyword or option.markexpr else whole
        self.is_everything = self.whole_files == set(applying)

    def includes(self, test):
        file = test.partition("::")[0]
        return file in self.whole_files or any(each.match(test) for each in self._patterns)
