"""What tells one library's tests from another's."""

from pathlib import Path
from typing import NamedTuple

from upstream.exclusions import Exclusions


class Suite(NamedTuple):
    library: str
    release: str
    folder: Path
    """Holds its `pytest.ini` and its exclusions, and is what the command line names."""
    installed: dict[str, Path]
    """Its test files, by their short ids."""
    exclusions: Exclusions

    @property
    def command(self):
        return f"pytest tests/{self.folder.name}"

    @property
    def page(self):
        return self.folder.parents[1] / "docs" / f"{self.library.lower()}_test_counts.md"


def suite_in(folder, library, release, installed):
    return Suite(library, release, folder, installed, Exclusions(folder / "exclusions"))
