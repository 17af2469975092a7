"""Finds the line of the checkout that defines a public name.

`inspect` cannot: a Cython object knows no line, a function made from a table's row knows only the
factory's, and many classes claim a public module. So the object tells which modules hold it, and
their text tells which of them defines it.
"""

import ast
import functools
import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ci import ROOT

__all__ = ["PACKAGE", "Place", "find_member", "find_name", "lines_of", "module_file", "owner_of"]

PACKAGE = ROOT / "core" / "src" / "gpuarray"

_DEFINITION = re.compile(r"(?:def|cpdef [\w ]*?|(?:cdef )?class) ?\b(\w+) *[(:]")
_ASSIGNMENT = re.compile(r"(\w+(?:(?:,| =) \w+)*)(?::.*| = .*)")
# Where a table's row is all that defines a name: the start of the names, the module, and the row.
_ROWS = (
    ("cudaDevAttr", "gpuarray._providers.device_facts", r"\b{}=\d"),
    ("cudaLimit", "gpuarray._providers.device_facts", r"\b{}=\d"),
)
_UFUNC_ROWS = (
    ("gpuarray._kernels.operations", r'^ +\("{}", '),
    ("gpuarray._core.generalized", r'^ +"{}": Product'),
)


class Place(NamedTuple):
    """A line of a file, counted from 1."""

    path: Path
    line: int


@functools.cache
def lines_of(path: Path) -> list[str]:
    """The file's lines, or none if it does not exist."""
    return path.read_text(encoding="utf-8").splitlines() if path.exists() else []


def module_file(name: str) -> Path:
    """A module's source in the checkout. An installed package lacks the Cython files."""
    stem = PACKAGE.joinpath(*name.split(".")[1:])
    candidates = (stem / "__init__.py", stem.with_suffix(".pyx"))
    return next((path for path in candidates if path.exists()), stem.with_suffix(".py"))


def _defined_by(line: str) -> list[str]:
    found = _DEFINITION.match(line) or _ASSIGNMENT.fullmatch(line)
    return re.findall(r"\w+", found[1]) if found else []


@functools.cache
def _top_level() -> dict[str, list[tuple[str, Place]]]:
    """For each name, the imported modules that define one like it. The last overload counts."""
    found = defaultdict(list)
    for module in sorted(name for name in sys.modules if name.partition(".")[0] == "gpuarray"):
        path = module_file(module)
        lines = enumerate(lines_of(path), 1)
        for name, line in {name: n for n, text in lines for name in _defined_by(text)}.items():
            found[name].append((module, Place(path, line)))
    return found


def _search(path: Path, pattern: str, within: range | None = None) -> Iterator[Place]:
    matches, lines = re.compile(pattern).search, lines_of(path)
    return (Place(path, n) for n in within or range(1, len(lines) + 1) if matches(lines[n - 1]))


def _definitions(key: str, value: object) -> Iterator[Place]:
    for module, place in _top_level().get(key, []):
        if vars(sys.modules[module]).get(key, place) is value:
            yield place


def _imports(module: str, key: str) -> Iterator[Place]:
    """Follows a name through our imports, to the one that brings it in from outside."""
    path = module_file(module)
    for node in ast.parse("\n".join(lines_of(path))).body:
        if not isinstance(node, ast.ImportFrom) or not node.module:
            continue
        for alias in node.names:
            is_ours = node.module.startswith("gpuarray")
            if alias.name == "*" and key in sys.modules[node.module].__all__:
                yield from _imports(node.module, key)
            elif (alias.asname or alias.name) == key:
                yield from _imports(node.module, key) if is_ours else [Place(path, alias.lineno)]


def _candidates(module: str, key: str, value: object) -> Iterator[Place]:
    if isinstance(value, sys.modules["gpuarray"].ufunc):
        for table, row in _UFUNC_ROWS if module == "gpuarray" else ():
            yield from _search(module_file(table), row.format(key))
    for start, table, row in _ROWS:
        if key.startswith(start):
            yield from _search(module_file(table), row.format(key.removeprefix(start)))
    yield from _definitions(key, value)
    yield from _imports(module, key)


def find_name(name: str, value: object) -> Place:
    """Where a module, or one of its names, is defined. For NumPy's own, where we import it."""
    if inspect.ismodule(value) and value.__name__ == name:
        return Place(module_file(name), 1)
    module, _, key = name.rpartition(".")
    for place in _candidates(module, key, value):
        return place
    raise LookupError(f"found no definition of {name}: teach {__name__} how it is made")


def _body(start: Place) -> range:
    """The lines of the class that starts there."""
    ends = _search(start.path, r"^[^\s#)]", range(start.line + 1, len(lines_of(start.path)) + 1))
    return range(start.line + 1, next((end.line for end in ends), len(lines_of(start.path)) + 1))


@functools.cache
def _bodies(cls: type) -> list[tuple[Path, range]]:
    """A class's text, and that of its declaration if Cython has one."""
    starts = list(_definitions(cls.__name__, cls))[:1]
    for path in [start.path.with_suffix(".pxd") for start in starts]:
        starts += _search(path, rf"^cdef class {cls.__name__}\b")
    return [(start.path, _body(start)) for start in starts]


@functools.cache
def _own_lines(cls: type) -> dict[str, list[Place]]:
    """The lines that define each name directly in a class."""
    found = defaultdict(list)
    for path, body in _bodies(cls):
        for place in _search(path, r"^    \w", body):
            for key in _defined_by(lines_of(path)[place.line - 1][4:]):
                found[key].append(place)
    return found


def _in_class(cls: type, key: str) -> Iterator[Place]:
    # A property's getter comes first, and a function's overloads before its body.
    yield from _own_lines(cls).get(key, [])[:: -1 if inspect.isfunction(vars(cls).get(key)) else 1]
    for path, body in _bodies(cls):
        yield from _search(path, rf"^    cdef (readonly|public) .*\b{key}\b", body)
    for path, body in _bodies(cls):
        yield from _search(path, rf"^ +(self\.\w+, )*self\.{key}\b(, self\.\w+)*(:.*)? = ", body)


def owner_of(cls: type, key: str) -> type:
    """The class, or the base, that a member comes from."""
    holders = [base for base in cls.__mro__ if key in vars(base)]
    return next(iter(holders or (base for base in cls.__mro__ if find_member(base, key))), cls)


def find_member(cls: type, key: str) -> Place | None:
    """Where this very class defines a member. None if it does not, or if Cython or a loop does."""
    return next(_in_class(cls, key), None)
