"""Makes links of the names and paths in a page that Sphinx has just read."""

import functools
import re
from collections import Counter
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes

from ci import ROOT
from ci.manual.counterparts import qualified
from ci.manual.entries import Entry, entries
from ci.manual.pages import FOLDER, shared_members
from ci.manual.source_pages import source_address

__all__ = [
    "CONTRIBUTING",
    "link_annotations",
    "link_code",
    "link_files",
    "linked_files",
    "note_aliases",
    "text_of",
]

CONTRIBUTING = ROOT / "CONTRIBUTING.md"

# In a docstring these mean a parameter, or what Python has.
_SELDOM_OURS = ("bytes", "random", "range", "size", "where")
_CALL = re.compile(r"@?([A-Za-z_][\w.]*)(\(.*\))?")
_OUTWARDS = re.compile(r"\]\((\.\./[^)#\s]+)")
# Enough like a name, and unlike a word or a parameter, to be ours wherever the guide has it.
_DISTINCT = re.compile(r"[A-Z]+[a-z]+[A-Z].*|[a-z]+_[a-z_]{3,}|[A-Z]\w+\.\w+")


@functools.cache
def _by_name() -> dict[str, Entry]:
    return {name: entry for entry in entries().values() for name in (entry.name, *entry.aliases)}


@functools.cache
def _by_short_name() -> dict[str, str]:
    """The full names of `Stream`, `Stream.record` and the like, where only one has that end."""
    pairs = [
        (".".join(entry.name.split(".")[-2 if entry.owner else -1 :]), entry.name)
        for entry in entries().values()
        if entry.kind not in ("foreign", "module") and not entry.is_special
    ]
    counts = Counter(short for short, _ in pairs)
    return {short: name for short, name in pairs if counts[short] == 1}


def _ancestors(node: Any) -> list[Any]:
    return [] if node.parent is None else [node.parent, *_ancestors(node.parent)]


def _full_name(signature: Any) -> str:
    return f"{signature['module']}.{signature['fullname']}"


def _meaning(name: str, signature: Any) -> str | None:
    """The public name that a piece of code stands for, in a docstring or (None) in the guide."""
    if name.startswith("scipy."):  # SciPy's, more often than `gpuarray.scipy`'s
        return None
    name = re.sub(r"^xp\.", "gpuarray.", name)
    scopes = [""] * name.startswith("gpuarray.") + ["gpuarray."] * ("." in name)
    if signature is not None:
        own = _full_name(signature)
        heads = [each[0] for each in _ancestors(signature) if isinstance(each, addnodes.desc)]
        taken = {each.astext() for head in heads for each in head.findall(addnodes.desc_sig_name)}
        if name in taken or len(name) < 3 or name in _SELDOM_OURS:
            return None
        scopes += [f"{own}.", f"{own.rpartition('.')[0]}.", f"{signature['module']}."]
    found = [_by_name()[scope + name] for scope in scopes if scope + name in _by_name()]
    if found and (found[0].kind not in ("foreign", "module") or "." in name):
        is_itself = signature is not None and found[0].name == _full_name(signature)
        return None if is_itself else found[0].name
    return _by_short_name().get(name) if _DISTINCT.fullmatch(name) else None


def link_code(doctree: Any, docname: str) -> None:
    """Link each piece of inline code that is a public name, so that pages need no roles."""
    unlinkable = (nodes.title, nodes.reference, addnodes.pending_xref, addnodes.desc_signature)
    for node in list(doctree.findall(nodes.literal)):
        call, around = _CALL.fullmatch(node.astext()), _ancestors(node)
        if not call or any(isinstance(each, (*unlinkable, nodes.strong)) for each in around):
            continue
        signature = next((each[0] for each in around if isinstance(each, addnodes.desc)), None)
        if target := _meaning(call[1], signature):
            options = {"refdomain": "py", "reftype": "obj", "reftarget": target, "refdoc": docname}
            node.replace_self(addnodes.pending_xref("", node.deepcopy(), **options))


def link_annotations(doctree: Any) -> None:
    """Give the types in signatures their full names. `bool` is Python's, not `gpuarray.bool`."""
    for signature in doctree.findall(addnodes.desc_signature):
        for node in signature.findall(addnodes.pending_xref):
            name = node["reftarget"]
            ours = _by_name().get(_by_short_name().get(name, ""))
            target = qualified(name) or (ours.name if ours and ours.kind == "class" else name)
            node.attributes |= {"reftarget": target, "reftype": "obj"}
            node.attributes |= {"py:module": None, "py:class": None}
            node.attributes.pop("refspecific", None)


def note_aliases(domain: Any, docname: str) -> None:
    """Let links and searches for another name of this page's entries lead to those."""
    others = [(alias, entry) for entry in entries().values() for alias in entry.aliases]
    for name, entry in (*others, *shared_members().items()) if docname.startswith(FOLDER) else ():
        if (main := domain.objects.get(entry.name)) and main.docname == docname:
            # The search need not list one object under the same word twice.
            is_hidden = entry.key == name.rpartition(".")[2] and entry.owner is None
            domain.note_object(name, main.objtype, main.node_id, aliased=is_hidden)
            if entry.kind == "module":
                domain.note_module(name, main.node_id, "", "", False)


def _outside(page: Path, target: str) -> Path | None:
    path = (page.parent / target).resolve()
    is_ours = path.is_relative_to(ROOT) and not path.is_relative_to(ROOT / "docs")
    return path if is_ours and path.exists() else None


def text_of(page: Path) -> str:
    """A page's Markdown, which is written for GitHub, as the site needs it."""
    if page.name == "contributing.md":  # whose text must stay at the top of the checkout
        text = re.sub(r"\]\((?!#|\w+:)", "](../", CONTRIBUTING.read_text(encoding="utf-8"))
        text = text.replace("](../docs/", "](")
    else:
        text = page.read_text(encoding="utf-8").replace("](../CONTRIBUTING.md", "](contributing.md")
    # The site has no files, so a link that shows a page's file name gets its title.
    return re.sub(r"\[(\w+\.md)\]\(\1", r"[](\1", text)


def linked_files(page: Path) -> set[Path]:
    """The files and folders outside the manual that a page links to."""
    targets = _OUTWARDS.findall(text_of(page))
    return set(filter(None, (_outside(page, target) for target in targets)))


def link_files(doctree: Any, page: Path, docname: str) -> None:
    """Point those links at the source pages."""
    kinds = (addnodes.pending_xref, addnodes.download_reference)
    for node in list(doctree.findall(lambda node: isinstance(node, kinds))):
        target = node["reftarget"].partition("#")[0]
        # MyST has taken the suffix off what it believes to be a page.
        paths = (_outside(page, target + end) for end in ("", ".md") if target.startswith("../"))
        if path := next(filter(None, paths), None):
            address = "../" * docname.count("/") + source_address(path)
            node.replace_self(
                nodes.reference("", "", *node.children, refuri=address, internal=True)
            )
