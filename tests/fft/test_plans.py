"""The cache of plans, the plans that users keep, and their use from many threads and streams."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest

import gpuarray
from gpuarray import cuda
from gpuarray.fft import _handles, config
from gpuarray.fft._entry import transform
from gpuarray.fft._plans import get_fft_plan
from support.arrays import pair
from support.fourier import assert_close

PRIME = 100_003  # a length that needs a work area in every library


def run(*lengths):
    for n in lengths:
        gpuarray.fft.fft(gpuarray.ones(n, "complex64"))


def lengths_in(cache):
    return [key.lengths[0] for key, _ in cache]


def test_the_cache_drops_the_plan_that_was_used_longest_ago(cache, living):
    config.set_plan_cache_size(3)
    run(2, 3, 4, 2, 5)
    assert lengths_in(cache) == [5, 2, 4]
    cuda.Device().synchronize()
    cache.set_size(1)
    assert lengths_in(cache) == [5]
    assert config.get_plan_cache_size() == cache.get_curr_size() == 1
    config.clear_plan_cache()
    assert not living


def test_the_cache_keeps_to_its_bytes(cache):
    run(PRIME)
    one = cache.get_curr_memsize()
    assert one > 0
    config.set_plan_cache_max_memsize(one * 3 // 2)
    run(PRIME + 16, 10 * PRIME)  # the last is too large to be kept at all
    assert lengths_in(cache) == [PRIME + 16]
    cache.set_memsize(1)
    assert (config.get_plan_cache_max_memsize(), cache.get_curr_memsize()) == (1, 0)


@pytest.mark.parametrize("setter", ["set_size", "set_memsize"])
def test_a_limit_of_zero_turns_the_cache_off(cache, living, setter):
    getattr(cache, setter)(0)
    a = pair(8, "complex64")
    for _ in range(5):
        assert_close(gpuarray.fft.fft(a.device), numpy.fft.fft(a.host))
    assert cache.get_curr_size() == 0
    assert len(living) <= 2
    with pytest.raises(ValueError, match="-2"):
        getattr(cache, setter)(-2)


def test_the_cache_shows_its_plans(cache, capsys):
    run(12, 12, 12)
    gpuarray.fft.rfft(gpuarray.ones((6, 5)), axis=0)
    config.show_plan_cache_info()
    shown = capsys.readouterr().out
    assert "hits: 2, misses: 2" in shown
    assert shown.index("R2C complex128 (6,), ") < shown.index("C2C complex64 (12,), batch of 1")


def test_a_plan_outlives_the_work_queued_on_it(cache, living, monkeypatch):
    class Busy:
        handle, device_id, done = 0, cuda.Device().id, False

        def mark(self):
            return 1

        def reached(self, ticket):
            return self.done

        def await_ticket(self, ticket):
            self.done = True

    busy = Busy()
    with monkeypatch.context() as patch:
        patch.setattr(_handles, "queue", lambda: busy)
        run(8)
    run(8)
    cuda.Device().synchronize()
    cache.set_size(0)
    assert len(living) == 1
    cache.clear()
    assert busy.done
    assert not living


@pytest.mark.parametrize("size", [1, 16])
def test_threads_share_plans_across_their_streams(cache, size):
    cache.set_size(size)

    def work(seed):
        with cuda.Stream(non_blocking=True):
            inputs = [pair((3, n), "complex64", seed) for n in (4099, 64, 4099)]
            results = [gpuarray.fft.ifft(gpuarray.fft.fft(a.device)) for a in inputs]
            for result, a in zip(results, inputs, strict=True):
                assert_close(result, a.host)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(12)))


def test_short_lived_threads_leave_no_plans_and_no_memory(living):
    a, pool = gpuarray.ones(4099, "complex64"), gpuarray.get_default_memory_pool()
    held = []
    for count in (4, 500):
        for _ in range(count):
            thread = threading.Thread(target=gpuarray.fft.fft, args=(a,))
            thread.start()
            thread.join()
        held.append((len(living), pool.total_bytes()))
    assert held[0] == held[1]


@pytest.mark.parametrize(
    ("name", "kind", "dtype"),
    [("ifftn", "C2C", "F"), ("rfftn", "R2C", "d"), ("irfftn", "C2R", "D")],
)
@pytest.mark.parametrize(("s", "axes"), [(None, None), ((7,), (0,)), ((2, 6), (0, 2))])
def test_a_plan_does_the_work_in_place_of_the_cache(cache, living, name, kind, dtype, s, axes):
    a = pair((3, 4, 5), dtype)
    plan, expected = (
        get_fft_plan(a.device, s, axes, kind),
        getattr(numpy.fft, name)(a.host, s, axes),
    )
    made = len(living)
    with plan as entered:
        assert entered is plan
        assert_close(getattr(gpuarray.fft, name)(a.device, s, axes), expected)
    assert len(living) == made > 0
    assert_close(transform(name[:-1], a.device.copy("F"), s, axes, None, plan=plan), expected)
    assert cache.get_curr_size() == 0
    del plan, entered
    cache.clear()
    assert not living


def test_a_plan_that_does_not_fit_raises():
    a = gpuarray.ones((4, 4, 4), "float32")
    with get_fft_plan(a, axes=(0, 1)):
        for call in (
            lambda: gpuarray.fft.fft2(a),
            lambda: gpuarray.fft.fft(a),
            lambda: gpuarray.fft.fft2(a, (4, 5), (0, 1)),
            lambda: gpuarray.fft.fft2(a[..., :2], axes=(0, 1)),
            lambda: gpuarray.fft.fft2(a.astype("d"), axes=(0, 1)),
            lambda: gpuarray.fft.rfft2(a, axes=(0, 1)),
        ):
            with pytest.raises(ValueError, match=r"plan is for 4 C2C transforms of shape \(4, 4\)"):
                call()
        with get_fft_plan(a, 8, -1):
            assert gpuarray.fft.fft(a, 8).shape == (4, 4, 8)
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(gpuarray.fft.fft, a).result().shape == a.shape
        assert gpuarray.fft.ifft2(a, axes=(1, 0)).shape == a.shape
    with pytest.raises(TypeError, match="get_fft_plan"):
        transform("fft", a, None, None, None, plan="quick")
    with pytest.raises(ValueError, match="value_type"):
        get_fft_plan(a, value_type="R2R")
    with pytest.raises(ValueError, match="repeated"):
        get_fft_plan(a, axes=(0, 0))
