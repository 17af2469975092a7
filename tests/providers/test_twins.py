"""CI runs only the host's providers, so the vendors' must take the same calls."""

import importlib
import inspect

import pytest

from gpuarray._providers import PROVIDERS


def outline(value):
    """The parameters of a function, or those of a class's public methods."""
    if inspect.isclass(value):
        methods = inspect.getmembers(value, inspect.isfunction)
        return {name: outline(each) for name, each in methods if not name.startswith("_")}
    if not callable(value):
        return None
    parameters = inspect.signature(value).parameters.values()
    return [each.replace(annotation=each.empty) for each in parameters]


@pytest.mark.parametrize("name", PROVIDERS)
def test_the_twins_have_the_same_functions(name):
    host, vendor = (
        {each: outline(getattr(module, each)) for each in module.__all__}
        for side in ("host", "vendor")
        if (module := importlib.import_module(f"gpuarray._providers.{side}.{name}"))
    )
    assert host and host == vendor
