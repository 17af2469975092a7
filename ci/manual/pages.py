"""Writes the pages of the reference as Markdown."""

import functools
import inspect
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ci.manual.contents import Page, pages
from ci.manual.counterparts import TITLES, address
from ci.manual.entries import Entry, entries
from ci.manual.source_pages import source_address

__all__ = ["FOLDER", "UP", "contents", "shared_members", "write_pages"]

FOLDER = "reference/generated"
UP = "../../"
"""From that folder to the top of the site."""


@functools.cache
def shared_members() -> dict[str, Entry]:
    """The members that an earlier class of the page has too, each with the entry it has there."""
    shared = {}
    for page in pages():
        first: dict[tuple[type | None, str], Entry] = {}
        for cls in (entry for section in page.sections for entry in section.entries):
            for member in cls.members:
                earlier = first.setdefault((member.owner, member.key), member)
                if earlier is not member and member.docstring:
                    shared[member.name] = earlier
    return shared


def _link(name: str, text: str | None = None) -> str:
    return f"{{py:obj}}`{text or name} <{name}>`"


def _source(entry: Entry, text: str) -> str:
    return f'<a href="{UP}{source_address(*entry.place)}">{text}</a>'


def _note(sentences: list[str]) -> str:
    return "{.note-line}\n" + " ".join(sentences) if sentences else ""


def _markdown(docstring: str) -> str:
    """Docstrings are Markdown, but for their examples and for powers such as 2**53."""
    text = re.sub(r"(`+[^`]+`+)|(?<=\w)\*\*(?=\w)", lambda found: found[1] or r"\*\*", docstring)
    return re.sub(r"^>>> .*(\n.+)*", r"```pycon\n\g<0>\n```", text, flags=re.MULTILINE)


def _notes(entry: Entry) -> list[str]:
    notes = []
    if entry.kind == "class" and (bases := list(_bases(entry.value))):
        notes.append(f"Derives from {', '.join(map(_link, bases))}.")
    if entry.aliases:
        notes.append(f"Also named {', '.join(f'`{alias}`' for alias in entry.aliases)}.")
    for name in entry.counterparts:
        manual, _ = address(name) or ("", "")
        shown = name.rpartition(".")[2] if manual == "cuda" else name
        notes.append(f"In {TITLES[manual]}: {{external+{manual}:py:obj}}`{shown} <{name}>`.")
    return notes


def _bases(cls: type) -> Iterator[str]:
    """The nearest bases that a user can name."""
    for base in cls.__bases__:
        public = [each.name for each in _classes() if each.value is base]
        if public or (base.__module__ == "builtins" and base is not object):
            yield public[0] if public else base.__name__
        else:
            yield from _bases(base)


@functools.cache
def _classes() -> list[Entry]:
    return [entry for entry in entries().values() if entry.kind == "class"]


def _directive(entry: Entry) -> tuple[str, list[str]]:
    """The directive of Sphinx's Python domain that suits an entry, and its options."""
    if entry.kind == "method":
        kinds = (classmethod, staticmethod)
        return "method", [f":{k.__name__}:" for k in kinds if isinstance(entry.value, k)]
    if entry.kind in ("property", "attribute"):
        results = [each.partition(" -> ")[2] for each in entry.signatures[:1]]
        return entry.kind, [f":type: {each}" for each in results if each]
    options = [f":module: {entry.parent}"]
    if entry.kind == "class":
        return "exception" if issubclass(entry.value, BaseException) else "class", options
    if entry.kind == "constant" and isinstance(entry.value, (int, float, str, bytes, type(None))):
        options.append(f":value: {entry.value!r}")
    return "function" if entry.signatures else "data", options


def _members(cls: Entry) -> Iterator[str]:
    borrowed, unexplained = defaultdict(list), []
    order = sorted(cls.members, key=lambda m: (m.is_special, m.kind == "method", m.key.lower()))
    for member in order:
        if earlier := shared_members().get(member.name):
            borrowed[earlier.parent].append(_link(earlier.name, member.key))
        elif member.is_special and not member.docstring:
            unexplained.append(_source(member, f"`{member.key}`"))
        else:
            yield _entry(member, "~~~~~")
    for name, links in borrowed.items():
        yield _note([f"As in {_link(name, name.rpartition('.')[2])}: {', '.join(links)}."])
    if unexplained:
        yield _note([f"Operators and protocols: {', '.join(unexplained)}."])


def _foreign(entry: Entry) -> str:
    """Points to NumPy's description, rather than repeat it."""
    for name in entry.counterparts:
        return f"NumPy's own object: see {{external:py:obj}}`{name}`."
    return f"NumPy's own object, `numpy{entry.name.removeprefix('gpuarray')}`."


def _entry(entry: Entry, fence: str = "~~~~~~") -> str:
    directive, options = _directive(entry)
    signatures = entry.signatures if entry.kind != "property" else []
    heads = [entry.key + signature for signature in signatures or [""]]
    if entry.is_numpys:
        body = [_foreign(entry)]
    else:
        body = [_markdown(entry.docstring), _note(_notes(entry)), *_members(entry)]
    # MyST takes one signature for a directive, so the other overloads go before it, bare.
    blocks = [[head, *options, ":no-index:"] for head in heads[:-1]]
    blocks.append([heads[-1], *options, "", "\n\n".join(filter(None, body))])
    return "\n\n".join(f"{fence}{{py:{directive}}} " + "\n".join([*each, fence]) for each in blocks)


def _module(module: Entry, page: Page) -> Iterator[str]:
    if module is not page.introduces[0]:
        yield f"### {module.name}"
    yield f"```{{py:module}} {module.name}\n```"
    yield _markdown(module.docstring)
    elsewhere = [
        _link(entry.name, alias.rpartition(".")[2])
        for entry in entries().values()
        for alias in entry.aliases
        if alias.rpartition(".")[0] == module.name != entry.parent
    ]
    notes = [f"It also has {', '.join(elsewhere)}."] if elsewhere else []
    yield _note([*notes, *_notes(module), _source(module, f"Source of `{module.name}`") + "."])


def _page(page: Page) -> Iterator[str]:
    yield f"# {page.title}"
    for module in page.introduces[:1]:
        yield from _module(module, page)
    if page.guide:
        yield "In the guide: " + " · ".join(f"[]({UP}{name}.md)" for name in page.guide)
    for section in (each for each in page.sections if each.entries):
        if section.title:
            yield f"## {section.title}"
        yield from map(_entry, section.entries)
    if page.introduces[1:]:
        yield "## Modules"
    for module in page.introduces[1:]:
        yield from _module(module, page)


def write_pages(docs: Path) -> None:
    """Write the pages that have changed, so that Sphinx reads no others again."""
    folder = docs / FOLDER
    folder.mkdir(exist_ok=True)
    texts = {folder / f"{page.name}.md": "\n\n".join(_page(page)) + "\n" for page in pages()}
    for path in set(folder.iterdir()) - set(texts):
        path.unlink()
    for path, text in texts.items():
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")


def contents() -> str:
    """The tables of pages that end the reference's index."""
    lines = []
    for part, group in itertools.groupby(pages(), lambda page: page.part):
        lines += ["", f"## {part}", "", "| page | holds |", "|---|---|"]
        for page in group:
            titles = [each.title for each in page.sections if each.title and each.entries]
            summary = inspect.cleandoc(page.introduces[0].docstring) if page.introduces else ""
            holds = " · ".join(titles) if len(titles) > 1 else summary.partition("\n")[0]
            lines.append(f"| [](generated/{page.name}.md) | {holds} |")
    names = (f"generated/{page.name}" for page in pages())
    return "\n".join([*lines, "", "```{toctree}", ":hidden:", "", *names, "```", ""])
