"""The environment of a Python that a test starts."""

import os
from pathlib import Path


def child_environment(*folders, **settings):
    """This process's, with `settings`. Anywhere, the child imports from `folders` and `tests/`."""
    paths = [
        *folders,
        Path(__file__).parents[1],
        *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)),
    ]
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, paths))} | settings
