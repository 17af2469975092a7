import inspect
import runpy
from pathlib import Path

import numpy
import pytest

import gpuarray

GENERATOR = Path(__file__).parents[2] / "core" / "tools" / "generate_namespace.py"
SHARED = [
    name
    for name in gpuarray.__all__
    if inspect.isfunction(getattr(gpuarray, name)) and hasattr(numpy, name)
]


def test_the_generated_ufunc_names_are_current():
    generator = runpy.run_path(str(GENERATOR))
    assert generator["TARGET"].read_text() == generator["render"](), f"run {GENERATOR.name}"


def test_all_lists_each_public_name_once():
    public = [name for name in vars(gpuarray) if name[0] != "_" and name not in gpuarray._LAZY]
    assert sorted(gpuarray.__all__) == sorted([*public, "__version__"])


def positional(function):
    parameters = inspect.signature(function).parameters.values()
    return [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]


@pytest.mark.parametrize("name", SHARED)
def test_positional_arguments_mean_what_they_do_in_numpy(name):
    try:
        expected = positional(getattr(numpy, name))
    except ValueError:
        pytest.skip("this NumPy gives no signature")
    for ours, theirs in zip(positional(getattr(gpuarray, name)), expected, strict=False):
        if theirs.kind != theirs.POSITIONAL_ONLY and theirs.name != "newshape":
            assert ours.name == theirs.name
