import pytest

import gpuarray
import gpuarray._providers as providers


@pytest.fixture
def cache():
    """The plan cache, empty. Its limits are put back afterwards."""
    cache = gpuarray.fft.config.get_plan_cache()
    size, memsize = cache.get_size(), cache.get_memsize()
    cache.clear()
    yield cache
    cache.set_size(size)
    cache.set_memsize(memsize)


@pytest.fixture
def living(cache, monkeypatch):
    """The library's plans that are made from now on, and not yet destroyed."""
    plans, create, destroy = [], providers.fft.create, providers.fft.destroy

    def creating(*geometry):
        plan, scratch = create(*geometry)
        plans.append(plan)
        return plan, scratch

    def destroying(plan):
        plans[:] = [each for each in plans if each is not plan]
        destroy(plan)

    monkeypatch.setattr(providers.fft, "create", creating)
    monkeypatch.setattr(providers.fft, "destroy", destroying)
    return plans
