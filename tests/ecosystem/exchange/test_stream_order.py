"""Work that is still queued on one library's stream is seen by the other at once, with fusion on.

Each race has a control, which leaves the ordering out and must read the old values.
"""

import functools
import gc
import weakref

import pytest

import gpuarray as xp
from support.held_streams import needs_cuda
from support.numba_target import numba_cuda
from support.stream_races import (
    BRIEFLY,
    SIZE,
    CuPy,
    Interface,
    Numba,
    Torch,
    Unordered,
    loses,
    our_stream,
    read_by,
    read_from,
    rehearsed,
    settle,
)
from support.tiers import jit_mode

needs_cuda()


@pytest.fixture(scope="module", autouse=True)
def fusion():
    with jit_mode("blocking"):
        yield


@pytest.fixture(scope="module", params=[Torch, CuPy, Numba])
def library(request):
    return request.param()


@pytest.fixture
def other(library):
    with library.current():
        yield library


@pytest.mark.parametrize("kind", ["non-blocking", "null", "per-thread"])
def test_what_another_library_is_still_writing_is_read_correctly(other, kind):
    assert rehearsed(read_from(other, xp.asarray, kind)) == {1}


def test_without_the_ordering_we_read_stale_values(other):
    assert loses(read_from(other, lambda x: xp.asarray(Interface(x, stream=None))))


@pytest.mark.parametrize("kind", ["non-blocking", "null", "per-thread"])
def test_what_we_are_still_writing_is_read_correctly(other, kind):
    assert rehearsed(read_by(other, other.take, kind)) == {1}


def test_without_the_ordering_another_library_reads_stale_values(other):
    def convert(a):
        return Interface(a, stream=None) if isinstance(other, Numba) else other.take(Unordered(a))

    def race(hold):
        x = other.zeros()
        with our_stream() as stream:
            a = xp.zeros(SIZE, "f4")
            theirs = convert(a)
            settle()
            with hold(stream.ptr, 1.0):
                a += 1
                other.copy(x, theirs)
                return other.values(x)

    assert loses(race)


def test_an_operand_is_ordered_like_an_import(other):
    assert rehearsed(read_from(other, lambda x: xp.zeros(SIZE, "f4") + x)) == {1}


def test_a_kernels_argument_is_ready_for_the_stream_of_the_launch(other):
    kernel = xp.RawKernel(
        'extern "C" __global__ void copy(float* to, const float* from) {'
        "  to[threadIdx.x] = from[threadIdx.x];"
        "}",
        "copy",
    )

    def race(hold):
        x, result, stream = other.zeros(), xp.zeros(SIZE, "f4"), our_stream()
        settle()
        with hold(other.handle, BRIEFLY):
            other.fill(x, 1)
            kernel((1,), (SIZE,), (result, x), stream=stream)
            return set(result.tolist())

    assert rehearsed(race) == {1}


@pytest.mark.parametrize("name", ["cupy", "torch", "numba.cuda"])
def test_consumers_of_the_cuda_array_interface_are_ordered(name):
    module = numba_cuda() if name == "numba.cuda" else pytest.importorskip(name)
    read = {
        "cupy": lambda a: (module.asarray(a) + 0).tolist(),
        "torch": lambda a: (module.as_tensor(a, device="cuda") + 0).tolist(),
        "numba.cuda": lambda a: module.as_cuda_array(a).copy_to_host().tolist(),
    }[name]

    def race(hold):
        writer = our_stream()
        with writer:
            a = xp.zeros(SIZE, "f4")
        settle()
        with hold(writer.ptr, BRIEFLY):
            with writer:
                a += 1
            with our_stream():
                return set(read(Interface(a)))

    assert rehearsed(race) == {1}


@pytest.mark.parametrize("ordered", [True, False], ids=["ordered", "control"])
def test_torchs_side_stream_is_ordered_though_it_ignores_the_interfaces(ordered, monkeypatch):
    other = Torch()
    if not ordered:
        name = "gpuarray._routines.protocols.cuda_interface.torch_side_stream"
        monkeypatch.setattr(name, lambda device: None)
    race = read_by(other, lambda a: other.torch.as_tensor(a, device="cuda"))
    with other.current():
        assert rehearsed(race) == {1} if ordered else loses(race)


@pytest.mark.parametrize("kind", [Torch, CuPy])
def test_a_slice_of_a_large_array_is_waited_for_rather_than_kept(kind):
    other = kind()
    size = xp.cuda.Device().mem_info[1] // 30
    large = other.zeros(size // 4)

    def race(hold):
        with our_stream() as stream, hold(stream.ptr, BRIEFLY):
            xp.asarray(large[:SIZE]).copy()
            return stream.done

    assert rehearsed(race)


def test_later_writes_by_either_side_are_seen(other):
    theirs, ours, copy = other.zeros(), xp.zeros(SIZE, "f4") * 2, other.zeros()
    for x, a in ((theirs, xp.asarray(theirs)), (other.take(ours), ours)):
        with xp.cuda.ExternalStream(other.handle):
            settle()
            other.fill(x, 2)
            a += a * a
            other.copy(copy, x)
        assert other.values(copy) == {6}


def test_a_deferred_reader_never_sees_a_later_write_of_another_library(other):
    with xp.cuda.ExternalStream(other.handle):  # one stream, so that nothing but deferral reorders
        a = xp.ones(SIZE, "f4")
        before = a * 2 + 1
        x = other.take(a)
        other.fill(x, 10)
        after = a * 2 + 1
        other.fill(x, 100)
        assert (set(before.tolist()), set(after.tolist())) == ({3}, {21})


def test_imported_memory_outlives_our_queued_work_and_the_host_does_not_wait(other):
    def race(hold):
        x = other.zeros()
        other.fill(x, 1)
        owner = Interface(x)
        alive = weakref.ref(owner)
        settle()
        with our_stream() as stream, hold(stream.ptr):
            result = xp.asarray(owner) + 0
            del owner, x
            waited, was_alive = stream.done, alive() is not None
        settle()
        return waited, was_alive, alive(), set(result.tolist())

    assert rehearsed(race) == (False, True, None, {1})


@pytest.mark.parametrize("kind", [Torch, CuPy])
def test_a_tensor_that_is_dropped_is_not_reused_under_our_work(kind):
    other = kind()

    def race(hold):
        x = other.zeros()
        other.fill(x, 1)
        settle()
        with our_stream() as stream, hold(stream.ptr):
            result = xp.asarray(x) + 0
            del x
            successors = [other.zeros() for _ in range(2)]
            other.stream.synchronize()
        del successors
        return set(result.tolist())

    with other.current():
        assert rehearsed(race) == {1}


@pytest.mark.parametrize("kind", [Torch, CuPy])
@pytest.mark.parametrize("protected", [True, False], ids=["protected", "control"])
def test_our_pool_waits_for_a_consumer_that_has_dropped_its_array(kind, protected, monkeypatch):
    other = kind()
    if not protected:
        monkeypatch.setattr("gpuarray._core.dlpack.keeper_of", lambda handle: None)

    def race(hold):
        x, pool, gate = other.zeros(), xp.cuda.MemoryPool(), our_stream()
        with our_stream() as stream, xp.cuda.using_allocator(pool.malloc):
            spare, theirs = pool.malloc(4 * SIZE), other.take(xp.ones(SIZE, "f4"))
            del spare
            settle()
            with hold(gate.ptr, 1.0):
                other.follow(gate)  # the pool would wait for a kernel of ours on their stream
                other.copy(x, theirs)
                del theirs
                successors = [xp.zeros(SIZE, "f4") for _ in range(2)]
                xp.evaluate(*successors)
                stream.synchronize()
        return other.values(x)

    gc.collect()
    with other.current():
        assert rehearsed(race) == {1} if protected else loses(race)


class TestJax:
    """JAX shows none of its streams, so it is given long work in place of a held one."""

    @pytest.fixture(scope="class")
    @staticmethod
    def jax():
        return pytest.importorskip("jax")

    @pytest.mark.parametrize("ordered", [True, False], ids=["ordered", "control"])
    def test_what_jax_is_still_computing_is_read_correctly(self, jax, ordered):
        @functools.partial(jax.jit, donate_argnums=0)
        def slowly(x, ones):
            return x + jax.lax.fori_loop(0, 200, lambda _, each: each * each, ones)[:SIZE]

        ones = jax.numpy.ones(1 << 27, "float32")

        def race(hold):
            x = jax.numpy.zeros(SIZE, "float32").block_until_ready()
            memory = xp.cuda.UnownedMemory(x.unsafe_buffer_pointer(), x.nbytes, None)
            with our_stream():
                unordered = xp.ndarray(SIZE, "f4", xp.cuda.MemoryPointer(memory, 0))
                x = slowly(x, ones)  # which writes to the same memory
                a = xp.asarray(x) if ordered else unordered
                return set((a * 3 - a * 2).tolist())

        assert rehearsed(race) == {1} if ordered else loses(race)

    @pytest.mark.parametrize("way", ["dlpack", "asarray", "control"])
    def test_what_we_are_still_writing_is_read_correctly(self, jax, way):
        convert = {
            "dlpack": jax.numpy.from_dlpack,
            "asarray": jax.numpy.asarray,
            "control": lambda a: jax.numpy.from_dlpack(Unordered(a)),
        }[way]

        def race(hold):
            with our_stream() as stream:
                a = xp.zeros(SIZE, "f4")
                a.data.ptr  # noqa: B018 (so that the control reads the memory of these zeros)
                settle()
                with hold(stream.ptr, BRIEFLY):
                    a += 1
                    return set((convert(a) * 1.0).tolist())

        assert loses(race) if way == "control" else rehearsed(race) == {1}
