import subprocess
import sys
import tomllib

import pytest

from ci import ROOT

pytest.importorskip("importlinter")


@pytest.fixture
def check(tmp_path):
    """Check a package of empty layers with one more file in it."""
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    for layer in " | ".join([".", *contracts["contracts"][0]["layers"]]).split(" | "):
        (tmp_path / layer).mkdir(exist_ok=True)
        (tmp_path / layer / "__init__.py").touch()
    (tmp_path / "_core/array.pyx").touch()
    (tmp_path / "_backends/table.pxd").touch()

    def run(path, source):
        (tmp_path / path).write_text(source)
        command = [sys.executable, ROOT / "ci/check_layers.py", tmp_path]
        return subprocess.run(command, capture_output=True, text=True)

    return run


def test_downward_imports_and_comments_pass(check):
    source = "from gpuarray._backends.table cimport t\n# import gpuarray._core\ncimport cython\n"
    result = check("_runtime/pool.pyx", source)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("path", "source", "line"),
    [
        ("pool.py", "from gpuarray._core.array import ndarray", 1),
        ("pool.pyx", "\ncdef f():\n    import os, gpuarray._core.array\n", 3),
        ("pool.pyx", "from gpuarray cimport (\n    _backends,  # (fine)\n    _core,\n)\n", 1),
        ("pool.pxd", "cimport gpuarray._backends.table\ncimport gpuarray._core.array as a\n", 2),
        ("pool.pxi", "from .._core.array cimport ndarray\n", 1),
        ("pool.pyx", "from gpuarray import zeros\n", 1),
    ],
)
def test_an_upward_import_fails_with_its_line(check, path, source, line):
    result = check(f"_runtime/{path}", source)
    assert result.returncode == 1
    assert "gpuarray._runtime.pool" in result.stdout
    assert f"(l.{line})" in result.stdout


def test_a_module_outside_every_layer_fails(check):
    result = check("stray.py", "")
    assert result.returncode == 1
    assert "gpuarray.stray" in result.stdout
