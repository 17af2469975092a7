"""Shows the checkout's files inside the site, so that a source link needs no host."""

import functools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pygments
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, find_lexer_class_for_filename

from ci import ROOT

__all__ = ["source_address", "source_pages"]

_LEFT_BY_TOOLS = ("__pycache__", "build", "dist")


def _page_name(path: Path) -> str:
    # Web servers tend to hide a folder such as `.github`.
    return "source/" + f"/{path.relative_to(ROOT).as_posix()}".replace("/.", "/dot-")[1:]


def source_address(path: Path, line: int | None = None) -> str:
    """Where the site shows a file or a folder, from its top."""
    return f"{_page_name(path)}.html" + (f"#L-{line}" if line else "")


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name in _LEFT_BY_TOOLS or path.name.startswith(".") or path.suffix == ".egg-info":
            continue
        yield from _files_in(path) if path.is_dir() else [path]


@functools.cache
def _lexer(suffix: str) -> Any:
    lexer = find_lexer_class_for_filename(f"file{suffix}") or TextLexer
    return lexer(stripnl=False)  # which would shift the lines


def _highlighted(path: Path) -> str:
    formatter = HtmlFormatter(linespans="L")
    text = path.read_text(encoding="utf-8")
    return str(pygments.highlight(text, _lexer(path.suffix), formatter))


def source_pages(paths: Iterable[Path]) -> Iterator[tuple[str, dict[str, Any], str]]:
    """The name, the template's values and the template of a page for each file or folder."""
    folders = {path: list(_files_in(path)) for path in paths if path.is_dir()}
    for path in sorted({*paths, *(file for files in folders.values() for file in files)}):
        values: dict[str, Any] = {"path": path.relative_to(ROOT).as_posix()}
        if path in folders:
            values["files"] = {
                str(each.relative_to(path)): _page_name(each) for each in folders[path]
            }
        else:
            values["code"] = _highlighted(path)
        yield _page_name(path), values, "source.html"
