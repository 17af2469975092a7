"""What has been public stays so, and nothing becomes public unrecorded."""

import re

import pytest

from ci import ROOT, api_record
from ci.api_listing import api_lines, pickled_names
from ci.api_record import API, PICKLED, broken_promises, read, unresolved


@pytest.fixture(scope="module")
def lines():
    return api_lines()


def test_nothing_on_record_is_gone_or_changed(lines):
    assert broken_promises(read(API), lines) == []
    assert unresolved(read(PICKLED)) == []


def test_everything_public_is_on_record(lines):
    new = sorted({*lines} - {*read(API)}) + sorted(pickled_names() - {*read(PICKLED)})
    assert new == [], "if these are to be kept for ever, run `python -m ci.api_record`"


def test_every_setting_is_documented():
    pages = "".join((ROOT / "docs" / page).read_text() for page in ("settings.md", "install.md"))
    settings = {line.split()[0][1:] for line in read(API) if line.startswith("$")}
    assert settings and settings <= set(re.findall(r"GPUARRAY_\w+", pages))


@pytest.mark.parametrize(
    ("before", "now", "breaks"),
    [
        ("function (a, b=1)", "function (a, b=1, c=2, *, d=3)", False),
        ("function (a, b)", "function (a, b=1)", False),
        ("function (a, /, *, b=1)", "function (x, b=1)", False),
        ("function (a, b=1)", "function (a, c=2, b=1)", True),
        ("function (a, b=1)", "function (x, b=1)", True),
        ("function (a, b=1)", "function (a, b=2)", True),
        ("function (a, b=1)", "function (a, b)", True),
        ("function (a, b=1)", "function (a, *, b=1)", True),
        ("function (a, b=1)", "function (a, /, b=1)", True),
        ("function (a)", "function (a, *, b)", True),
        ("function (a=1, /)", "function (a=2)", True),
        ("function (*a)", "function (b=1, *a)", True),
        ("function (**a)", "function ()", True),
        ("class (a) | KeyError", "class (a) | KeyError LookupError", False),
        ("class (a) | KeyError", "class (a) | LookupError", True),
        ("constant | =1", "constant | =2", True),
        ("attribute | settable", "attribute", True),
        ("attribute", "method ()", True),
    ],
)
def test_a_change_breaks_a_promise_if_an_old_call_could_fail(before, now, breaks):
    assert bool(broken_promises([f"f {before}"], [f"f {now}"])) == breaks


@pytest.mark.parametrize(
    ("line", "path", "status"),
    [("f function (a)", "", 0), ("g function (a)", "", 1), ("", "gpuarray._gone:f", 1)],
)
def test_recording_adds_but_refuses_to_drop(monkeypatch, tmp_path, line, path, status):
    for name, content in (("API", line), ("PICKLED", path)):
        (tmp_path / name).write_text(content)
        monkeypatch.setattr(api_record, name, tmp_path / name)
    monkeypatch.setattr(api_record, "api_lines", lambda: ["f function (a, b=1)"])
    assert api_record.main() == status
    assert read(tmp_path / "API") == [*filter(None, [line if status else "f function (a, b=1)"])]
