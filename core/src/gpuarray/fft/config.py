"""The cache of plans, and callbacks, by CuPy's names."""

from gpuarray.fft._cache import CACHES as _CACHES
from gpuarray.fft._cache import get_plan_cache
from gpuarray.fft._callbacks import set_cufft_callbacks

__all__ = [
    "clear_plan_cache",
    "get_plan_cache",
    "get_plan_cache_max_memsize",
    "get_plan_cache_size",
    "set_cufft_callbacks",
    "set_plan_cache_max_memsize",
    "set_plan_cache_size",
    "show_plan_cache_info",
]


def clear_plan_cache() -> None:
    """Frees the current device's cached plans. It waits for the work queued on them."""
    get_plan_cache().clear()


def get_plan_cache_size() -> int:
    """The most plans that the current device's cache keeps, or -1 for no limit."""
    return get_plan_cache().get_size()


def set_plan_cache_size(size: int) -> None:
    """`get_plan_cache().set_size(size)`."""
    get_plan_cache().set_size(size)


def get_plan_cache_max_memsize() -> int:
    """The most bytes of work areas that the current device's cache allows, or -1 for no limit."""
    return get_plan_cache().get_memsize()


def set_plan_cache_max_memsize(size: int) -> None:
    """`get_plan_cache().set_memsize(size)`."""
    get_plan_cache().set_memsize(size)


def show_plan_cache_info() -> None:
    """Prints the cache of the current device, and of each other one that has been used."""
    get_plan_cache()
    for _, cache in sorted(_CACHES.items()):
        cache.show_info()
