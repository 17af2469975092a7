"""Every name of `numpy.random` that draws is here, and takes NumPy's parameters."""

import inspect
import re

import numpy
import pytest

import gpuarray as xp

OWNERS = {
    "Generator": lambda library: library.random.default_rng(0),
    "RandomState": lambda library: library.random.RandomState(0),
    "module": lambda library: library.random,
}


def functions_of(owner):
    members = inspect.getmembers(OWNERS[owner](numpy), inspect.isroutine)
    return [name for name, _ in members if name[0] != "_"]


def documented_names(function):
    """Before NumPy 2.4 the signature may be only the first line of the docstring."""
    line = re.match(r"\s*\w+\((.*?)\)\s*\n", function.__doc__ or "", re.DOTALL)
    return re.findall(r"(?:^|,)\s*(\w+)", line[1]) if line else []


@pytest.mark.parametrize(
    ("owner", "name"), [(owner, name) for owner in OWNERS for name in functions_of(owner)]
)
def test_numpys_parameters_come_first(owner, name):
    theirs, ours = (getattr(OWNERS[owner](library), name) for library in (numpy, xp))
    assert ours.__doc__
    found = list(inspect.signature(ours).parameters.values())
    try:
        expected = list(inspect.signature(theirs).parameters.values())
    except ValueError:
        if found and found[0].kind != found[0].VAR_POSITIONAL:
            names = documented_names(theirs)
            assert [each.name for each in found[: len(names)]] == names
        return
    if name not in ("ranf", "sample"):  # NumPy's take *args and **kwargs
        assert [(p.name, p.kind, p.default) for p in found[: len(expected)]] == [
            (p.name, p.kind, p.default) for p in expected
        ]
        assert all(each.default is not each.empty for each in found[len(expected) :])
