import pytest

from gpuarray import cuda


@pytest.fixture
def pool():
    return cuda.MemoryPool()


@pytest.fixture
def first():
    return cuda.Stream(non_blocking=True)


@pytest.fixture
def second():
    return cuda.Stream(non_blocking=True)
