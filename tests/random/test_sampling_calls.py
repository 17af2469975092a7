"""The shapes, dtypes and errors of choices, shuffles and multivariate draws, and their waits."""

import zlib

import numpy
import pytest

import gpuarray as xp
from gpuarray.testing._against_numpy import public_type

CALLS = """
    choice(0, 0); choice([], (0, 2)); choice(np.array(3), 2); choice([[1.5, 2]], 3, axis=1)
    choice(0); choice([], 1); choice(3.0); choice(3, 4, False); choice(3, -1); choice(3, 1.5)
    choice([1, 2], axis=1); choice(3, 0, p=[0, 1, 0]); choice(3, 2, False, shuffle=False)
    choice(2, p=[1]); choice(2, p=[[0.5, 0.5]]); choice(2, p=[0.5, 0.6]); choice(2, p=[-0.5, 1.5])
    choice(2, p=[np.nan, 1]); choice(2, p=[0.5, 0.5001]); choice(2, 1, p=np.float32([0.5, 0.5001]))
    choice(3, 2, False, [0, 1, 0]); choice(0, 0, p=[])
    permutation(-1); permutation(np.int8(3)); permutation([[1.5], [2]]); permutation(3.0)
    permutation([1], 1); shuffle(3); shuffle((1, 2)); shuffle([1, 2], 1); shuffle(xp.array(3))
    shuffle(xp.ones(2), 1); shuffle(xp.broadcast_to(xp.ones(1), 3))
    permuted(3); permuted([1, 2], axis=1); permuted([1, 2], out=xp.ones(2))
    permuted([1, 2], out=xp.ones(3)); permuted([1, 2], out=xp.ones(2, "f4")); permuted([1], out=[1])
    dirichlet([]); dirichlet([1, 2], (2, 0)); dirichlet([1], 3); dirichlet([1, -1]); dirichlet(1)
    dirichlet([[1, 2]]); dirichlet([1j])
    multinomial(3, [1]); multinomial(3.5, [0.5, 0.5], 2); multinomial([[1], [2]], [[1, 0]] * 3)
    multinomial(3, [0.5, 0.5], 0); multinomial(-1, [1]); multinomial([1, -1], [1])
    multinomial(3, []); multinomial(3, 1.0); multinomial(3, [0.5, 2]); multinomial(3, [np.nan, 1])
    multinomial(3, [0.6, 0.6, 0]); multinomial([1, 2], [1], 3); multinomial([[1], [2]], [1], 2)
    multinomial(np.array([1.5]), [1]); multinomial(2**63, [1])
    multinomial(1j, [1]); multinomial([np.nan], [1]); multinomial([2**63], [1])
    multivariate_hypergeometric([], 0); multivariate_hypergeometric(np.uint8([200, 200]), 300, 2)
    multivariate_hypergeometric([1.0], 1); multivariate_hypergeometric([1], 1.0)
    multivariate_hypergeometric([1, 2], 4); multivariate_hypergeometric([-1, 2], 1)
    multivariate_hypergeometric([1], -1); multivariate_hypergeometric([10**9], 1)
    multivariate_hypergeometric([[1]], 1); multivariate_hypergeometric([1], 1, method="fast")
    multivariate_normal([0], [[1]]); multivariate_normal([0], [[1]], (2, 0))
    multivariate_normal([0], [1]); multivariate_normal([0, 0], [[1]]); multivariate_normal(0, 1)
    multivariate_normal([0], [[1j]]); multivariate_normal([0], [[1]], method="qr")
    multivariate_normal([0], [[1]], check_valid="no"); multivariate_normal([0], [[np.nan]])
    multivariate_normal([0], [[-1]], method="cholesky")
"""


def call(source, library=xp, seed=0):
    return eval(
        f"rng.{source}", {"rng": library.random.default_rng(seed), "xp": library, "np": numpy}
    )


@pytest.mark.parametrize("source", CALLS.replace("\n    ", "; ").strip("; \n").split("; "))
def test_a_call_gives_numpys_shape_and_dtype_or_its_error(source):
    try:
        expected = call(source, numpy)
    except Exception as error:
        with pytest.raises(public_type(error)):
            call(source)
    else:
        found = call(source)
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype)


def test_alphas_that_are_all_zero_give_zeros():
    assert call("dirichlet([0, 0])").tolist() == [0, 0]


@pytest.mark.parametrize(
    "source",
    [
        "choice(2, p=xp.array([0.5, 0.6]))",
        "choice(5, 9, p=xp.ones(5))",
        "choice(3, 2, False, xp.array([1, -0.5, 0.5]))",
        "choice([1, 2], p=xp.array([1, np.nan]))",
        "choice(3, 2, False, xp.array([0, 1, 0]))",
        "dirichlet(xp.array([0.1, -0.5]))",
        "multinomial(xp.array([1, -1]), [0.5, 0.5])",
        "multinomial(xp.full(2, np.nan).sum(), [0.5, 0.5])",
        "multinomial(xp.full(1, 2**63, 'u8').sum(), [0.5, 0.5])",
        "multinomial(3, xp.array([0.6, 0.6, 0]))",
        "multinomial(3, xp.array([np.nan, 0]))",
        "multivariate_hypergeometric(xp.array([1, 2]), 4)",
        "multivariate_hypergeometric(xp.array([-1, 2]), 1)",
        "multivariate_hypergeometric(xp.full(4, 2**62), 0, method='count')",
    ],
)
def test_a_bad_value_on_the_device_raises_at_the_next_wait(source):
    result = call(source)
    with pytest.raises(ValueError, match=r"must|needs"):
        result.get()


# The CRC of each result for the seed 2024. Stored seeds depend on these, so they never change.
STREAMS = {
    "permutation(100)": 0x20AB70D1,
    "permutation(1000)": 0x82432A87,
    "permuted(xp.arange(900).reshape(3, 300), axis=0)": 0x1024210B,
    "choice(10**17, 50, False)": 0xA4059CBB,
    "choice(xp.arange(9), 50)": 0x8063FCFE,
    "choice(4, 50, p=xp.arange(4) / 6)": 0xF01C2C2B,
    "choice(40, 9, False, xp.arange(40) / 780)": 0x5168C70E,
    "dirichlet(xp.arange(4.0), 9)": 0xE33F8167,
    "dirichlet([0.01, 0.02], 9)": 0x2EE71CAF,
    "multinomial(xp.arange(99), xp.arange(5) / 10)": 0xCBC49B81,
    "multivariate_hypergeometric(xp.arange(50), 400, 9)": 0x8C2D4736,
}


@pytest.mark.parametrize("source", STREAMS)
def test_a_seed_gives_the_same_values_for_ever(source):
    assert zlib.crc32(call(source, seed=2024).tobytes()) == STREAMS[source]


@pytest.mark.parametrize("source", STREAMS)
def test_a_draw_does_not_wait(source):
    xp.arange(2) ** xp.arange(-1, 1)  # any wait would raise this kernel's error
    call(source)
    with pytest.raises(ValueError, match="negative integer powers"):
        xp.cuda.Device().synchronize()
