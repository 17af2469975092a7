"""Reads the committed exclusions, and finds the one that covers a file, test, name or error."""

import functools
import re
import tomllib
from typing import NamedTuple

KINDS = ("files", "not_run", "tests", "names", "errors")


class Exclusion(NamedTuple):
    source: str
    kind: str
    pattern: str
    reason: str

    def __str__(self):
        return f"{self.source}: {self.kind}: {self.pattern}"


def _read(folder):
    found = []
    for path in sorted(folder.glob("*.toml")):
        for entry in tomllib.loads(path.read_text()).get("exclusion", ()):
            reason = " ".join(entry.pop("reason", "").split())
            if not reason or not entry or set(entry) - set(KINDS):
                raise ValueError(f"{path}: {entry} needs a reason, and lists named from {KINDS}")
            for kind, patterns in entry.items():
                found += [Exclusion(path.name, kind, each, reason) for each in patterns]
    return tuple(found)


@functools.cache
def compile_pattern(pattern):
    """Only `*` is special. The id of a class or a function covers all that is under it."""
    return re.compile(".*".join(map(re.escape, pattern.split("*"))) + r"($|::|\[)", re.DOTALL)


class Exclusions:
    def __init__(self, folder):
        self.entries = _read(folder)
        self._matchers = {kind: [] for kind in KINDS}
        for entry in self.entries:
            if entry.kind == "errors":
                self._matchers[entry.kind].append((re.compile(entry.pattern).search, entry))
            else:
                self._matchers[entry.kind].append((compile_pattern(entry.pattern).match, entry))

    def matching(self, kind, text):
        return [exclusion for matches, exclusion in self._matchers[kind] if matches(text)]
