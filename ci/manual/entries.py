"""All that the reference says of each public name."""

import functools
import inspect
from dataclasses import dataclass, field
from typing import Any

from ci.manual.counterparts import counterpart
from ci.manual.definitions import Place, find_member, find_name, lines_of, owner_of
from ci.manual.descriptions import docstring_of, member_docstring, signatures_of
from ci.public_api import Kind, Public, walk

__all__ = ["Entry", "entries"]


@dataclass
class Entry:
    """One public name. An alias has no entry: that of the main name lists it."""

    name: str
    value: Any
    kind: Kind
    place: Place
    docstring: str = ""
    signatures: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    members: list["Entry"] = field(default_factory=list)
    owner: type | None = None
    """For a member, the class that defines it."""

    @property
    def key(self) -> str:
        """The last part of the name."""
        return self.name.rpartition(".")[2]

    @property
    def parent(self) -> str:
        """The name of the module or the class that has it."""
        return self.name.rpartition(".")[0]

    @property
    def is_numpys(self) -> bool:
        """Whether it is NumPy's own object. Of a number, only the line that imports it tells."""
        is_imported = "=" not in lines_of(self.place.path)[self.place.line - 1]
        return self.kind == "foreign" or (self.kind == "constant" and is_imported)

    @property
    def is_special(self) -> bool:
        """Whether it is a member such as `__add__`, which Python's syntax or a protocol uses."""
        return self.owner is not None and self.key.startswith("__")

    @functools.cached_property
    def counterparts(self) -> list[str]:
        """What other manuals call it, the first alias in each library or module counting."""
        found = filter(None, map(counterpart, [self.name, *self.aliases]))
        return list({each.rpartition(".")[0]: each for each in reversed([*found])}.values())[::-1]


def _of_module(public: Public) -> Entry:
    entry = Entry(public.name, public.value, public.kind, find_name(public.name, public.value))
    if public.kind != "foreign":  # whose words are not ours to print
        entry.docstring = docstring_of(public.value, entry.place)
        if callable(public.value):
            entry.signatures = signatures_of(public.value, entry.key, entry.place)
    return entry


def _of_class(public: Public, cls: Entry) -> Entry:
    key = public.name.rpartition(".")[2]
    owner = owner_of(cls.value, key)
    place = find_member(owner, key)
    if place is None and not key.startswith("__"):
        raise LookupError(f"found no definition of {public.name} in {cls.place.path} or its bases")
    entry = Entry(public.name, public.value, public.kind, place or cls.place, owner=owner)
    if place is not None:
        entry.docstring = member_docstring(cls.value, key)
        if public.kind != "attribute":
            function = getattr(public.value, "fget", public.value)
            entry.signatures = signatures_of(function, key, place, owner)
    return entry


@functools.cache
def entries() -> dict[str, Entry]:
    """The entry of every public name, members included."""
    names = list(walk())
    found: dict[str, Entry] = {}
    for public in (each for each in names if each.same_as is None):
        parent = found.get(public.name.rpartition(".")[0])
        if parent and inspect.isclass(parent.value):
            found[public.name] = _of_class(public, parent)
            parent.members.append(found[public.name])
        else:
            found[public.name] = _of_module(public)
    for public in names:
        if public.same_as:
            found[public.same_as].aliases.append(public.name)
    return found
