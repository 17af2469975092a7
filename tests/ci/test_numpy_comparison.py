import pytest

import gpuarray
from ci.numpy_comparison import page, reference
from ci.numpy_comparison.reasons import REASONS
from ci.numpy_comparison.survey import survey

RUN = "run `python -m ci.numpy_comparison`"


@pytest.fixture(scope="module")
def findings():
    return survey(reference.read())


@pytest.mark.skipif(not reference.is_installed(), reason=f"needs NumPy {reference.VERSION}")
def test_the_committed_list_is_numpys():
    assert reference.FILE.read_text("utf-8") == reference.describe_installed(), RUN


def test_each_gap_has_a_reason_and_each_reason_a_gap(findings):
    assert page.problems(findings, REASONS) == []


def test_the_page_is_current(findings):
    assert page.FILE.read_text("utf-8") == page.render(findings, REASONS), RUN


@pytest.mark.parametrize(
    ("ours", "lacking"),
    [
        (lambda x, /, b, c, d=0, *more, **options: None, []),
        (lambda a, b, *, c, d, **options: None, ["c"]),
        (lambda a, c, b, *, d, **options: None, ["b", "c"]),
        (lambda a, b, /, c, *, d, **options: None, ["b"]),
        (lambda a, b, c, **options: None, ["d"]),
        (lambda a, b, c, d: None, ["**more"]),
        (lambda: None, ["a", "b", "c", "d", "**more"]),
    ],
)
def test_a_parameter_counts_only_if_it_can_be_passed_as_in_numpy(monkeypatch, ours, lacking):
    monkeypatch.setattr(gpuarray, "load", ours)
    (finding,) = survey({"load": "(a, /, b, c, *, d, **more)"})
    assert finding.lacking == lacking


def test_compiled_methods_and_the_keywords_of_ufuncs_are_compared_too():
    lines = {
        "ndarray.sum": "(axis, *, initial, new)",
        "ufunc.reduce": "(array, /, axis, *, new)",
        "ufunc.__call__": "(x, /, out, *, where, new)",
    }
    assert [each.lacking for each in survey(lines)] == [["new"]] * 3


def test_unexplained_gaps_and_stale_reasons_are_reported():
    findings = survey({"absent": "()", "load": "(file, *, new)", "sin": "= ufunc/1"})
    problems = page.problems(findings, {"One.": "sin load(new)", "Two.": "load(new)"})
    assert [problem.split()[:3] for problem in problems] == [
        ["absent", "is", "missing,"],
        ["sin", "is", "no"],
        ["load(new)", "has", "two"],
    ]
