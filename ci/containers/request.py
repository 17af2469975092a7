"""The arguments that the container sessions take after `--`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ci.containers.engine import ENGINES

if TYPE_CHECKING:
    import nox

__all__ = ["Request", "parse"]


class Request(NamedTuple):
    """What to build, and with what."""

    names: list[str]
    pythons: list[str]
    engine: str | None
    image: str | None
    pull: bool


def parse(session: nox.Session, names: Sequence[str], pythons: Sequence[str] = ()) -> Request:
    """Read a session's arguments, which choose among these names and Pythons. None means all."""
    choices = [*names, *pythons]
    parser = argparse.ArgumentParser(prog=f"nox -s {session.name} --", allow_abbrev=False)
    parser.add_argument("only", nargs="*", metavar="NAME", help=f"any of {', '.join(choices)}")
    parser.add_argument("--engine", choices=ENGINES, help="by default, the first that works")
    parser.add_argument("--image", help="start from this image")
    parser.add_argument("--pull", action="store_true", help="fetch the image rather than make one")
    options = parser.parse_intermixed_args(session.posargs)
    for word in options.only:
        if word not in choices:
            parser.error(f"{word!r} is not among {', '.join(choices)}")
    if options.image is not None and not options.image[:1].isalnum():
        parser.error(f"{options.image!r} is not the name of an image")

    def chosen(group: Sequence[str]) -> list[str]:
        return [word for word in group if word in options.only] or list(group)

    return Request(chosen(names), chosen(pythons), options.engine, options.image, options.pull)
