"""Reads the committed exclusions, and finds the one that covers a file, test, name or error."""

import functools
import re
import tomllib
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).with_name("exclusions")
KINDS = ("files", "not_run", "tests", "names", "errors")


class Exclusion(NamedTuple):
    source: str
    kind: str
    pattern: str
    reason: str

    def __str__(self):
        return f"{self.source}: {self.kind}: {self.pattern}"


@functools.cache
def read():
    found = []
    for path in sorted(FOLDER.glob("*.toml")):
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


@functools.cache
def _matchers(kind):
    return [
        (re.compile(e.pattern).search if kind == "errors" else compile_pattern(e.pattern).match, e)
        for e in read()
        if e.kind == kind
    ]


def matching(kind, text):
    return [exclusion for matches, exclusion in _matchers(kind) if matches(text)]
