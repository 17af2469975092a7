"""Checks of the collectives' results for dense arrays, which collective_checks.py runs."""

import functools
import itertools

import numpy

import gpuarray as xp
from support.collective_checks import DTYPES, UFUNCS, check, combined, partner


def values(rank, shape, dtype="int32", small=False):
    """`small` ones have exact sums and products in every dtype, in any order."""
    random, dtype = numpy.random.default_rng(rank), numpy.dtype(dtype)
    if dtype.kind == "b":
        return numpy.asarray(random.random(shape) < 0.6)
    if small and dtype.kind not in "iu":
        draw = functools.partial(random.choice, [-2, -1, 0, 1, 2], shape)
    else:
        draw = functools.partial(random.integers, -30000, 30000, shape)
    return numpy.asarray(draw() + 1j * draw() if dtype.kind == "c" else draw()).astype(dtype)


def moves(group, shape, dtype, put=xp.array, stream=None, roots=None):
    """Every operation that does no arithmetic. `put` makes a device array from a host one."""
    size, rank, peer = group.n_devices, group.rank, partner(group)
    blocks = numpy.stack([values(each, (size, *shape), dtype) for each in range(size)])
    firsts, label = blocks[:, 0], f"{shape} {dtype}"

    def mine():
        return put(firsts[rank, ...])

    def blank(*rows):
        return put(numpy.zeros((*rows, *shape), dtype))

    for root in roots or {0, size - 1}:
        group.broadcast(out := mine(), root, stream)
        yield f"broadcast {label}", out, firsts[root, ...]
        group.gather(mine(), out := blank(size), root, stream)
        yield f"gather {label}", out, firsts if rank == root else numpy.zeros_like(firsts)
        group.scatter(put(blocks[rank]), out := blank(), root, stream)
        yield f"scatter {label}", out, blocks[root, rank, ...]
    group.all_gather(mine(), out := blank(size), firsts[0].size, stream)
    yield f"all_gather {label}", out, firsts
    group.all_to_all(put(blocks[rank]), out := blank(size), stream)
    yield f"all_to_all {label}", out, blocks[:, rank]
    group.send_recv(mine(), out := blank(), peer, stream)
    yield f"send_recv {label}", out, firsts[peer, ...]
    if rank + 1 < size:
        group.send(mine(), rank + 1, stream)
    if rank:
        group.recv(out := blank(), rank - 1, stream)
        yield f"recv {label}", out, firsts[rank - 1, ...]


def reductions(group, blocks, op, put=xp.array, stream=None):
    """`blocks` has, for each rank, a row for each rank."""
    rank, root, total = group.rank, group.n_devices // 2, combined(blocks, op)
    label, zeros = f"{op} {total.shape} {total.dtype}", numpy.zeros_like(total[0, ...])
    source = put(blocks[rank][0, ...])
    group.all_reduce(source, out := put(zeros), op, stream)
    yield f"all_reduce {label}", out, total[0, ...]
    group.reduce(source, out := put(zeros), root, op, stream)
    yield f"reduce {label}", out, total[0, ...] if rank == root else zeros
    yield f"the input {label}", source, blocks[rank][0, ...]
    group.reduce_scatter(put(blocks[rank]), out := put(zeros), zeros.size, op, stream)
    yield f"reduce_scatter {label}", out, total[rank, ...]


def terms(group, shape, dtype):
    size = group.n_devices
    return [values(rank, (size, *shape), dtype, small=True) for rank in range(size)]


def everything(group, shape, dtype="float32", **options):
    yield from moves(group, shape, dtype, **options)
    yield from reductions(group, terms(group, shape, dtype), "sum", **options)
    yield from reductions(group, terms(group, shape, dtype), "max", **options)


@check
def every_dtype_moves_unchanged(group):
    for index, dtype in enumerate(DTYPES):
        yield from moves(group, (3, 5), dtype, roots=[index % group.n_devices])


@check
def every_dtype_reduces_as_in_numpy(group):
    for dtype, op in itertools.product(DTYPES, UFUNCS):
        yield from reductions(group, terms(group, (13,), dtype), op)


@check
def a_nan_on_any_rank_reaches_the_result(group):
    size = group.n_devices
    for dtype, op in itertools.product([each for each in DTYPES if each.kind in "fcV"], UFUNCS):
        if dtype.kind != "c" or op != "prod":
            blocks = terms(group, (size + 1,), dtype)
            for rank, block in enumerate(blocks):
                block[:, rank] = numpy.nan
            yield from reductions(group, blocks, op)


@check
def a_sum_of_bools_is_a_proper_bool(group):
    group.all_reduce(xp.ones(3, bool), out := xp.zeros(3, bool))
    yield "bytes", out.view("u1"), numpy.ones(3, "u1")


@check
def ranks_may_differ_in_layout(group):
    def spread(host):
        view = xp.zeros((*host.shape, 2), host.dtype)[..., 1]
        view[...] = xp.array(host)
        return view

    def offset(host):
        return xp.array(numpy.append(host.flat[0], host))[1:].reshape(host.shape)

    layouts = [
        lambda host: xp.array(host, order="F"),
        lambda host: xp.array(host, order="C"),
        lambda host: xp.array(host[::-1].copy())[::-1],
        spread,
        offset,
    ]
    for shift in range(len(layouts)):
        yield from everything(group, (3, 4), put=layouts[(group.rank + shift) % len(layouts)])


@check
def arrays_may_have_no_axes_or_no_elements(group):
    for shape in [(), (0,), (3, 0), (1,)]:
        yield from everything(group, shape)
    total = xp.full(4, group.rank + 1).sum()
    doubled = total * 2
    group.all_reduce(total, total)
    yield "what was made from a scalar", int(doubled), 8 * (group.rank + 1)
    yield "a scalar", int(total), 2 * group.n_devices * (group.n_devices + 1)


@check
def large_arrays_arrive_whole(group):
    """Too large to be sent eagerly or reduced in one round, and not divisible among the ranks."""
    yield from everything(group, (40_001,))


@check
def inputs_and_outputs_may_overlap(group):
    size, rank, peer = group.n_devices, group.rank, partner(group)
    for count, shift in [(6, 0), (6, 1), (6, -1), (20_001, 0), (20_001, 5)]:
        blocks = numpy.stack([values(each, (size, count)) for each in range(size)])
        total, label = combined(blocks), f"{count} shifted by {shift}"

        def fresh(blocks=blocks, shift=shift):
            memory = xp.array(numpy.pad(blocks[rank].ravel(), 5))
            views = (memory[start : start + blocks[0].size] for start in (5, 5 + shift))
            return (each.reshape(blocks[0].shape) for each in views)

        for op in ("sum", "min"):
            a, b = fresh()
            group.all_reduce(a, b, op)
            yield f"all_reduce {label}", b, combined(blocks, op)
        a, b = fresh()
        group.reduce(a, b, size - 1)
        if rank == size - 1:
            yield f"reduce {label}", b, total
        a, b = fresh()
        group.all_to_all(a, b)
        yield f"all_to_all {label}", b, blocks[:, rank]
        a, b = fresh()
        group.send_recv(a, b, peer)
        yield f"send_recv {label}", b, blocks[peer]
        for step in (0, 1):
            row = (rank + step) % size
            rows = blocks[numpy.arange(size), (numpy.arange(size) + step) % size]
            a, b = fresh()
            group.all_gather(a[row], b, count)
            yield f"all_gather {label}", b, rows
            a, b = fresh()
            group.gather(a[row], b)
            if rank == 0:
                yield f"gather {label}", b, rows
            a, b = fresh()
            group.reduce_scatter(a, b[row], count)
            yield f"reduce_scatter {label}", b[row], total[rank]
            a, b = fresh()
            group.scatter(a, b[row])
            yield f"scatter {label}", b[row], blocks[0, rank]


@check
def deferred_work_sees_the_right_values(group):
    yield from everything(group, (5000,), put=lambda host: xp.array(host + 1) - 1)
    size = group.n_devices
    a = xp.full(5000, group.rank + 1.0)
    before = a * 2
    group.all_reduce(a, a)
    yield "an earlier reader", before, numpy.full(5000, 2.0 * group.rank + 2)
    before = a + group.rank
    a[:10] = group.rank
    group.broadcast(a, size - 1)
    yield "a later one", (a + 1)[:10], numpy.full(10, float(size))
    yield "an earlier one", before, numpy.full(5000, size * (size + 1) / 2 + group.rank)


@check
def calls_are_ordered_on_their_stream(group):
    stream = xp.cuda.Stream(non_blocking=True)

    def put(host):
        """Its values come only after other work on the stream."""
        with stream:
            result, late = xp.zeros(host.shape, host.dtype), xp.array(host)
            xp.ones(1 << 14).cumsum()
            result[...] = late
        return result

    for label, found, expected in everything(group, (7,), put=put, stream=stream):
        yield label, found.get(stream), expected
    with stream:
        yield from everything(group, (7,), put=put)


@check
def what_a_rank_does_not_use_may_be_left_out(group):
    size, rank = group.n_devices, group.rank
    mine, ranks = numpy.array([rank]), numpy.arange(size)
    group.all_gather(mine, out := xp.zeros(size, int))
    yield "all_gather", out, ranks
    group.reduce_scatter(ranks.tolist(), out := xp.zeros(1, int))
    yield "reduce_scatter", out, mine * size
    group.scatter(None if rank else ranks, out)
    yield "scatter", out, mine
    group.gather(mine, None if rank else xp.zeros(size, int))
    group.reduce(mine, None if rank else out)
    group.broadcast(out if rank else xp.broadcast_to(xp.array(7), (1,)))
    yield "broadcast from a read-only array", out, numpy.array([7 if rank else ranks.sum()])
    group.barrier()
