"""The manual's examples run, and give what they show. Those that need another library are in
tests/ecosystem/test_page_examples.py."""

import re

import pytest

from support.page_examples import PAGES, blocks_of, cases, run_examples

BARE_RESULT = re.compile(r"\S  # (\[|\(|array\(|\w+Error\b|(True|False|-?[\d.]+)$)")


@pytest.mark.parametrize(("page", "needs"), cases(with_libraries=False))
def test_a_page_runs_and_gives_what_it_shows(page, needs, tmp_path):
    run_examples(page, needs, tmp_path)


def test_every_block_is_found_and_is_python():
    for page in PAGES:
        blocks = blocks_of(page)
        assert len(blocks) == len(re.findall(r"(?m)^ *```+ ?py", page.read_text())), page.name
        for block in blocks:
            compile("\n".join(block.lines), f"{page.name}:{block.fence + 1}", "exec")


def test_no_comment_shows_a_result_that_goes_unchecked():
    lines = [(page.name, line) for page in PAGES for b in blocks_of(page) for line in b.lines]
    bare = [f"{name}: {line}" for name, line in lines if BARE_RESULT.search(line)]
    assert not bare, "write these with `# prints` or `# raises`"


@pytest.mark.parametrize(
    ("code", "after", "message"),
    [
        ("print(1 + 1)  # prints 3", "", "but this printed\n2"),
        ("int('1')  # raises ValueError", "", "but it did not"),
        ("int(None)  # raises ValueError", "", "TypeError"),
        ("print('a')", "\n<!-- output -->\n```text\nb\n```\n", "but this printed\na"),
        ("import warnings\nwarnings.warn('old')", "", r'wrong.md", line 5'),
    ],
)
def test_a_wrong_example_fails(code, after, message, tmp_path):
    page = tmp_path / "wrong.md"
    page.write_text(f"# Title\n\n```python\n{code}\n```\n{after}")
    with pytest.raises(AssertionError, match=message):
        run_examples(page, frozenset(), tmp_path)
