"""Seeding, splitting, saving and sharing generators."""

import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest

import gpuarray as xp
from gpuarray.random import BitGenerator, Generator, Philox, SeedSequence, default_rng

# default_rng(42) after random(5) and spawn(2), as the first release wrote it. Never regenerate it.
PICKLE = (
    b"\x80\x04\x95\x05\x01\x00\x00\x00\x00\x00\x00\x8c\x0fgpuarray.random\x94\x8c\tGenerator\x94"
    b"\x93\x94)\x81\x94}\x94(\x8c\rbit_generator\x94\x8c\x0fgpuarray.random\x94\x8c\x06Philox\x94"
    b"\x93\x94)\x81\x94}\x94(h\x05\x8c\rPhilox4x32-10\x94\x8c\x07version\x94K\x01\x8c\x05state"
    b"\x94}\x94(\x8c\x03key\x94\x8a\t\xb7\nT\xcdm.\x1e\x9f\x00\x8c\x07counter\x94K\x03u\x8c\x08se"
    b"ed_seq\x94}\x94(\x8c\x07entropy\x94K*\x8c\tspawn_key\x94)\x8c\tpool_size\x94K\x04\x8c\x12n_"
    b"children_spawned\x94K\x02u\x8c\nattributes\x94}\x94ubh\x17}\x94ub."
)
# The other classes, likewise. `test_the_other_classes_open_too` says what it holds.
OTHER_PICKLES = (
    b"\x80\x04\x955\x02\x00\x00\x00\x00\x00\x00]\x94(\x8c\x0fgpuarray.random\x94\x8c\x0bRandomStat"
    b"e\x94\x93\x94)\x81\x94}\x94(\x8c\rbit_generator\x94\x8c\x0fgpuarray.random\x94\x8c\x06Philox"
    b"\x94\x93\x94)\x81\x94}\x94(h\x06\x8c\rPhilox4x32-10\x94\x8c\x07version\x94K\x01\x8c\x05state"
    b"\x94}\x94(\x8c\x03key\x94\x8a\t[l[}4+C\x91\x00\x8c\x07counter\x94K\x03u\x8c\x08seed_seq\x94}"
    b"\x94(\x8c\x07entropy\x94K*\x8c\tspawn_key\x94JagelMyc\x86\x94\x8c\tpool_size\x94K\x04\x8c"
    b"\x12n_children_spawned\x94K\x00u\x8c\nattributes\x94}\x94ubh\x19}\x94ubh\x07\x8c\x06XORWOW"
    b"\x94\x93\x94)\x81\x94}\x94(h\x06h\x0ch\rK\x01h\x0e}\x94(h\x10\x8a\t,\x07\xb1N\xa1\x9c\xe1"
    b"\x8a\x00h\x11K\x00uh\x12}\x94(h\x14K\x01h\x15)h\x17K\x04h\x18K\x00uh\x19}\x94ubh\x07\x8c\x08"
    b"MRG32k3a\x94\x93\x94)\x81\x94}\x94(h\x06h\x0ch\rK\x01h\x0e}\x94(h\x10\x8a\x08J\xfc\x22\x13my"
    b"\x15Ih\x11K\x00uh\x12}\x94(h\x14K\x01h\x15)h\x17K\x04h\x18K\x00uh\x19}\x94ubh\x07\x8c\x0cPhi"
    b"lox4x3210\x94\x93\x94)\x81\x94}\x94(h\x06h\x0ch\rK\x01h\x0e}\x94(h\x10\x8a\x08\xff\x91gm\xe5"
    b"\x8e-gh\x11K\x00uh\x12}\x94(h\x14K\x01h\x15)h\x17K\x04h\x18K\x00uh\x19}\x94ubh\t)\x81\x94}"
    b"\x94(h\x06h\x0ch\rK\x01h\x0e}\x94(h\x10K\x07h\x11\x8a\r\x00\x00\x00\x00\x00\x00\x00\x00\x00"
    b"\x00\x00\x00\x10uh\x12Nh\x19}\x94ube."
)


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


def test_a_pickle_of_the_first_release_still_opens():
    stored, rng = pickle.loads(PICKLE), default_rng(42)
    rng.random(5), rng.spawn(2)
    assert stored.bytes(8) == rng.bytes(8)
    assert stored.spawn(1)[0].bytes(8) == rng.spawn(1)[0].bytes(8)
    for private in (b"random._", b"numpy"):
        assert private not in pickle.dumps(rng)


def test_the_other_classes_open_too():
    legacy, *stored = pickle.loads(OTHER_PICKLES)
    assert type(legacy) is xp.random.RandomState
    assert legacy.rand(2).tolist() == xp.random.RandomState(42).rand(8)[6:].tolist()
    kinds = (xp.random.XORWOW, xp.random.MRG32k3a, xp.random.Philox4x3210)
    fresh = [*(kind(1) for kind in kinds), Philox(key=7, counter=2**100)]
    assert [(type(bits), raw(bits)) for bits in stored] == [(type(b), raw(b)) for b in fresh]
    assert stored[0].spawn(1)[0].state == fresh[0].spawn(1)[0].state
    assert stored[-1].seed_seq is None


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
