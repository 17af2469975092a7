"""The report as JSON, which later releases must still replay."""

from __future__ import annotations

import json
import re
from typing import Any

from gpuarray._doctor.codec import decode, encode
from gpuarray._doctor.findings import Findings
from gpuarray._doctor.records import Report
from gpuarray._machine.decision import Decision
from gpuarray._matrix import WHEELS

__all__ = ["as_dict", "read", "write"]

_FORMAT_KEY, _FORMAT = "gpuarray_doctor_format", 1


def as_dict(report: Report, findings: Findings) -> dict[str, Any]:
    """The findings, then the observations that they follow from."""
    return {_FORMAT_KEY: _FORMAT, **encode(findings), **encode(report)}


def write(report: Report, findings: Findings) -> str:
    """`as_dict` as text."""
    return json.dumps(as_dict(report, findings), indent=2)


def read(content: bytes) -> tuple[Report, Decision | None]:
    """A saved report, and the decision in it if it has one. Raises `ValueError` for a bad one.

    It may be in any Unicode encoding, and have other text around it, as in a bug report.
    """
    text = content.decode(json.detect_encoding(content), errors="replace")
    fields = _find_report(text.replace("\N{NO-BREAK SPACE}", " "))
    if fields[_FORMAT_KEY] != _FORMAT:
        raise ValueError(
            f"its format is {fields[_FORMAT_KEY]!r}, and this gpuarray reads {_FORMAT}. "
            "A newer one may read it"
        )
    report, recorded = decode(Report, fields, "report"), fields.get("decision")
    if report.trial.backend not in ("", "cpu", *WHEELS):
        raise ValueError(f"its back end {report.trial.backend!r} is unknown to this gpuarray")
    return report, None if recorded is None else decode(Decision, recorded, "report.decision")


def _find_report(text: str) -> dict[str, Any]:
    if _FORMAT_KEY not in text:
        raise ValueError("it is not a report. Save one with `gpuarray doctor --json > FILE`")
    problem = None
    # A tool may have sorted the keys, so the object can start at any brace before this one.
    for brace in re.finditer(r'\{\s*"', text[: text.rindex(_FORMAT_KEY)]):
        try:
            fields, _ = json.JSONDecoder().raw_decode(text, brace.start())
        except (ValueError, RecursionError) as error:
            problem = problem or error
        else:
            if _FORMAT_KEY in fields:
                return dict(fields)
    raise ValueError(f"its JSON is damaged or cut short ({problem or 'its start is missing'})")
