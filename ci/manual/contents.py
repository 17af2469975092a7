"""Sorts the entries into the pages and sections of `docs/reference/contents.toml`."""

import functools
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from ci import ROOT
from ci.manual.definitions import PACKAGE
from ci.manual.entries import Entry, entries

__all__ = ["Page", "Section", "pages"]

_CONTENTS = ROOT / "docs" / "reference" / "contents.toml"


@dataclass
class Section:
    """A heading, the words that claim entries for it, and the entries that they got."""

    title: str
    claims: list[str]
    entries: list[Entry] = field(default_factory=list)


@dataclass
class Page:
    """One page of the reference."""

    name: str
    part: str
    title: str
    modules: list[str]
    guide: list[str]
    sections: list[Section]
    introduces: list[Entry] = field(default_factory=list)
    """The modules that have this for their first page."""


@functools.cache
def _in_package(path: Path) -> str:
    return f"/{path.relative_to(PACKAGE).with_suffix('').as_posix()}/"


def _strength(claim: str, entry: Entry) -> int:
    """How closely a claim fits an entry. 0 if it does not."""
    if claim in (entry.key, entry.name):
        return 1000
    if claim.endswith("*") and entry.key.startswith(claim[:-1]):
        return 500 + len(claim)
    path = _in_package(entry.place.path)
    return path.rfind(claim) + len(claim) if "/" in claim and f"/{claim}" in path else 0


def _read() -> list[Page]:
    return [
        Page(
            *(name, part, page["title"], page.get("modules", "gpuarray").split()),
            page.get("guide", "").split(),
            [Section(title, words.split()) for title, words in page.get("sections", {}).items()],
        )
        for part, table in tomllib.loads(_CONTENTS.read_text(encoding="utf-8")).items()
        for name, page in table.items()
    ]


def _section_for(entry: Entry, candidates: list[Page]) -> Section:
    sections = [section for page in candidates for section in page.sections]
    fits = [max((_strength(claim, entry) for claim in each.claims), default=0) for each in sections]
    if any(fits):
        return sections[fits.index(max(fits))]
    last = candidates[-1].sections
    if not last or last[-1].claims:
        last.append(Section("Others" if last else "", []))
    return last[-1]


def _rank(claims: list[str], entry: Entry) -> tuple[int, str]:
    """Classes come first, and of those the ones that are named, since shared members go there."""
    is_named = entry.kind == "class" and entry.key in claims
    rank = claims.index(entry.key) if is_named else len(claims) + (entry.kind != "class")
    return rank, entry.key.lower()


@functools.cache
def pages() -> list[Page]:
    """Every page, in order, with its entries."""
    found = _read()
    for entry in entries().values():
        module = entry.name if entry.kind == "module" else entry.parent
        if entry.owner is not None:
            continue
        if not (candidates := [page for page in found if module in page.modules]):
            raise LookupError(f"no page has the module {module}: add it to {_CONTENTS}")
        if entry.kind == "module":
            candidates[0].introduces.append(entry)
        else:
            _section_for(entry, candidates).entries.append(entry)
    for section in (section for page in found for section in page.sections):
        section.entries.sort(key=functools.partial(_rank, section.claims))
    return found
