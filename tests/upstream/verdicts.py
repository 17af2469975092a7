"""Decides, from what a test did, whether it passed, is excluded, or is a failure of ours."""

import linecache
import re
import traceback
from typing import NamedTuple

import gpuarray
from upstream.calls import BorrowedError, refused_dtype
from upstream.evidence import SEEN

PASSED = "passed"
UNEXPLAINED = "unexplained"
# `LIBRARY` becomes the name of the library whose tests they are.
NOT_OURS = "Never calls gpuarray: it tests only LIBRARY's own functions or objects."
SKIPPED = "LIBRARY itself skips it here, or expects it to fail."
SLOW = "LIBRARY marks it as slow."

_DTYPE_FAMILIES = {
    "object": "objects",
    r"[\[{(]|\|?V|void": "records",
    r"[<>|]?[SU]\d|StringDType|str|bytes": "strings",
    r"datetime|timedelta|[<>][Mm]8": "dates and times",
    r"float(96|128)|complex(192|256)": "long double",
    ">": "the other byte order",
    "": "a user's own dtype",
}


class Verdict(NamedTuple):
    reason: str
    cause: str = ""
    exclusions: tuple[str, ...] = ()


def judge(error, lost, exclusions):
    """The verdict on the running test. `lost` has the errors of its module's failed statements."""
    if isinstance(error, (NameError, AttributeError)):
        error = lost.get(error.name, error)
    cause = describe(error) if error else ""
    if error and (listed := exclusions.matching("tests", SEEN.test)):
        return excluded_by(listed, cause)
    if dtype := SEEN.refused_dtype or refused_dtype(error):
        family = next(name for start, name in _DTYPE_FAMILIES.items() if re.match(start, dtype))
        return Verdict(f"Needs a dtype that the device does not have: {family}.", cause)
    # A fixture that several tests share fails once, and its error is raised again for the others.
    if name := error.args[0] if isinstance(error, BorrowedError) else SEEN.borrowed:
        listed = exclusions.matching("names", name)
        return excluded_by(listed, f"calls {name}, which gpuarray does not have")
    if not error:
        return Verdict(SEEN.waived or (PASSED if SEEN.used_gpuarray else NOT_OURS))
    listed = exclusions.matching("errors", cause)
    for name in [*_missing_attribute(error), *SEEN.mentioned]:
        listed += exclusions.matching("names", name)
    return excluded_by(listed, cause)


def excluded_by(listed, cause=""):
    return Verdict(listed[0].reason if listed else UNEXPLAINED, cause, tuple(map(str, listed)))


def describe(error):
    """The error, and the last line of the test's file that it went through."""
    frames = traceback.walk_tb(error.__traceback__)
    places = [(frame, number) for frame, number in frames if "__lost__" in frame.f_globals]
    text = f"{type(error).__name__}: {' '.join(str(error).split())}"[:200]
    if not places:
        return text
    frame, number = places[-1]
    return f"{text} @{number}: {linecache.getline(frame.f_code.co_filename, number).strip()}"


def _missing_attribute(error):
    if isinstance(error, AttributeError):
        kind = error.obj if isinstance(error.obj, type) else type(error.obj)
        for ours in (gpuarray.ndarray, gpuarray.ufunc):
            if issubclass(kind, ours):
                yield f"numpy.{ours.__name__}.{error.name}"
