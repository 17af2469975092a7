import pytest

from support.tiers import jit_mode, needs_compiler


@pytest.fixture
def compiled():
    """Fused kernels are there from their first use."""
    needs_compiler()
    with jit_mode("blocking"):
        yield


@pytest.fixture
def uncompiled():
    with jit_mode("off"):
        yield


@pytest.fixture(params=["compiled", "uncompiled"])
def either(request):
    request.getfixturevalue(request.param)
