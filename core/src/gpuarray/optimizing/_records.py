"""The file of results. docs/autotuning.md describes its format."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import threading
from typing import Any, NamedTuple

from gpuarray._runtime.locks import fork_safe

__all__ = ["DIVISIONS", "Division", "Subject", "add", "read"]

Division = tuple[int, int]
"""log2 of a block's lanes, and of the elements that a thread folds."""

DIVISIONS = tuple((lanes, each) for lanes in range(9) for each in range(4, 10))
"""All that the kernels can run. A reduction allows some of them."""

_FORMAT, _VERSION = "gpuarray.optimizing", 1
_STORED = {(1 << lanes, 1 << each): (lanes, each) for lanes, each in DIVISIONS}
_saving = fork_safe(threading.Lock())


class Subject(NamedTuple):
    """What one result is for."""

    key: str | None
    device: str
    reduction: str


def read(file: str) -> dict[Subject, Division]:
    """The results in a file; none if it is missing or empty. ValueError if it is not ours."""
    try:
        with open(file, "rb") as stream:
            text = stream.read()
    except FileNotFoundError:
        return {}
    try:
        return _results(json.loads(text)) if text else {}
    except (ValueError, RecursionError) as error:
        reason = str(error) if type(error) is ValueError else f"it is not JSON ({error})"
        raise ValueError(
            f"{file} cannot be read as results of gpuarray.optimizing: {reason}. It was left as "
            "it is: delete it or give another path."
        ) from None


def _results(document: Any) -> dict[Subject, Division]:
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise ValueError(f'its "format" is not "{_FORMAT}"')
    if type(document.get("version")) is not int or document["version"] != _VERSION:
        raise ValueError(
            f"it has version {document.get('version')!r}, and this gpuarray reads {_VERSION} "
            "(a newer one may read it)"
        )
    if not isinstance(document.get("results"), list):
        raise ValueError('it has no list of "results"')
    return dict(map(_result, document["results"]))


def _result(entry: Any) -> tuple[Subject, Division]:
    match entry:
        case {
            "key": str() | None as key,
            "device": str(device),
            "reduction": str(reduction),
            "lanes": int(lanes),
            "per_thread": int(each),
        } if (lanes, each) in _STORED:
            return Subject(key, device, reduction), _STORED[lanes, each]
    raise ValueError(f"the result {json.dumps(entry)[:300]} is damaged")


def add(file: str, results: dict[Subject, Division]) -> None:
    """Write these over what the file holds by now, in one step. Its other results are kept."""
    with _saving:
        held = read(file)
        if results.items() <= held.items():
            return
        lines = sorted(
            json.dumps({**subject._asdict(), "lanes": 1 << lanes, "per_thread": 1 << each})
            for subject, (lanes, each) in (held | results).items()
        )
        head = f'{{"format": "{_FORMAT}", "version": {_VERSION}, "results": [\n'
        _replace(file, head + ",\n".join(lines) + "\n]}\n")


def _replace(file: str, text: str) -> None:
    draft = f"{file}.{os.urandom(6).hex()}.tmp"
    try:
        with open(draft, "x", encoding="ascii") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(file, draft)
        os.replace(draft, file)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(draft)
