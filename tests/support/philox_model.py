"""The streams of docs/random.md in Python's integers, sharing nothing with the kernels."""

import itertools
import math

WORD = 1 << 32


def block(key, counter, turn=0):
    """The four words of Philox4x32-10, as the paper defines it."""
    k1, k0 = divmod((key + turn * 0xD1342543DE82EF95) % WORD**2, WORD)
    x = [counter // WORD**place % WORD for place in range(4)]
    for _ in range(10):
        high0, low0 = divmod(0xD2511F53 * x[0], WORD)
        high1, low1 = divmod(0xCD9E8D57 * x[2], WORD)
        x = [high1 ^ x[1] ^ k0, low1, high0 ^ x[3] ^ k1, low0]
        k0, k1 = (k0 + 0x9E3779B9) % WORD, (k1 + 0xBB67AE85) % WORD
    return x


def word(key, counter, index, width, turn=0):
    """The word of 32 or 64 bits that belongs to element `index` of a draw."""
    blocks, lane = divmod(index, 128 // width)
    whole = sum(x << 32 * place for place, x in enumerate(block(key, counter + blocks, turn)))
    return (whole >> width * lane) % 2**width


def uniform(key, counter, index, width):
    digits = 24 if width == 32 else 53
    return (word(key, counter, index, width) >> width - digits) / 2**digits


def integer(key, counter, index, width, count):
    """An integer below `count`."""
    for turn in itertools.count():
        value, rest = divmod(word(key, counter, index, width, turn) * count, 2**width)
        if rest >= 2**width % count:
            return value


def exponential(key, counter, index, width):
    """Close to the kernels' value, not equal. A 32-bit word goes on in the next turn."""
    bits = word(key, counter, index, width)
    if width == 32:
        bits = bits * WORD + word(key, counter, index, width, 1)
    return -math.log((bits | 1) / 2**64)


def normal(key, counter, index, width):
    """Close to the kernels' value, not equal."""
    radius = math.sqrt(2 * exponential(key, counter, index & ~1, width))
    bits = word(key, counter, index | 1, width)
    angle = ((bits & ~3 | 2) / 2**width - (bits >> width - 1)) * math.pi / 2
    wave = math.sin if (bits >> 1 ^ index) & 1 else math.cos
    return (-1) ** (bits & 1) * radius * wave(angle)
