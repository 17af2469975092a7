import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("yaml")

ROOT = Path(__file__).parents[2]


def run(root, *options):
    command = [sys.executable, ROOT / "ci/generate_matrix.py", "--root", root, *options]
    return subprocess.run(command, capture_output=True, text=True)


def edit_matrix(root, old, new):
    matrix = root / "compat_matrix.yaml"
    matrix.write_text(matrix.read_text().replace(old, new))


@pytest.fixture
def checkout(tmp_path):
    patterns = ["*.yaml", "*.toml", "meta_wheel/*.toml", "wheels/*/*.toml", "core/src/*/_matrix.py"]
    for path in (path for pattern in patterns for path in ROOT.glob(pattern)):
        copy = tmp_path / path.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return tmp_path


def test_an_edit_fails_the_check_until_the_module_is_regenerated(checkout):
    edit_matrix(checkout, "minimum_driver: ", "minimum_driver: 1")
    assert "_matrix.py is out of date" in run(checkout, "--check").stderr
    assert run(checkout).returncode == 0
    assert run(checkout, "--check").returncode == 0


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("pythons: [", 'pythons: ["3.0", ', 'requires-python = ">=3.0"'),
        ("numpys: [", 'numpys: ["1.0", ', '"numpy>=1.0"'),
        ("cuda13x:", "cuda99x:", "wheels/ holds"),
        ("nvrtc>=13,", "nvrtc>=13.1,", "must have the extra ctk"),
    ],
)
def test_packaging_that_disagrees_with_the_matrix_fails(checkout, old, new, complaint):
    edit_matrix(checkout, old, new)
    result = run(checkout, "--check")
    assert result.returncode == 1
    assert complaint in result.stderr
