"""The plugin that runs NumPy's tests gives the right verdicts on a file written for the purpose."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy
import pytest

pytestmark = pytest.mark.skipif(sys.version_info < (3, 12), reason="it needs sys.monitoring")

CASES = """
import os
import time
import numpy as np
import pytest
from numpy._core.umath import add
from numpy.testing import assert_equal, assert_raises

class TestClass:
    words = np.array(["a"])
    broken = np.arange(3).reshape(2)
    def test_survives_its_class(self):
        assert_equal(add(np.arange(2), 1), [1, 2])
    def test_uses_words(self):
        np.sort(self.words)

def test_random_is_uploaded():
    assert type(np.random.rand(2).copy()).__module__.startswith("gpuarray")
def test_wrong():
    assert_equal(np.arange(2), [1, 2])
def test_listed():
    assert_equal(np.arange(2), [1, 2])
def test_only_numpy():
    assert_equal(np.float32(1) + 1, 2)
def test_borrows():
    assert_raises(Exception, np.nditer, np.arange(2))
def test_right_error_for_the_wrong_cause():
    assert_raises(TypeError, np.zeros, 2, object)
def test_wording():
    with pytest.raises(ValueError, match="other words"):
        np.arange(3).reshape(2)
def test_wrong_after_a_waiver():
    with pytest.warns(RuntimeWarning):
        np.ones(1) / 0
    assert not np.ones(1)
def test_crash():
    os._exit(1)
def test_hang():
    time.sleep(60)
def test_deferred_error():
    assert_raises(ValueError, np.power, np.arange(2), -np.ones(2, int))
"""
EXCLUSIONS = """
[[exclusion]]
reason = "Listed."
tests = ["lib/test_cases.py::test_listed", "lib/test_cases.py::test_deferred_error"]
names = ["numpy.nditer"]
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("checkout")
    plugin = root / "tests" / "upstream"
    source = Path(__file__).parents[1] / "upstream"
    shutil.copytree(source, plugin, ignore=shutil.ignore_patterns("*.toml"))
    (plugin / "exclusions" / "cases.toml").write_text(EXCLUSIONS)
    (root / "test_cases.py").write_text(CASES)
    with (plugin / "plugin.py").open("a") as module:
        module.write(f"INSTALLED = {{'lib/test_cases.py': Path(r'{root}', 'test_cases.py')}}\n")
    (root / "docs").mkdir()
    page = f"NumPy {numpy.__version__}\n| `lib/test_cases.py` | 4 | 0 | 0 |\n"
    (root / "docs" / "numpy_test_counts.md").write_text(page)
    command = [sys.executable, "-m", "pytest", plugin, f"--outcomes={root / 'outcomes'}"]
    command.append("--time-limit=3")
    environment = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    process = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=120)
    assert process.returncode == 1, process.stdout + process.stderr
    rows = (line.split("\t") for line in (root / "outcomes").read_text().splitlines())
    return process.stdout, {test.rpartition("::test_")[2]: reason for test, reason, _ in rows}


@pytest.mark.parametrize(
    ("test", "verdict"),
    [
        ("survives_its_class", "passed"),
        ("random_is_uploaded", "passed"),
        ("deferred_error", "passed"),
        ("wrong", "unexplained"),
        ("wrong_after_a_waiver", "unexplained"),
        ("crash", "unexplained"),
        ("hang", "unexplained"),
        ("definition_of_broken", "unexplained"),
        ("listed", "Listed"),
        ("borrows", "Listed"),
        ("only_numpy", "Never calls gpuarray"),
        ("uses_words", "strings"),
        ("right_error_for_the_wrong_cause", "objects"),
        ("wording", "wording"),
    ],
)
def test_a_test_gets_its_verdict(run, test, verdict):
    assert verdict in run[1][test]


def test_a_stale_exclusion_and_a_fallen_count_are_reported(run):
    assert "explains nothing: cases.toml: tests: lib/test_cases.py::test_deferred_error" in run[0]
    assert run[0].count("stale exclusion") == 1
    assert "3 pass, but 4 are committed" in run[0]
