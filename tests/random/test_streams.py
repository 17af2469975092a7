"""The values that a seed gives. They are promised for every back end and every release.

A failure here means that stored seeds and states no longer reproduce: undo the change.
"""

import zlib

import numpy
import pytest

import gpuarray as xp
from gpuarray.random import Generator, Philox, _launch, default_rng
from support import philox_model as model
from support.regimes import REGIMES

KEY = 0x0123456789ABCDEF
# The low words carry within the first draw, and the last counter wraps around.
COUNTERS = [0, 2**32 - 3, 5 * 2**64 - 3, 2**128 - 3]


def at(counter, key=KEY):
    return Generator(Philox(key=key, counter=counter))


# The known answers that the authors of Philox publish with Random123, lowest word first.
@pytest.mark.parametrize(
    ("counter", "key", "answer"),
    [
        ("0 0 0 0", "0 0", "6627e8d5 e169c58d bc57ac4c 9b00dbd8"),
        ("ffffffff " * 4, "ffffffff " * 2, "408f276d 41c83b0e a20bc7c6 6d5451fd"),
        (
            "243f6a88 85a308d3 13198a2e 03707344",
            "a4093822 299f31d0",
            "d16cfe09 94fdcceb 5001e420 24126ea1",
        ),
    ],
)
def test_philox_gives_the_published_answers(counter, key, answer):
    counter, key, answer = (
        numpy.array([int(word, 16) for word in text.split()], "<u4").view("<u8")
        for text in (counter, key, answer)
    )
    assert Philox(counter=counter, key=key).random_raw(2).tolist() == answer.tolist()
    whole = int.from_bytes(counter.tobytes(), "little")
    assert model.block(int(key[0]), whole) == answer.view("<u4").tolist()


@pytest.mark.kernels
@pytest.mark.parametrize("counter", COUNTERS)
def test_bits_and_uniforms_are_those_of_the_model(counter):
    raw = [model.word(KEY, counter, i, 64) for i in range(523)]
    assert at(counter).bit_generator.random_raw(523).tolist() == raw
    assert at(counter).bytes(61) == numpy.array(raw, "<u8").tobytes()[:61]
    for dtype, width in [("f4", 32), ("f8", 64)]:
        expected = [model.uniform(KEY, counter, i, width) for i in range(39)]
        assert at(counter).random(39, dtype).tolist() == expected


@pytest.mark.parametrize("as_array", [False, True])
@pytest.mark.parametrize(
    ("dtype", "low", "count"),
    [
        *[("?", 0, 2), ("i1", -128, 256), ("u1", 3, 200), ("i2", -5, 1000), ("u2", 0, 2**16)],
        *[("i4", -(2**31), 2**31 + 1), ("u4", 0, 2**32), ("u4", 7, 1)],
        *[("i8", -3, 10), ("i8", -(2**63), 2**63 + 1), ("i8", -(2**63), 2**64), ("u8", 0, 2**64)],
    ],
)
def test_integers_are_those_of_the_model(dtype, low, count, as_array):
    width, counter = 64 if "8" in dtype else 32, COUNTERS[2]
    expected = [low + model.integer(KEY, counter, i, width, count) for i in range(43)]
    bound = xp.full(43, low, dtype) if as_array else low
    for high, endpoint in [(low + count, False), (low + count - 1, True)]:
        drawn = at(counter).integers(bound, high, 43, dtype, endpoint)
        assert (drawn.dtype, drawn.tolist()) == (dtype, expected)


@pytest.mark.parametrize(("dtype", "width", "error"), [("f4", 32, 2e-6), ("f8", 64, 4e-15)])
@pytest.mark.parametrize("law", ["exponential", "normal"])
def test_exponentials_and_normals_are_close_to_the_model(law, dtype, width, error):
    drawn = getattr(at(7), f"standard_{law}")(99, dtype).get()
    expected = [getattr(model, law)(KEY, 7, i, width) for i in range(99)]
    numpy.testing.assert_allclose(drawn, expected, error, error)


def test_a_float32_tail_goes_beyond_what_32_bits_can_give():
    counter = 0xC24E01EA1C0DEE9CAC299EF972F05F92  # found by running Philox backwards
    assert model.block(KEY, counter)[0] == 0
    for law in ("exponential", "normal"):
        expected = [getattr(model, law)(KEY, counter, i, 32) for i in range(4)]
        drawn = getattr(at(counter), f"standard_{law}")(4, "f4").get()
        numpy.testing.assert_allclose(drawn, expected, 2e-6)


@pytest.mark.kernels
@pytest.mark.parametrize("method", ["random", "standard_normal", "standard_exponential"])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_values_depend_on_neither_the_launch_shape_nor_the_alignment(monkeypatch, method, dtype):
    carry, before = 2**64, 1200 * 16 // numpy.dtype(dtype).itemsize
    parts = [(carry - 1200, before), (carry, 9001 - before)]
    expected = numpy.concatenate([getattr(at(c), method)(n, dtype).get() for c, n in parts])
    for blocks in (1, 3):
        monkeypatch.setattr(_launch, "_BLOCKS_WANTED", blocks)
        for offset in (0, 1):
            memory = xp.full(9008, -77, dtype)
            getattr(at(carry - 1200), method)(dtype=dtype, out=memory[offset : offset + 9001])
            whole = numpy.pad(expected, (offset, 7 - offset), constant_values=-77)
            numpy.testing.assert_array_equal(memory.get(), whole)


@pytest.mark.parametrize("name", REGIMES)
def test_arrays_of_parameters_and_shorter_draws_give_the_same_values(name):
    parameters, one, other = REGIMES[name][-1], at(9), at(9)
    expected = getattr(one, name)(*parameters, 301).get()
    drawn = getattr(other, name)(*(xp.full(43, x) for x in parameters), (7, 43))
    numpy.testing.assert_array_equal(drawn.get().ravel(), expected)
    assert one.bit_generator.state == other.bit_generator.state
    in_parts = at(9)
    parts = [getattr(in_parts, name)(*parameters, size).get() for size in (100, 201)]
    numpy.testing.assert_array_equal(numpy.concatenate(parts), expected)


def test_a_seed_gives_the_promised_values():
    rng = default_rng(42)
    assert rng.bit_generator.state["state"] == {"key": 11465652750463011511, "counter": 0}
    assert rng.random(2).tolist() == [0.06771607840373872, 0.682798499021973]
    assert rng.integers(100, size=5).tolist() == [20, 84, 90, 78, 82]
    assert rng.standard_normal(2).tolist() == [1.194099939702556, 0.722365125984218]
    assert rng.spawn(2)[1].bytes(4).hex() == "cca146ec"
    assert xp.random.XORWOW(42).random_raw().item() == 4655776334964933622
    assert xp.random.MRG32k3a(42).random_raw().item() == 16270076886144333782


CHECKSUMS = {
    "uniform": 0x7EBBB391,
    "exponential": 0x6C686D11,
    "normal": 0x56951A1B,
    "lognormal": 0xBF992657,
    "standard_gamma": 0x97B97B85,
    "gamma": 0x23E8BA39,
    "chisquare": 0x8D72013A,
    "beta": 0x3C291272,
    "f": 0x0ED8D35C,
    "standard_t": 0x6443B7E4,
    "noncentral_chisquare": 0x9C4D886D,
    "noncentral_f": 0x36C040F7,
    "vonmises": 0x95BDE1BC,
    "wald": 0xE2FEA351,
    "standard_cauchy": 0xDDED2094,
    "triangular": 0xC2FB07BD,
    "logistic": 0xF0384EC5,
    "laplace": 0x03068113,
    "gumbel": 0xEEF2B7B2,
    "pareto": 0xAAC69CB9,
    "power": 0x04B6FB78,
    "rayleigh": 0x721A2D47,
    "weibull": 0x0DCFA47F,
    "binomial": 0x0B0954C5,
    "negative_binomial": 0xE76E7EA0,
    "poisson": 0xCAC9B49B,
    "geometric": 0x6659EAE4,
    "hypergeometric": 0x2BC32D99,
    "logseries": 0x84A31ECD,
    "zipf": 0x21D90668,
    "random32": 0x7FAAD404,
    "standard_normal32": 0xAE5C3053,
    "standard_exponential32": 0x9863D420,
}


def checksum(name):
    rng = default_rng(2026)
    if name.endswith("32"):
        draws = [getattr(rng, name[:-2])(100_001, "f4")]
    else:
        draws = [getattr(rng, name)(*parameters, 1001) for parameters in REGIMES[name]]
    return zlib.crc32(b"".join(draw.get().tobytes() for draw in draws) + rng.bytes(4))


@pytest.mark.kernels
def test_every_distribution_gives_the_promised_bits():
    names = [*REGIMES, "random32", "standard_normal32", "standard_exponential32"]
    assert {name: checksum(name) for name in names} == CHECKSUMS


@pytest.mark.large
@pytest.mark.skipif("not xp.is_available()", reason="on the CPU it takes minutes")
@pytest.mark.parametrize("as_array", [False, True])
def test_elements_beyond_2_to_the_32_are_those_of_the_model(as_array):
    size = 2**32 + 1001
    if xp.cuda.Device().mem_info[0] < 1.5 * size:
        pytest.skip("needs 6 GB of free memory")
    drawn = at(0).integers(xp.array(200) if as_array else 200, size=size, dtype="u1")
    expected = [model.integer(KEY, 0, i, 32, 200) for i in range(size - 9, size)]
    assert drawn[-9:].tolist() == expected
