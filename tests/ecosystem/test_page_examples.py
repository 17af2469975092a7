"""The manual's examples that need another library."""

import pytest

from support.page_examples import cases, run_examples


@pytest.mark.parametrize(("page", "needs"), cases(with_libraries=True))
def test_a_page_runs_and_gives_what_it_shows(page, needs, tmp_path):
    run_examples(page, needs, tmp_path)
