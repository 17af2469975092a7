"""The real elementary functions against NumPy's long double ones.

Run as a script, with a number of samples, it prints the table in docs/accuracy.md.
"""

import sys
from fractions import Fraction

import numpy as np
import pytest

import gpuarray as xp

pytestmark = [
    pytest.mark.kernels,
    pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="needs a wide long double"),
    pytest.mark.parametrize("dtype", [np.float32, np.float64]),
]

DTYPES = (np.float32, np.float64)
SAMPLES = 8000
ULP_BOUNDS = {
    **dict.fromkeys(["exp", "exp2", "log", "log2", "log10", "log1p", "power"], 1.0),
    **dict.fromkeys(["sin", "cos", "tan", "arcsin", "arccos", "arctan", "arctan2"], 2.0),
    **dict.fromkeys(["sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh"], 2.0),
    "expm1": 1.1,
    "cbrt": 0.6,
    "hypot": 1.5,
}


@pytest.fixture(autouse=True)
def quiet_floating_point():
    with np.errstate(all="ignore"):
        yield


def compute(name, *operands):
    return xp.asnumpy(getattr(xp, name)(*(xp.asarray(x) for x in operands)))


def reference(name, *operands):
    return getattr(np, name)(*(x.astype(np.longdouble) for x in operands))


def same_values(a, b):
    return np.where(np.isnan(b), np.isnan(a), (a == b) & (np.signbit(a) == np.signbit(b)))


def ulp_errors(name, *operands):
    """Infinite where a zero, an infinity, a NaN or a sign is wrong."""
    info = np.finfo(operands[0].dtype)
    result = compute(name, *operands)
    assert result.dtype == info.dtype
    exact = reference(name, *operands)
    rounded = exact.astype(info.dtype)
    exponent = np.maximum(np.frexp(exact)[1] - 1, info.minexp)
    errors = np.ldexp(abs(result - exact), info.nmant - exponent)
    errors[np.isnan(result) | (np.signbit(result) != np.signbit(exact))] = np.inf
    special = ~np.isfinite(rounded) | (exact == 0)
    return np.where(special, np.where(same_values(result, rounded), 0, np.inf), errors)


def assert_within_bound(name, *operands):
    errors = ulp_errors(name, *operands)
    worst = errors.argmax()
    assert errors[worst] <= ULP_BOUNDS[name], f"{name}{tuple(x[worst] for x in operands)}"


def assert_same(result, expected):
    expected = np.asarray(expected).astype(result.dtype)
    wrong = ~same_values(result, expected)
    assert not wrong.any(), f"{result[wrong].tolist()} should be {expected[wrong].tolist()}"


def exp_reach(dtype):
    return -1.01 * float(np.log(np.finfo(dtype).smallest_subnormal))


def draw(rng, dtype, count):
    """Any bit pattern, everyday ranges, the range of exp, and numbers close to 1 and -1."""
    info = np.finfo(dtype)
    size = count // 8
    bits = rng.integers(0, 2**info.bits, size, dtype=f"uint{info.bits}")
    parts = [
        np.where(np.isnan(bits.view(dtype)), dtype(np.nan), bits.view(dtype)),
        *(rng.uniform(-reach, reach, size) for reach in (1, 1, 3, 40, exp_reach(dtype))),
        np.ldexp(rng.uniform(-1, 1, size), rng.integers(-32, 48, size)),
        rng.choice([-1, 1], size)
        + np.ldexp(rng.uniform(-1, 1, size), -rng.integers(0, info.nmant, size)),
    ]
    return rng.permutation(np.concatenate(parts).astype(dtype))


def sample_operands(name, dtype, count):
    rng = np.random.default_rng(0)
    operands = [draw(rng, dtype, count) for _ in range(getattr(np, name).nin)]
    if name == "power":
        # Half the results span the whole finite range, where errors in log(x) grow the most.
        x, y = operands
        x[::2] = abs(x[::2])
        y[::2] = rng.uniform(-1, 1, len(x[::2])) * exp_reach(dtype) / np.log(x[::2])
        y[1::4] = np.rint(y[1::4])
    return operands


def special_values(dtype):
    info = np.finfo(dtype)
    values = [0, 0.5, 1, 2, 2.5, 3, 1 - info.epsneg, 1 + info.eps, np.inf, np.nan]
    values += [info.smallest_subnormal, info.smallest_normal, info.max]
    values += [1 / info.eps + 1, 2 / info.eps]  # An odd and an even integer, both large.
    positive = np.array(values, dtype)
    return np.concatenate([positive, -positive])


def all_pairs(a, b):
    return [grid.ravel() for grid in np.meshgrid(a, b)]


def with_neighbours(x):
    return np.concatenate([np.nextafter(x, -np.inf), x, np.nextafter(x, np.inf)])


@pytest.mark.parametrize("name", ULP_BOUNDS)
def test_error_is_within_bound(name, dtype):
    assert_within_bound(name, *sample_operands(name, dtype, SAMPLES))


@pytest.mark.parametrize("name", ULP_BOUNDS)
def test_special_values_follow_c99(name, dtype):
    x = special_values(dtype)
    assert_within_bound(name, *(all_pairs(x, x) if getattr(np, name).nin == 2 else [x]))


@pytest.mark.parametrize("name", ["exp", "exp2", "expm1", "sinh", "cosh"])
def test_overflow_and_underflow_start_at_the_right_argument(name, dtype):
    info = np.finfo(dtype)
    edges = np.array([info.max, info.smallest_normal, info.smallest_subnormal], np.longdouble)
    edges = np.concatenate([edges, 2 * edges, edges / 2])
    x = (np.log2 if name == "exp2" else np.log)(edges).astype(dtype)
    assert_within_bound(name, with_neighbours(np.concatenate([x, -x])))


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
def test_angles_next_to_multiples_of_half_pi_keep_their_digits(name, dtype):
    counts = np.concatenate([np.arange(1, 1000), np.rint(np.geomspace(1e3, 1e15, 1000))])
    angles = (counts * np.arccos(np.longdouble(0))).astype(dtype)
    # Of all the numbers of each type, these two need the most digits of pi.
    hardest = 16367173 * 2.0**72 if dtype is np.float32 else 6381956970095103 * 2.0**797
    assert_within_bound(name, with_neighbours(np.append(angles, dtype(hardest))))


@pytest.mark.parametrize("name", ["sin", "cos", "tan", "log", "log1p", "cbrt", "arcsinh"])
def test_every_exponent_is_within_bound(name, dtype):
    info = np.finfo(dtype)
    assert_within_bound(
        name, np.ldexp(dtype(1.7), np.arange(info.minexp - info.nmant, info.maxexp))
    )


def test_powers_of_two_are_exact(dtype):
    info = np.finfo(dtype)
    n = np.arange(info.minexp - info.nmant, info.maxexp)
    powers = np.ldexp(dtype(1), n)
    n = n.astype(dtype)
    assert_same(compute("exp2", n), powers)
    assert_same(compute("power", np.full_like(n, 2), n), powers)
    assert_same(compute("log2", powers), n)


def test_powers_of_ten_match_their_literals(dtype):
    n = np.arange(-22, 23).astype(dtype)
    powers = np.array([float(f"1e{k:.0f}") for k in n], dtype)
    assert_same(compute("power", np.full_like(n, 10), n), powers)
    assert_same(compute("log10", powers), n)


def test_representable_powers_and_roots_are_exact(dtype):
    limit = 2 ** (np.finfo(dtype).nmant + 1)
    cases = [(b, n, b**n) for b in range(-200, 201) for n in range(54) if abs(b**n) <= limit]
    cases += [(b / 8, n, Fraction(p, 8**n)) for b, n, p in cases if n < 20]
    cases += [(b**2, n / 2, p) for b, n, p in cases if b > 0]
    base, exponent, power = np.array(cases, dtype).T.copy()
    assert_same(compute("power", base, exponent), power)


def test_log_of_e_is_one(dtype):
    assert_same(compute("log", np.array([np.e], dtype)), [1])


def test_first_power_changes_nothing(dtype):
    x = np.concatenate([draw(np.random.default_rng(0), dtype, SAMPLES), special_values(dtype)])
    assert_same(compute("power", x, np.ones_like(x)), x)


def test_roots_of_cubes_are_exact(dtype):
    roots = np.concatenate([np.arange(-255, 256) * scale for scale in (1, 2.0**-49, 2.0**30)])
    assert_same(compute("cbrt", (roots**3).astype(dtype)), roots)


def test_hypot_of_pythagorean_triples_is_exact(dtype):
    info = np.finfo(dtype)
    m, n = all_pairs(np.arange(40), np.arange(40))
    for scale in (1, float(info.smallest_subnormal), 2.0 ** (info.maxexp - 13)):
        legs = [(leg * scale).astype(dtype) for leg in (m * m - n * n, 2 * m * n)]
        assert_same(compute("hypot", *legs), (m * m + n * n) * scale)


@pytest.mark.parametrize(
    ("name", "points"),
    [
        ("exp", [0, -0.0, 1, -np.inf]),
        ("expm1", [-np.inf, -1000]),
        ("log", [2, 10]),
        ("sin", [np.pi / 2, -np.pi / 2, np.pi]),
        ("cos", [0, np.pi / 2, np.pi, 2 * np.pi]),
        ("arcsin", [1, -1]),
        ("arccos", [1, 0, -1]),
        ("arctan", [1, -1, np.inf, -np.inf]),
        ("cosh", [0, 1e-10]),
        ("tanh", [30, np.inf, -np.inf]),
    ],
)
def test_landmarks_are_correctly_rounded(name, points, dtype):
    x = np.array(points, dtype)
    assert_same(compute(name, x), reference(name, x))


def test_arctan2_is_correctly_rounded_on_axes_and_diagonals(dtype):
    values = np.array([0, -0.0, 3, -3, np.inf, -np.inf], dtype)
    y, x = all_pairs(values, values)
    assert_same(compute("arctan2", y, x), reference("arctan2", y, x))


def test_frexp_ldexp_and_nextafter_match_numpy(dtype):
    rng = np.random.default_rng(0)
    special = special_values(dtype)
    x = np.concatenate([draw(rng, dtype, SAMPLES), special])
    fraction, exponent = (xp.asnumpy(part) for part in xp.frexp(xp.asarray(x)))
    assert_same(fraction, np.frexp(x)[0])
    finite = np.isfinite(x)
    np.testing.assert_array_equal(exponent[finite], np.frexp(x)[1][finite])

    reach = 2 * np.finfo(dtype).maxexp
    shifts = rng.integers(-reach, reach, len(x), dtype=np.int32)
    shifts[:2] = -(2**31), 2**31 - 1
    assert_same(compute("ldexp", x, shifts), np.ldexp(x, shifts))

    start, toward = all_pairs(special, special)
    assert_same(compute("nextafter", start, toward), np.nextafter(start, toward))


def print_table(count):
    print("| Function | float32 | float64 | Bound |\n|---|---|---|---|")
    for name, bound in ULP_BOUNDS.items():
        worst = [ulp_errors(name, *sample_operands(name, t, count)).max() for t in DTYPES]
        print(f"| `{name}` | {worst[0]:.2f} | {worst[1]:.2f} | {bound:g} |")


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        print_table(int(sys.argv[1]))
