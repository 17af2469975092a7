"""Exchanges across streams. These see a missing wait on a GPU or on the lagging back end."""

import gc
import types
import weakref

import pytest

import gpuarray as xp
from gpuarray import cuda
from gpuarray._runtime.stream import synchronize_device
from support.device_bytes import delay, read
from support.foreign_arrays import ByDLPack, ByInterface, pose_as_cuda


@pytest.fixture(autouse=True)
def on_cuda(monkeypatch):
    pose_as_cuda(monkeypatch)


def written_late(stream):
    """Ones, which are zeros until the stream gets there."""
    with stream:
        a = xp.zeros(64, "u1")
        stream.synchronize()
        delay(stream)
        a.data.memset_async(1, 64)
    return a


@pytest.mark.parametrize("foreign", [ByDLPack, ByInterface])
@pytest.mark.parametrize("kind", ["stream", "null", "ptds"])
def test_an_import_follows_the_producer(foreign, kind, first, second):
    with first:
        theirs = foreign(written_late(first))
    with second if kind == "stream" else getattr(cuda.Stream, kind):
        assert xp.asarray(theirs).min().item() == 1


@pytest.mark.parametrize("kind", ["named", "null"])
def test_the_interfaces_stream_and_the_null_stream_cover_every_user(kind, first, second):
    a = written_late(first)
    with second:
        theirs = ByInterface(a) if kind == "named" else ByInterface(a, stream=None)
    with cuda.Stream(non_blocking=True):
        assert xp.asarray(theirs).min().item() == 1


def test_an_exported_copy_follows_every_user(first, second):
    a = written_late(first)
    with second:
        assert xp.from_dlpack(a.__dlpack__(copy=True)).min().item() == 1


def test_a_download_on_another_stream_follows_the_import(first, second):
    with second:
        imported = xp.asarray(ByDLPack(written_late(first)))
    assert imported.get(cuda.Stream(non_blocking=True)).min() == 1


def test_an_owner_is_kept_until_every_stream_has_read_it(first, second):
    a, results, finished = xp.ones(64), [], []
    owner = ByInterface(a)
    imported = xp.asarray(owner)
    cuda.Device().synchronize()
    for stream in (first, second):
        with stream:
            delay(stream)
            results.append(imported + 1)
    weakref.finalize(owner, lambda: finished.extend([first.done, second.done]))
    del owner, imported
    first.synchronize()
    second.synchronize()
    assert finished == [True, True]


def dropped_while_read(stream, a, kind=ByInterface):
    """A weak reference to the owner of an import that `stream` has yet to read."""
    owner = kind(a)
    with stream:
        xp.asarray(owner) + 1
    return weakref.ref(owner)


@pytest.mark.parametrize("way", ["event", "collection", "pool"])
def test_an_owner_is_given_back_without_another_import(way, first):
    a, event = xp.ones(64), cuda.Event()
    delay(first)
    alive = dropped_while_read(first, a)
    if way == "event":
        event.record(first)
        event.synchronize()
    elif way == "collection":
        synchronize_device(first.device_id, queued_only=True)  # as another library would
        gc.collect()
    else:
        xp.get_default_memory_pool().free_all_blocks()
    assert alive() is None


def test_only_so_many_owners_are_kept(first):
    a = xp.ones(64)
    delay(first)
    owners = [dropped_while_read(first, a) for _ in range(80)]
    assert sum(alive() is not None for alive in owners) <= 64


def test_a_small_view_of_a_large_tensor_is_waited_for_rather_than_kept(first):
    class View(ByDLPack):
        def untyped_storage(self):
            return types.SimpleNamespace(nbytes=lambda: cuda.Device().mem_info[1] // 2)

    a = xp.ones(64)
    delay(first)
    dropped_while_read(first, a, View)
    assert first.done


def test_the_pool_waits_for_a_consumer_of_the_interface_on_the_null_stream(first):
    pool = cuda.MemoryPool()
    copy = pool.malloc(64)
    with first, cuda.using_allocator(pool.malloc):
        a = xp.ones(64, "u1")
        memory = cuda.UnownedMemory(a.__cuda_array_interface__["data"][0], 64, None)
        delay(cuda.Stream.null)
        copy.copy_from_device_async(cuda.MemoryPointer(memory, 0), 64, cuda.Stream.null)
        del a
        xp.evaluate(xp.zeros(64, "u1"))
        first.synchronize()
    assert set(read(copy, 64)) == {1}


def test_a_foreign_stream_is_used_and_kept_alive(first):
    class Foreign:
        stream = first

        def __cuda_stream__(self):
            return 0, self.stream.ptr

    foreign = Foreign()
    alive, stream = weakref.ref(foreign), cuda.Stream.from_external(foreign)
    del foreign
    assert isinstance(stream, cuda.Stream) and stream == first and alive() is not None
    assert stream.__cuda_stream__() == first.__cuda_stream__() == (0, first.ptr)
    with stream:
        assert xp.arange(4).sum().item() == 6
    del stream
    assert alive() is None
    assert cuda.Stream.from_external(first).is_non_blocking


@pytest.mark.parametrize("answer", [None, lambda: 5, lambda: (1, 5), lambda: (0, "5"), (0, -1)])
def test_what_names_no_stream_is_refused(answer):
    with pytest.raises(TypeError, match="__cuda_stream__"):
        cuda.Stream.from_external(types.SimpleNamespace(__cuda_stream__=answer))
