"""Tells Sphinx when to write the reference, to link it, and to show the sources."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ci.manual import links
from ci.manual.counterparts import MANUALS, qualified, write_inventories
from ci.manual.entries import entries
from ci.manual.pages import FOLDER, UP, contents, write_pages
from ci.manual.source_pages import source_address, source_pages

__all__ = ["setup"]

_MENU_DEPTH = 2


def _has_reference(app: Any) -> bool:
    return "no_reference" not in app.tags


def _source_link(domain: str, info: dict[str, str]) -> str:
    return UP + source_address(*entries()[f"{info['module']}.{info['fullname']}"].place)


def _names_of_others() -> Iterator[str]:
    for entry in entries().values():
        yield from entry.counterparts
        words = re.findall(r"[A-Za-z][\w.]*", " ".join(entry.signatures))
        yield from filter(None, map(qualified, words))
        if entry.kind == "class":
            yield from (base.__name__ for base in entry.value.__mro__)


def _configure(app: Any, config: Any) -> None:
    config.linkcode_resolve = _source_link
    if not _has_reference(app):
        config.exclude_patterns = [*config.exclude_patterns, FOLDER]
        return
    write_pages(Path(app.srcdir))
    own = write_inventories(Path(app.doctreedir, "inventories"), _names_of_others())
    config.intersphinx_mapping = {
        manual: (url, None if "online" in app.tags else str(own[manual]))
        for manual, url in MANUALS.items()
    }


def _on_source(app: Any, docname: str, source: list[str]) -> None:
    source[0] = links.text_of(Path(app.env.doc2path(docname)))
    if docname == "contributing":
        app.env.note_dependency(str(links.CONTRIBUTING))
    if docname == "reference/index" and _has_reference(app):
        source[0] += contents()
        app.env.note_reread()


def _on_doctree(app: Any, doctree: Any) -> None:
    docname = app.env.docname
    links.link_files(doctree, Path(app.env.doc2path(docname)), docname)
    if _has_reference(app):
        links.link_code(doctree, docname)
        links.link_annotations(doctree)
        links.note_aliases(app.env.get_domain("py"), docname)


def _on_pages(app: Any) -> Iterator[tuple[str, dict[str, Any], str]]:
    paths = {entry.place.path for entry in entries().values()} if _has_reference(app) else set()
    for docname in app.env.found_docs:
        paths |= links.linked_files(Path(app.env.doc2path(docname)))
    return source_pages(paths)


def _spare_the_menu(app: Any, name: str, template: str, context: Any, doctree: Any) -> None:
    """For each page's menu the theme would copy the heading of every entry, and then drop it."""
    toctree = context.pop("toctree")
    if template != "source.html":
        context["toctree"] = lambda **options: toctree(**options | {"maxdepth": _MENU_DEPTH})


def setup(app: Any) -> dict[str, Any]:
    """Sphinx calls this."""
    app.setup_extension("sphinx.ext.intersphinx")
    app.setup_extension("sphinx.ext.linkcode")
    app.connect("config-inited", _configure)
    app.connect("source-read", _on_source)
    # Before Sphinx takes a link to a file for a download.
    app.connect("doctree-read", _on_doctree, priority=400)
    app.connect("html-collect-pages", _on_pages)
    app.connect("html-page-context", _spare_the_menu, priority=400)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
