"""The plugin that runs SciPy's tests gives the right verdicts on a file written for the purpose."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

scipy = pytest.importorskip("scipy")
pytestmark = pytest.mark.skipif(sys.version_info < (3, 12), reason="it needs sys.monitoring")

# It stands for gpuarray.scipy.special, so that nothing is compiled and some answers are wrong.
STAND_IN = """
import sys, types
import gpuarray
from gpuarray._backends.interface import CompileError

def failing(error):
    def function(x):
        raise error
    return function

functions = {
    "exp2": gpuarray.exp2,
    "exp10": gpuarray.exp2,
    "xlogy": lambda target, x: gpuarray.negative(x, out=target),
    "erf": failing(RuntimeError("a bad argument")),
    "erfc": failing(CompileError("a bad kernel")),
    "erfi": failing(NotImplementedError("a missing feature")),
}
module = sys.modules["gpuarray.scipy.special"] = types.ModuleType("special")
vars(module).update(functions, __all__=list(functions))
"""
CASES = """
import numpy as np
import pytest
import scipy.special
from numpy.testing import assert_equal
from scipy.special import erf, erfc, erfi, exp2, exp10, gamma, xlogy
from scipy.special._testutils import FuncData
from scipy.special import _ufuncs

X = np.arange(3.0)

def test_right():
    assert_equal(exp2(X), [1, 2, 4])
    assert type(exp2(X)) is np.ndarray and type(exp2(1.0)) is np.float64
def test_wrong():
    assert_equal(exp10(X), [1, 10, 100])
def test_listed():
    assert_equal(exp10(X), [1, 10, 100])
def test_wrong_by_another_name():
    assert_equal(scipy.special._ufuncs.exp10(X), [1, 10, 100])
def test_wrong_in_scipys_helper():
    FuncData(exp10, np.array([[2.0, 100.0]]), 0, 1).check()
def test_one_function_is_one_object():
    assert exp2 is _ufuncs.exp2 and exp2(0.0) == 1
def test_write_to_a_view_of_the_input():
    x = X.copy()
    xlogy(x[::-1], x)
    assert_equal(x, [-2, -1, 0])
def test_only_scipy():
    assert gamma(3) == 2
def test_objects():
    exp2(X.astype(object))
def test_wrong_after_a_refusal():
    pytest.raises(TypeError, exp2, X.astype(object))
    assert exp10(1.0) == 10
def test_right_error():
    pytest.raises(RuntimeError, erf, X).match("bad argument")
def test_wording():
    with pytest.raises(RuntimeError, match="other words"):
        erf(X)
def test_floating_point():
    with pytest.raises(RuntimeWarning):
        exp2(1e9)
def test_compile_error():
    with pytest.raises(RuntimeError, match="other words"):
        erfc(X)
def test_not_implemented():
    pytest.raises(RuntimeError, erfi, X)
def test_expects_not_implemented():
    pytest.raises(NotImplementedError, erfi, X)
"""
EXCLUSIONS = """
[[exclusion]]
reason = "Listed."
tests = ["special/test_cases.py::test_listed"]
"""


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    root = tmp_path_factory.mktemp("checkout")
    for name in ("upstream", "upstream_scipy"):
        source = Path(__file__).parents[1] / name
        shutil.copytree(source, root / "tests" / name, ignore=shutil.ignore_patterns("*.toml"))
    plugin = root / "tests" / "upstream_scipy"
    (plugin / "exclusions" / "cases.toml").write_text(EXCLUSIONS)
    cases = root / "scipy" / "special" / "tests" / "test_cases.py"
    cases.parent.mkdir(parents=True)
    cases.write_text(CASES)
    with (plugin / "plugin.py").open("a") as module:
        module.write(f"{STAND_IN}\nINSTALLED = {{'special/test_cases.py': Path(r'{cases}')}}\n")
    (root / "docs").mkdir()
    (root / "docs" / "scipy_test_counts.md").write_text(f"SciPy {scipy.__version__}\n")
    command = [sys.executable, "-m", "pytest", plugin, "-n0", f"--outcomes={root / 'outcomes'}"]
    environment = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    process = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=120)
    assert (root / "outcomes").exists(), process.stdout + process.stderr
    assert process.returncode == 1
    rows = (line.split("\t") for line in (root / "outcomes").read_text().splitlines())
    return {test.rpartition("::test_")[2]: f"{reason}: {cause}" for test, reason, cause in rows}


@pytest.mark.parametrize(
    ("test", "verdict"),
    [
        ("right", "passed"),
        ("one_function_is_one_object", "passed"),
        ("write_to_a_view_of_the_input", "passed"),
        ("right_error", "passed"),
        ("expects_not_implemented", "passed"),
        ("wrong", "unexplained: AssertionError"),
        ("wrong_by_another_name", "unexplained: AssertionError"),
        ("wrong_in_scipys_helper", "unexplained: AssertionError"),
        ("wrong_after_a_refusal", "unexplained: AssertionError"),
        ("compile_error", "unexplained: CompileError"),
        ("not_implemented", "unexplained: NotImplementedError"),
        ("listed", "Listed"),
        ("only_scipy", "Never calls gpuarray"),
        ("objects", "Needs a dtype"),
        ("floating_point", "Expects a floating-point"),
        ("wording", "Expects SciPy's wording"),
    ],
)
def test_a_test_gets_its_verdict(verdicts, test, verdict):
    assert verdicts[test].startswith(verdict)
