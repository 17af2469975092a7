"""Random generators that earlier releases stored go on with the same values."""

import json
import pickle

import numpy

import gpuarray
from gpuarray.random import Generator, Philox, RandomState
from support import philox_model
from support.stored import STORED, unpickled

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


def key_of(seed, word=0, spawned=()):
    seeds = numpy.random.SeedSequence(seed, spawn_key=spawned)
    return int(seeds.generate_state(word + 1, "u8")[word])


def assert_goes_on(bits, key, counter):
    assert bits.random_raw(5).tolist() == [philox_model.word(key, counter, i, 64) for i in range(5)]


def uniform(key, counter):
    return [philox_model.uniform(key, counter, index, 64) for index in range(3)]


def test_a_pickled_generator_goes_on_and_spawns_its_next_child():
    stored = pickle.loads(PICKLE)
    assert stored.random(3).tolist() == uniform(key_of(42), 3)
    assert_goes_on(stored.spawn(1)[0].bit_generator, key_of(42, spawned=(2,)), 0)
    for private in (b"random._", b"numpy"):
        assert private not in pickle.dumps(stored)


def test_the_other_classes_open_too():
    legacy, *stored = pickle.loads(OTHER_PICKLES)
    assert type(legacy) is RandomState
    assert legacy.rand(3).tolist() == uniform(0x91432B347D5B6C5B, 3)
    names = ["XORWOW", "MRG32k3a", "Philox4x3210", "Philox"]
    assert [type(bits) for bits in stored] == [getattr(gpuarray.random, name) for name in names]
    for bits, word in zip(stored, (1, 2, 0), strict=False):
        assert_goes_on(bits, key_of(1, word), 0)
    assert_goes_on(stored[0].spawn(1)[0], key_of(1, 1, (0,)), 0)
    assert_goes_on(stored[-1], 7, 2**100)
    assert stored[-1].seed_seq is None


def test_saved_states_go_on():
    rng, legacy = Generator(Philox()), RandomState()
    rng.bit_generator.state = json.loads((STORED / "generator_state_1.json").read_text())
    legacy.set_state(unpickled("legacy_state_1"))
    assert rng.random(3).tolist() == legacy.rand(3).tolist() == uniform(7, 2**64 + 5)
