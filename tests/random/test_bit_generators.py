"""Seeding, splitting, saving and sharing generators."""

import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest

import gpuarray as xp
from gpuarray.random import BitGenerator, Generator, Philox, SeedSequence, default_rng


class Labelled(Philox):
    def __init__(self, label):
        super().__init__(1)
        self.label = label


def raw(bits, size=6):
    return bits.random_raw(size).tolist()


def test_every_form_of_a_seed_gives_the_same_stream():
    expected = default_rng(7).bytes(16)
    forms = [[7], numpy.uint8(7), numpy.array([7]), xp.array(7), xp.array([7]), SeedSequence(7)]
    assert {default_rng(seed).bytes(16) for seed in [*forms, Philox(7)]} == {expected}
    assert len({expected, *(default_rng(seed).bytes(16) for seed in (8, None, None))}) == 4


def test_default_rng_shares_what_it_is_given():
    rng = default_rng(0)
    assert default_rng(rng) is rng
    assert default_rng(rng.bit_generator).bit_generator is rng.bit_generator
    assert repr(rng).startswith("Generator(Philox) at 0x")


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda: default_rng(-1)),
        (TypeError, lambda: default_rng(1.5)),
        (TypeError, lambda: default_rng(numpy.random.default_rng(0))),
        (TypeError, lambda: Generator(numpy.random.Philox(0))),
        (TypeError, lambda: Generator(Philox)),
        (NotImplementedError, BitGenerator),
        (ValueError, lambda: Philox(1, key=1)),
        (ValueError, lambda: Philox(key=2**64)),
        (ValueError, lambda: Philox(counter=-1)),
        (ValueError, lambda: Philox(counter=[0, 0, 0, 0])),
        (TypeError, lambda: Philox(key=1).spawn(1)),
        (ValueError, lambda: Philox(0).advance(2**128)),
        (ValueError, lambda: Philox(0).jumped(2**64)),
    ],
)
def test_misuse_raises(error, call):
    with pytest.raises(error):
        call()


def test_advance_and_jumped_move_the_counter():
    bits, whole = Philox(3), raw(Philox(3), 12)
    assert bits.advance(2) is bits
    assert raw(bits, 3) == whole[4:7]
    assert bits.random_raw(1, output=False) is None
    assert raw(bits, 2) == whole[10:]
    assert raw(bits.advance(-6)) == whole[:6]
    assert raw(bits.jumped(5)) == raw(Philox(3, counter=5 * 2**64 + 3))
    assert raw(bits) == whole[6:]
    bits.random_raw((2**25, 2**25), output=False)
    assert bits.state["state"]["counter"] == 6 + 2**49
    assert bits.jumped().spawn(1)[0].state != bits.spawn(1)[0].state


def test_children_come_from_the_seed_sequence_and_are_never_repeated():
    rng = default_rng(5)
    children = [*rng.spawn(2), *rng.spawn(1)]
    expected = [default_rng(seeds).bytes(8) for seeds in SeedSequence(5).spawn(3)]
    assert [child.bytes(8) for child in children] == expected
    assert rng.bytes(8) == default_rng(5).bytes(8)


def test_cupys_names_give_distinct_streams_of_philox():
    kinds = (xp.random.Philox4x3210, xp.random.XORWOW, xp.random.MRG32k3a)
    states = [kind(1, size=1000).state for kind in kinds]
    assert states[0] == Philox(1).state
    assert len({state["state"]["key"] for state in states}) == 3
    for kind in kinds:
        assert type(pickle.loads(pickle.dumps(kind(1).spawn(1)[0].jumped()))) is kind


def test_a_state_has_the_promised_format_and_survives_json():
    bits, other = Philox(key=2**64 - 1, counter=2**100), Philox()
    position = {"key": 2**64 - 1, "counter": 2**100}
    assert bits.state == {"bit_generator": "Philox4x32-10", "version": 1, "state": position}
    other.state = json.loads(json.dumps(bits.state))
    assert raw(other) == raw(bits)


@pytest.mark.parametrize(
    ("error", "words", "change"),
    [
        (TypeError, "dict", lambda state: list(state)),
        (ValueError, "NumPy", lambda state: numpy.random.Philox(0).state),
        (ValueError, "upgrade", lambda state: state | {"version": 2}),
        (ValueError, "counter", lambda state: state | {"state": {"key": 1, "counter": 2**128}}),
        (TypeError, "float", lambda state: state | {"state": {"key": 1, "counter": 1e30}}),
    ],
)
def test_a_bad_state_is_refused_whole(error, words, change):
    bits = Philox(0)
    with pytest.raises(error, match=words):
        bits.state = change(bits.state)
    assert bits.state == Philox(0).state


@pytest.mark.parametrize("protocol", [None, 0, 2, pickle.HIGHEST_PROTOCOL])
@pytest.mark.parametrize("seed", [3, None, numpy.arange(3), SeedSequence(2**99, pool_size=8)])
def test_a_copy_goes_on_with_the_same_values_and_children(protocol, seed):
    rng = default_rng(seed).spawn(1)[0]
    rng.random(3), rng.spawn(2)
    twin = copy.deepcopy(rng) if protocol is None else pickle.loads(pickle.dumps(rng, protocol))
    assert twin.bytes(8) == rng.bytes(8)
    assert twin.spawn(1)[0].bytes(8) == rng.spawn(1)[0].bytes(8)


def test_a_pickle_keeps_sharing_subclasses_and_their_attributes():
    bits = Labelled("mine")
    one, other = copy.deepcopy([Generator(bits), Generator(bits)])
    assert one.bit_generator is other.bit_generator
    assert (type(one.bit_generator), one.bit_generator.label) == (Labelled, "mine")
    assert pickle.loads(pickle.dumps(Philox(key=1))).seed_seq is None


def test_threads_on_their_own_streams_share_out_the_counters_exactly():
    bits = Philox(0)

    def work(_):
        with xp.cuda.Stream():
            return xp.concatenate([bits.random_raw(2) for _ in range(200)]).get()

    with ThreadPoolExecutor(8) as pool:
        drawn = numpy.concatenate(list(pool.map(work, range(8))))
    assert sorted(drawn.tolist()) == sorted(raw(Philox(0), 3200))


def test_the_lock_keeps_other_threads_out_but_not_its_holder():
    bits = Philox(0)
    with ThreadPoolExecutor(1) as pool:
        with bits.lock:
            later = pool.submit(raw, bits, 2)
            first = [word for _ in range(50) for word in raw(bits, 2)]
        assert first + later.result() == raw(Philox(0), 102)
