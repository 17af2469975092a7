"""Finds every header that a source may include, so that the cache notices when one changes.

It evaluates no condition, and takes each file of a name in any folder. So it may find too many,
but never too few.
"""

from __future__ import annotations

import functools
import os
import re
from typing import NamedTuple

from gpuarray._backends.cuda_text import COMMENT_OR_LITERAL
from gpuarray._backends.interface import CompileException
from gpuarray._backends.programs import Folders
from gpuarray._backends.sources import include_directory
from gpuarray._cache.entries import key_for

__all__ = ["Included", "included_by", "is_self_contained"]

_DIRECTIVE = re.compile(
    r"""(?: ^[ \t]*\#[ \t]*(?:include|include_next|import|embed)\b
    | \b__has_include(?:_next)?\s*\( ) [ \t]* (?: <([^>\n]*)> | "([^"\n]*)" )?""",
    re.VERBOSE | re.MULTILINE,
)
_BRACKETED = re.compile(
    rf"\#[ \t]*include[ \t]*<[^>\n]*> | {COMMENT_OR_LITERAL.pattern}", COMMENT_OR_LITERAL.flags
)


class Included(NamedTuple):
    """What a source includes."""

    fingerprint: str | None
    """It changes with any of them. None if a macro names one, so that it cannot be known."""
    texts: tuple[str, ...]
    """Those of the user's own headers."""


def is_self_contained(source: str) -> bool:
    """Whether all that it includes is in `core/cuda`, so that no other folder need be sought."""
    root = include_directory()
    seen, waiting = set(), [(name, root) for name in _names_in(source)]
    while waiting:
        name, beside = waiting.pop()
        found = () if os.path.isabs(name) else _search_once(name, (beside, root))
        if not found or not found[0].startswith(root + os.sep):
            return False
        if found[0] not in seen:
            seen.add(found[0])
            waiting += [(each, os.path.dirname(found[0])) for each in _names_in_own(found[0])]
    return True


def included_by(source: str, own: tuple[str, ...], folders: Folders) -> Included:
    """`own` are the user's folders."""
    ours = include_directory() + os.sep
    toolkit = tuple(folder + os.sep for folder in folders.toolkit)
    names = _names_in(source)
    knowable, facts, texts, seen = "" not in names, [repr(folders)], [], set()
    waiting = [(name, "") for name in names]
    while waiting:
        name, beside = waiting.pop()
        is_ours = beside.startswith(ours)
        nearby = _files(name, (beside,), is_ours) if beside or os.path.isabs(name) else ()
        shadows = _files(name, (*own, *folders.implicit), False) if own or not is_ours else ()
        fixed = _files(name, folders.toolkit + folders.ours, True)
        if is_ours and not nearby:
            _check_not_shadowed(name, own, fixed)
        for path in nearby if is_ours and nearby else (*nearby, *shadows, *fixed):
            if path in seen:
                continue
            seen.add(path)
            if path.startswith(ours):  # the hash of the sources covers these
                inner = _names_in_own(path)
            elif path.startswith(toolkit):
                facts += [_stamp(path), _toolkit_stamp(folders.toolkit)]
                inner = _names_in(_read(path)) if own else ()
            else:
                texts.append(_read(path))
                facts += [path, texts[-1]]
                inner = _names_in(texts[-1])
                knowable &= "" not in inner
            waiting += [(each, os.path.dirname(path) + os.sep) for each in inner]
    return Included(key_for(*facts) if knowable else None, tuple(texts))


def _check_not_shadowed(name: str, own: tuple[str, ...], fixed: tuple[str, ...]) -> None:
    """Our headers name each other from the root of `core/cuda`, which is searched last."""
    if os.path.join(include_directory(), name) in fixed and (found := _files(name, own, False)):
        raise CompileException(
            f"{found[0]} would take the place of gpuarray's own {name}, which this kernel needs. "
            "Rename it, or drop its folder from the options and include it by its whole path."
        )


def _names_in(text: str) -> tuple[str, ...]:
    """With an empty name for each that a macro gives."""
    code = re.sub(r"\\\r?\n", "", text.removeprefix("\ufeff"))
    code = _BRACKETED.sub(lambda found: " " if found[0].startswith("/") else found[0], code)
    return tuple(bracketed or quoted for bracketed, quoted in _DIRECTIVE.findall(code))


@functools.cache
def _names_in_own(path: str) -> tuple[str, ...]:
    return _names_in(_read(path))


def _files(name: str, folders: tuple[str, ...], unchanging: bool) -> tuple[str, ...]:
    search = _search_once if unchanging and not os.path.isabs(name) else _search
    return search(name, folders)


def _search(name: str, folders: tuple[str, ...]) -> tuple[str, ...]:
    ours = include_directory()
    paths = (os.path.join(folder, name) for folder in folders)
    # Elsewhere `..` may follow a link.
    tidy = (os.path.normpath(p) if p.startswith(ours) else _resolved(p) for p in paths)
    return tuple(filter(os.path.isfile, tidy))


def _resolved(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name) if "/." in folder else path


_search_once = functools.cache(_search)


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            return file.read()
    except OSError:
        return ""  # the compiler will say so, if it needs the file


def _stamp(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return path
    return f"{path} {status.st_size} {status.st_mtime_ns}"


@functools.cache
def _toolkit_stamp(folders: tuple[str, ...]) -> str:
    """Reading a toolkit's thousands of headers would take longer than most compiles."""
    walks = (each for folder in folders for each in os.walk(folder))
    return key_for(
        *sorted(_stamp(os.path.join(at, name)) for at, _, names in walks for name in names)
    )
