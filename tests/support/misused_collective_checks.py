"""Checks that a group refuses bad calls and goes on, which collective_checks.py runs."""

import itertools

import numpy

import gpuarray as xp
from support.collective_checks import check, partner, refusal


@check
def bad_arguments_raise_and_the_group_goes_on(group):
    """Only one rank makes the mistakes, so anything that it sent would upset the others."""
    size, rank, peer = group.n_devices, group.rank, partner(group)
    a, rows, frozen = xp.ones(4, "f"), xp.ones((size, 4), "f"), xp.ones(4, "f")
    frozen.setflags(write=False)
    wide, longer = xp.ones((size, 5), "f"), xp.ones((size + 1, 4), "f")
    cases = [
        (ValueError, f"from 0 to {size - 1}, but is {size}", group.send, a, size),
        (ValueError, "but is -1", group.recv, a, -1),
        (ValueError, "this rank", group.send, a, rank),
        (ValueError, "this rank", group.recv, a, rank),
        (ValueError, "peer must be", group.send_recv, a, a, size),
        (TypeError, "integer, but is 0.0", group.broadcast, a, 0.0),
        (TypeError, "integer, but is 'sum'", group.reduce, a, a, "sum"),
        (ValueError, "root must be", group.gather, a, rows, size),
        (ValueError, "root must be", group.scatter, rows, a, -1),
        (ValueError, "but is 'mean'", group.all_reduce, a, a, "mean"),
        (ValueError, "4 elements, but has 3", group.all_reduce, a, a[:3]),
        (TypeError, "float32, but has int32", group.all_reduce, a, a.astype("i")),
        (TypeError, "float32, but has float64", group.reduce, a, a.astype("d"), rank),
        (ValueError, "read-only", group.all_reduce, a, frozen),
        (ValueError, "read-only", group.send_recv, a, frozen, peer),
        (TypeError, "gpuarray.ndarray", group.all_reduce, a, numpy.ones(4, "f")),
        (TypeError, "a[i, ...]", group.all_reduce, a[0], a[0]),
        (TypeError, "but is None", group.all_reduce, None, a),
        (ValueError, "count is 3", group.all_gather, a, rows, 3),
        (ValueError, "count must be at least 0", group.all_gather, a, rows, -4),
        (ValueError, "elements, but has", group.all_gather, a, wide, 4),
        (ValueError, "3 elements for each", group.reduce_scatter, rows, a[:3], 3),
        (ValueError, "4 elements, but has 3", group.reduce_scatter, rows, a[:3], 4),
        (ValueError, "a row for each", group.gather, a, longer, rank),
        (ValueError, "elements, but has", group.gather, a, wide, rank),
        (ValueError, "a row for each", group.scatter, longer, a, rank),
        (ValueError, "5 elements, but has 4", group.scatter, wide, a, rank),
        (ValueError, "a row for each", group.all_to_all, longer, rows),
        (ValueError, "a row for each", group.all_to_all, rows, xp.array(1, "f")),
        (ValueError, "elements, but has", group.all_to_all, rows, wide),
        (TypeError, "tream", group.all_reduce, a, a, "sum", 7),
    ]
    if rank == size - 1:
        yield from itertools.starmap(refusal, cases)
    group.all_reduce(a, a)
    yield "afterwards", a, numpy.full(4, size, "f")


@check
def arrays_must_be_on_the_device_of_the_group(group):
    count = xp.cuda.runtime.getDeviceCount()
    a = xp.ones(3)
    with xp.cuda.Device((group.device.id + 1) % count) as other:
        if count > 1:
            there, words = xp.ones(3), f"is on device {other.id}, but the group"
            yield refusal(ValueError, f"in_array {words}", group.all_reduce, there, a)
            yield refusal(ValueError, f"out_array {words}", group.all_reduce, a, there)
            yield refusal(ValueError, words, group.all_reduce, a, a, stream=xp.cuda.Stream())
        group.all_reduce(a, a)
        yield "the current device", xp.cuda.Device().id, other.id
    yield "whichever is current", a, numpy.full(3, float(group.n_devices))


@check
def ranks_that_disagree_all_raise_and_go_on(group):
    size, rank = group.n_devices, group.rank
    if size == 1 or not group._talk.check:
        return
    odd = rank == size - 1
    a, rows = xp.ones(4, "f"), xp.ones((size, 4), "f")
    short, ints, empty = (b if odd else a for b in (a[:3], a.astype("i"), a[:0]))
    op = "max" if odd else "sum"
    for words, *call in [
        ("all_reduce of 3 elements of float32", group.all_reduce, short, short),
        ("all_reduce of 4 elements of int32", group.all_reduce, ints, ints),
        ("broadcast of 0 elements", group.broadcast, empty),
        ("all_reduce of 4 elements of float32 with op=max", group.all_reduce, a, a, op),
        ("broadcast of 4 elements of float32 with root=1", group.broadcast, a, int(odd)),
        ("scatter of 3 elements", group.scatter, rows, short),
        ("gather of 4 elements of int32", group.gather, ints, rows),
        ("barrier", *([group.barrier] if odd else [group.all_to_all, rows, rows])),
    ]:
        yield refusal(ValueError, f"rank {size - 1} called {words}", *call)
    group.all_reduce(a, a)
    yield "afterwards", a, numpy.full(4, size, "f")


@check
def a_message_that_does_not_suit_its_buffer_is_dropped(group):
    if group.n_devices == 1 or group.rank > 1 or not group._talk.check:
        return
    out = xp.zeros(4, "f")
    for sent, error, words in [
        (xp.ones(3, "f"), ValueError, "Rank 0 sent 3 elements of float32"),
        (xp.ones(0, "f"), ValueError, "Rank 0 sent 0 elements"),
        (xp.ones(100_000, "f"), ValueError, "out_array has 4 elements of float32"),
        (xp.ones(4, "i"), TypeError, "4 elements of int32"),
    ]:
        if group.rank:
            yield refusal(error, words, group.recv, out, 0)
        else:
            group.send(sent, 1)
    yield "untouched", out, numpy.zeros(4, "f")
    if group.rank:
        group.send_recv(xp.arange(2), out, 0)
        yield "afterwards", out, numpy.arange(4, dtype="f")
    else:
        group.send_recv(xp.arange(4, dtype="f"), out := xp.zeros(2, int), 1)
        yield "afterwards", out, numpy.arange(2)
