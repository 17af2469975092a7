import importlib.metadata
import os
import tomllib

import pytest


@pytest.fixture(scope="module", autouse=True)
def entry_points(pytestconfig, tmp_path_factory):
    """A build in place has no metadata, so Dask gets the entry points of pyproject.toml."""
    with pytest.MonkeyPatch.context() as patch:
        if not list(importlib.metadata.distributions(name="gpuarray-core")):
            project = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text())
            folder = tmp_path_factory.mktemp("metadata")
            (info := folder / "gpuarray_core-0.dist-info").mkdir()
            (info / "METADATA").write_text("Name: gpuarray-core\nVersion: 0\n")
            with (info / "entry_points.txt").open("w") as file:
                for group, entries in project["project"]["entry-points"].items():
                    print(f"[{group}]", *map(" = ".join, entries.items()), sep="\n", file=file)
            patch.syspath_prepend(folder)
            patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        yield
