"""`fuse` and `explain`."""

from __future__ import annotations

import contextlib
import functools
import inspect
from typing import TYPE_CHECKING, Any, NamedTuple, ParamSpec, TypeVar, overload

from gpuarray._runtime import backend
from gpuarray._runtime.stream import resolve_stream, thread_state

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

__all__ = ["explain", "fuse"]

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _catch_up(reason: bytes) -> None:
    if backend.started():
        resolve_stream(None).run_backlog(reason)


class _Scope(NamedTuple):
    """In a journal: the launches from here on are those of this function, or of none."""

    name: str | None


@contextlib.contextmanager
def _compiling_now(name: str) -> Iterator[None]:
    state = thread_state()
    _catch_up(b"a function under fuse was called")
    if state.journal is not None:
        state.journal.append(_Scope(name))
    state.fusing = name
    try:
        yield
        _catch_up(b"a function under fuse returned")
    finally:
        state.fusing = None
        if state.journal is not None:
            state.journal.append(_Scope(None))


@overload
def fuse(function: Callable[_P, _R], /, *, kernel_name: str | None = None) -> Callable[_P, _R]: ...
@overload
def fuse(*, kernel_name: str | None = None) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]: ...
def fuse(function: Any = None, /, *, kernel_name: str | None = None) -> Any:
    """A decorator: the function's fused kernels are compiled at its first call, which waits.

    Without it they are the same kernels, but arrive later from the background. The function may do
    anything, and its work is queued by the time that it returns. `kernel_name`, by default the
    function's name, labels its kernels in `explain`.
    """
    if kernel_name is not None and not isinstance(kernel_name, str):
        raise TypeError(f"kernel_name must be a string, not {type(kernel_name).__name__}")
    if function is None:
        return functools.partial(fuse, kernel_name=kernel_name)
    if not callable(function):
        raise TypeError(f"fuse decorates a function, not {type(function).__name__}")
    if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
        raise TypeError("fuse cannot decorate a generator or a coroutine: decorate what it calls")
    name = kernel_name or getattr(function, "__name__", repr(function))

    @functools.wraps(function)
    def fused(*args: Any, **keywords: Any) -> Any:
        if thread_state().fusing is not None:  # it becomes part of its caller
            return function(*args, **keywords)
        with _compiling_now(name):
            return function(*args, **keywords)

    return fused


class Launch(NamedTuple):
    """One kernel, or one call of a vendor's library."""

    kernel: str
    operations: tuple[str, ...]
    """The deferred operations that it computed, in the program's order."""
    elements: int
    """How many elements it computed them for; 0 if there were none."""
    results: int
    """How many arrays it stored them in."""
    reason: str | None
    """Why the chain ended here, or why an operation was not deferred."""
    function: str | None
    """The name of the function under `fuse` that it belongs to."""

    def __str__(self) -> str:
        lines = [self.kernel + (f" in {self.function}" if self.function else "")]
        if self.operations:
            results = f"{self.results} result{'s' * (self.results != 1)}"
            lines[0] += f": {results} from {self.elements:,} element{'s' * (self.elements != 1)}"
            lines.append(" ".join(self.operations))
        if self.reason:
            lines.append(f"{'cut' if self.operations else 'not deferred'}: {self.reason}")
        return "\n     ".join(lines)


class Explanation:
    """What `explain` found. `launches` is filled in when its block ends."""

    def __init__(self) -> None:
        self.launches: list[Launch] = []

    def __str__(self) -> str:
        fused = [len(each.operations) for each in self.launches if len(each.operations) > 1]
        count = len(self.launches)
        head = (
            f"{count} launch{'es' * (count != 1)}; {sum(fused)} operations fused into {len(fused)}"
        )
        return "\n".join([head, *(f"{n:3}. {each}" for n, each in enumerate(self.launches, 1))])


def _launches(journal: list[Any]) -> Iterator[Launch]:
    """A launch adds its kernel's name. A tuple before that describes it, and a list holds the
    reason why the next operation that has no tuple was not deferred."""
    function = described = declined = None
    for entry in journal:
        if isinstance(entry, _Scope):
            function = entry.name
        elif isinstance(entry, tuple):
            described = entry
        elif isinstance(entry, list):
            (declined,) = entry
        elif described:
            operations, elements, results, reason, note = described
            reason = f"{note} ({reason})" if note else reason
            yield Launch(entry, operations, elements, results, reason, function)
            described = None
        else:
            yield Launch(entry, (), 0, 0, declined, function)
            declined = None


@contextlib.contextmanager
def explain(*, show: bool = True) -> Iterator[Explanation]:
    """Report this thread's launches inside a `with` block: what each fused, and why it ended there.

    The report is printed at the end, unless `show` is false. Deferred work is queued at both ends
    of the block. It does not wait for the device.
    """
    state, explanation = thread_state(), Explanation()
    _catch_up(b"explain began")
    outer, journal = state.journal, list[Any]([_Scope(state.fusing)])
    state.keep_journal(journal)
    try:
        yield explanation
        _catch_up(b"explain ended")
    finally:
        state.keep_journal(outer)
        if outer is not None:
            outer += journal
        explanation.launches = list(_launches(journal))
    if show:
        print(explanation)
