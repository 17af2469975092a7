"""Checks with sparse arrays, for collective_checks.py. Few dtypes, since each compiles kernels."""

import functools
import itertools

import numpy
import scipy.sparse

import gpuarray as xp
from gpuarray.scipy import sparse
from support.collective_checks import DTYPES, UFUNCS, check, combined, partner, refusal

CLASSES = [
    f"{format}_{family}" for family in ("matrix", "array") for format in ("csr", "csc", "coo")
]


def dense(seed, shape, dtype="f"):
    """Every third one is all zeros."""
    random = numpy.random.default_rng(seed)
    kept = random.random(shape) < (0 if seed % 3 == 2 else 0.6)
    return (random.integers(-3, 4, shape) * kept).astype(dtype)


def put(name, host, index="int32"):
    result = getattr(sparse, name)(getattr(scipy.sparse, name)(host))
    if result.format == "coo":
        result.coords = [each.astype(index) for each in result.coords]
    else:
        result.indices, result.indptr = result.indices.astype(index), result.indptr.astype(index)
    return result


def blank(name, dtype="f"):
    return put(name, numpy.ones((1, 1), dtype))


def holds(label, found, name, expected):
    yield f"the class from {label}", type(found).__name__, name
    yield f"{label} {name}", found.get().toarray(), expected


def moves(group, names, shape_of, indices=("int32",)):
    """Each rank has a class from `names` and an index dtype. No two arrays have the same size."""
    size, rank, peer = group.n_devices, group.rank, partner(group)
    name, root = names[rank % len(names)], size - 1

    def block(sender, receiver=0):
        return dense(sender * size + receiver, shape_of(sender, receiver))

    def mine(receiver=0):
        return put(name, block(rank, receiver), indices[rank % len(indices)])

    def listed(label, found, receiver=0):
        yield f"what was there before {label}", found[0], "first"
        for sender, each in zip(range(size), found[1:], strict=True):
            expected = names[sender % len(names)][:3] + name[3:]
            yield from holds(label, each, expected, block(sender, receiver))

    group.broadcast(out := mine(), root)
    yield from holds("broadcast", out, name, block(root))
    group.scatter([*map(mine, range(size))] if rank == root else None, out := blank(name), root)
    yield from holds("scatter", out, name, block(root, rank))
    group.gather(mine(), out := ["first"], root)
    yield from listed("gather", out) if rank == root else [("gather", out, ["first"])]
    group.all_gather(mine(), out := ["first"], 0)
    yield from listed("all_gather", out)
    group.all_to_all(tuple(map(mine, range(size))), out := ["first"])
    yield from listed("all_to_all", out, rank)
    group.send_recv(out := mine(), out, peer)
    yield from holds("send_recv", out, name, block(peer))
    if rank + 1 < size:
        group.send(mine(), rank + 1)
    if rank:
        group.recv(out := blank(name), rank - 1)
        yield from holds("recv", out, name, block(rank - 1))


@check
def sparse_arrays_move_without_their_sizes_being_known(group):
    for name in CLASSES:
        yield from moves(group, [name], lambda sender, receiver: (3 + sender, 4 + receiver))
    for name in ("csr_array", "coo_array"):
        yield from moves(group, [name], lambda sender, receiver: (5 + sender + receiver,))
    yield from moves(group, ["csr_matrix"], lambda sender, receiver: (sender, 2 * receiver))


@check
def ranks_may_differ_in_sparse_class_and_index_dtype(group):
    names = ["csr_array", "coo_matrix", "csc_array"]
    yield from moves(group, names, lambda *_: (4, 5), ["int64", "int32"])


@check
def sparse_arrays_of_every_dtype_keep_their_entries(group):
    """Duplicates, stored zeros and their order too."""
    places = numpy.array([[1, 0, 1], [2, 0, 2]], "int64")
    for dtype in [each for each in DTYPES if each.kind != "V" and each != "e"]:
        data = numpy.array([group.rank + 1, 0, 1]).astype(dtype)
        group.all_gather(sparse.coo_array((data, places), (2, 1 << 40)), out := [])
        for rank, each in enumerate(out):
            yield f"{dtype}", each.data, numpy.array([rank + 1, 0, 1]).astype(dtype)
            yield "coordinates", xp.stack(each.coords), places
            yield "shape", each.shape, (2, 1 << 40)


@check
def sparse_arrays_reduce_as_dense_ones(group):
    size, rank, root = group.n_devices, group.rank, group.n_devices // 2
    blocks = [[dense(3 * sender + row, (4, 4)) for row in range(size)] for sender in range(size)]
    cases = [(name, "sum") for name in CLASSES] + [("csr_array", op) for op in UFUNCS]
    for name, op in [*cases, ("csr_matrix", "prod")]:
        total = combined(numpy.array(blocks), op)
        if (name, op) == ("csr_matrix", "prod"):
            total = functools.reduce(numpy.matmul, numpy.array(blocks))
        mine = [put(name, each) for each in blocks[rank]]
        group.reduce(mine[0], out := blank(name), root, op)
        yield from holds(
            f"reduce {op}", out, name, total[0] if rank == root else numpy.ones((1, 1), "f")
        )
        group.reduce_scatter(mine, out := blank(name), 2, op)
        yield from holds(f"reduce_scatter {op}", out, name, total[rank])
        group.all_reduce(mine[0], mine[0], op)
        yield from holds(f"all_reduce {op}", mine[0], name, total[0])


@check
def a_sparse_result_shares_no_memory_with_the_input(group):
    a, outs = blank("csr_array"), [blank("csr_array") for _ in range(3)]
    group.all_reduce(a, outs[0])
    group.send_recv(a, outs[1], group.rank)
    group.scatter([a] * group.n_devices, outs[2])
    group.all_gather(a, outs)
    for out, part in itertools.product(outs, ("data", "indices", "indptr")):
        yield part, xp.shares_memory(getattr(a, part), getattr(out, part)), False


@check
def bad_sparse_arguments_raise_and_the_group_goes_on(group):
    size, rank = group.n_devices, group.rank
    a, double = blank("csr_array"), blank("csr_array", "d")
    oblong, vector = put("csr_matrix", dense(0, (2, 3))), put("csr_array", dense(0, (3,)))
    cases = [
        (TypeError, "tocsr", group.broadcast, sparse.dia_array((2, 2))),
        (TypeError, "on the host: upload it", group.all_reduce, a.get(), a),
        (TypeError, "float32, but has float64", group.all_reduce, a, double),
        (TypeError, "sparse arrays", group.all_reduce, a, xp.ones((1, 1), "f")),
        (TypeError, "gpuarray.ndarray", group.all_reduce, xp.ones((1, 1), "f"), a),
        (ValueError, "must be square", group.all_reduce, oblong, oblong, "prod"),
        (ValueError, "cannot be (3,)", group.all_reduce, vector, oblong),
        (TypeError, "must be a list", group.all_gather, a, a),
        (TypeError, "must be a list", group.gather, a, (), rank),
        (TypeError, "must be a list", group.reduce_scatter, a, a),
        (ValueError, f"ranks, not {size + 1}", group.all_to_all, [a] * (size + 1), []),
        (TypeError, "float64, but has float32", group.scatter, [double] * size, a, rank),
    ]
    if rank == 0:
        yield from itertools.starmap(refusal, cases)
    if size > 1:
        odd, square = rank == size - 1, put("csr_matrix", dense(0, (2, 2)))
        yield refusal(ValueError, "array of float64", group.broadcast, double if odd else a)
        yield refusal(ValueError, "shape=(2, 3)", group.all_reduce, oblong if odd else a, a)
        either = put("csr_array", dense(0, (2, 2))) if odd else square
        yield refusal(ValueError, "sparse matrices", group.all_reduce, either, a, "prod")
        if rank == 0:
            group.send(double, 1)
            group.send(vector, 1)
        elif rank == 1:
            yield refusal(TypeError, "Rank 0 sent a sparse array of float64", group.recv, a, 0)
            yield refusal(ValueError, "csr_matrix cannot hold it", group.recv, square, 0)
    if size > 1 and rank < 2 and group._talk.check:
        out = xp.ones(1, "f") if rank else a
        yield refusal(TypeError, "which was dropped", group.send_recv, out, out, 1 - rank)
    group.all_reduce(a, a)
    yield from holds("afterwards", a, "csr_array", numpy.full((1, 1), size, "f"))
