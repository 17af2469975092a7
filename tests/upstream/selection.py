"""NumPy's test files by their short ids, and those that the command line asks for."""

from pathlib import Path

import numpy
import pytest

from upstream import exclusions

HERE = Path(__file__).resolve().parent
INSTALLED = {
    f"{package}/{path.name}": path
    for package in ("_core", "fft", "lib", "linalg")
    for path in sorted(Path(numpy.__path__[0], package, "tests").glob("test_*.py"))
}


class Selection:
    """Each word is part of a file's id, such as `arraypad`, and may go on with `::` and a test."""

    def __init__(self, config):
        words = [each for each in config.args if Path(each).resolve() != HERE]
        applying = [name for name in INSTALLED if not exclusions.matching("files", name)]
        self.files, self._patterns, whole = {}, [], set()
        for word in words or [""]:
            part, separator, test = word.partition("::")
            if not (names := [name for name in applying if part in name]):
                raise pytest.UsageError(f"{part!r} is in none of {', '.join(applying)}")
            self.files |= {name: INSTALLED[name] for name in names}
            self._patterns += [exclusions.compile_pattern(n + separator + test) for n in names]
            whole.update(() if test else names)
        option = config.option
        self.whole_files = set() if option.keyword or option.markexpr else whole
        self.is_everything = self.whole_files == set(applying)

    def includes(self, test):
        file = test.partition("::")[0]
        return file in self.whole_files or any(each.match(test) for each in self._patterns)
