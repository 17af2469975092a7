"""docs/special_accuracy.md is complete, and no error exceeds what it says."""

import pytest

pytest.importorskip("mpmath")
pytest.importorskip("scipy")

from ci.special_accuracy import page
from ci.special_accuracy.case import PRECISIONS
from gpuarray.scipy import special

CASES = [case for section in page.sections().values() for case in section]
FIGURES = page.read()
SAMPLES = 50  # The first of those that the page's figures come from.


def test_the_page_has_every_case_and_every_function():
    assert {name for name, _ in FIGURES} == set(special.__all__)
    assert list(FIGURES) == [(case.name, case.domain) for case in CASES]
    assert page.FILE.read_text("utf-8") == page.render(FIGURES)


@pytest.mark.thorough
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_no_error_exceeds_the_pages(case):
    for precision, bound in zip(PRECISIONS, FIGURES[case.name, case.domain], strict=True):
        worst = case.measure(precision, SAMPLES)
        assert worst.ulps <= bound < float("inf"), worst.arguments
