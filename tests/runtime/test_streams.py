import copy

import pytest

from gpuarray import cuda
from support.device_bytes import delay, filled, in_thread, read


def test_the_default_streams_have_cuda_s_handles():
    assert (cuda.Stream.null.ptr, cuda.Stream.ptds.ptr) == (0, 2)
    assert cuda.Stream(null=True) == cuda.Stream.null != cuda.Stream(ptds=True)
    assert cuda.get_current_stream() is cuda.Stream.null
    assert cuda.Stream.null.device_id == -1


def test_blocks_nest_and_restore_the_stream_even_after_an_error(first, second):
    with first:
        with pytest.raises(KeyError), second, first, second:
            assert cuda.get_current_stream() is second
            raise KeyError
        assert cuda.get_current_stream() is first
        second.use()
        assert cuda.get_current_stream() is second
    assert cuda.get_current_stream() is cuda.Stream.null


def test_the_current_stream_belongs_to_the_thread(first, second):
    with first:
        assert in_thread(cuda.get_current_stream) is cuda.Stream.null
        in_thread(second.use)
        assert cuda.get_current_stream() is first


def test_a_current_stream_needs_no_other_reference(pool):
    with cuda.Stream.null:
        cuda.Stream(priority=-1).use()
        assert (read(filled(pool, 3, 10), 10) == 3).all()


@pytest.mark.parametrize("options", [{"ptds": True}, {"non_blocking": True}, {"priority": -1}])
def test_the_null_stream_takes_no_options(options):
    with pytest.raises(ValueError, match="no other option"):
        cuda.Stream(null=True, **options)


def test_a_stream_cannot_be_copied(first):
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.copy(first)


def test_a_handle_is_not_a_stream(first):
    with pytest.raises(TypeError, match="ExternalStream"):
        cuda.Event().record(first.ptr)


def test_an_external_stream_leaves_its_handle_alive(first, pool):
    with cuda.ExternalStream(first.ptr) as external:
        assert external == first
        block = pool.malloc(8)
        block.memset_async(5, 8)
    del external
    first.synchronize()
    assert first.done
    assert (read(block, 8) == 5).all()


def test_an_event_orders_two_streams(pool, first, second):
    source, target = filled(pool, 0, 64), filled(pool, 0, 64)
    delay(first)
    source.memset_async(9, 64, first)
    event = first.record()
    second.wait_event(event)
    target.copy_from_device_async(source, 64, second)
    assert (read(target, 64) == 9).all()
    assert event.done


def test_an_event_that_was_never_recorded_is_done(first):
    event = cuda.Event(block=True)
    event.synchronize()
    first.wait_event(event)
    assert event.done


def test_elapsed_time_waits_for_its_events(first):
    start = first.record(cuda.Event())
    delay(first)
    end = first.record(cuda.Event())
    assert cuda.get_elapsed_time(start, end) >= 0
    assert end.done


def test_elapsed_time_needs_two_recorded_timing_events(first):
    start = first.record(cuda.Event())
    with pytest.raises(ValueError, match="end_event was never recorded"):
        cuda.get_elapsed_time(start, cuda.Event())
    with pytest.raises(ValueError, match="disable_timing"):
        cuda.get_elapsed_time(start, first.record())


def test_interprocess_events_are_refused():
    with pytest.raises(NotImplementedError, match="between processes"):
        cuda.Event(disable_timing=True, interprocess=True)
