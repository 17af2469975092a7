"""Every loop of every elementwise operation, on special and random values, against NumPy."""

import numpy as np
import pytest

import gpuarray as xp
from gpuarray._kernels.operations import OPERATIONS
from support.arrays import NUMPY
from support.element_values import (
    assert_everywhere,
    cross,
    dtype_of,
    finfo,
    identical,
    make_complex,
    parts_of,
    random_values,
    special_values,
)

pytestmark = pytest.mark.kernels

TRANSCENDENTAL = {
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "logaddexp", "logaddexp2"),
    *("sin", "cos", "tan", "sinh", "cosh", "tanh", "power", "float_power", "cbrt", "hypot"),
    *("arcsin", "arccos", "arctan", "arctan2", "arcsinh", "arccosh", "arctanh"),
}
POWERS = {"power", "float_power"}


def is_exact(name, code):
    if code in "FD":
        return name not in TRANSCENDENTAL | {"sqrt", "absolute", "sign"}
    return code not in "eEfd" or name not in TRANSCENDENTAL


def loops_where(condition):
    return [
        pytest.param(name, loop.inputs, id=f"{name}-{loop.inputs}")
        for name, operation in OPERATIONS.items()
        for loop in operation.loops
        if not operation.composite and condition(name, loop.inputs[-1])
    ]


def operands(codes):
    dtypes = [dtype_of(code) for code in codes]
    if codes in ("e", "E"):
        every = np.arange(2**16, dtype=np.uint16).view(dtypes[0])
        return [np.append(every[~np.isnan(parts_of(every)[0])], special_values(dtypes[0]))]
    brief = len(codes) == 3 or codes in ("FF", "DD")
    axes = [special_values(dtype, brief) for dtype in dtypes]
    if len(codes) == 3:
        axes = [axis[:: len(axis) // 32 + 1] for axis in axes]
    rng = np.random.default_rng(0)
    return [np.append(x, random_values(x.dtype, rng, 2000)) for x in cross(*axes)]


def as_tuple(outputs):
    return outputs if isinstance(outputs, tuple) else (outputs,)


def ours(name, *inputs):
    if name in ("ldexp", "float_power") and inputs[0].dtype.name == "bfloat16":
        with np.errstate(all="ignore"):
            if getattr(np, name)(*inputs).dtype != inputs[0].dtype:
                pytest.skip("this version of ml_dtypes lacks the loop, so no call resolves to it")
    return [xp.asnumpy(out) for out in as_tuple(getattr(xp, name)(*map(xp.asarray, inputs)))]


def numpys(name, *inputs):
    return as_tuple(getattr(np, name)(*inputs))


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


def widened(x):
    return x.astype(np.complex128 if x.dtype.kind == "c" else np.float64)


def within_ulps(actual, expected, ulps, floor=0.0, signed=True):
    """Where each part is within ``ulps`` units in the last place of itself, or of ``floor``."""
    info = finfo(expected.dtype)
    got, want = parts_of(actual), parts_of(expected)
    size = np.fmax(np.fmax(abs(want), floor), float(info.tiny))
    unit = np.ldexp(float(info.eps), np.frexp(np.minimum(size, float(info.max)))[1] - 1)
    got, want = np.where(signed, got, abs(got)), np.where(signed, want, abs(want))
    near = (got == want) | (abs(got - want) <= ulps * unit)
    near &= (got != 0) | (want != 0) | (np.signbit(got) == np.signbit(want))
    return (near | (np.isnan(got) & np.isnan(want))).all(axis=0)


def exact_answers(name, inputs):
    x, y = inputs[0], inputs[-1]
    if x.dtype.kind == "c" and name in ("multiply", "square"):
        # NumPy fuses these products on some processors.
        return [make_complex(x.real * y.real - x.imag * y.imag, x.real * y.imag + x.imag * y.real)]
    if name == "ldexp" and x.dtype.name == "bfloat16":
        return [np.ldexp(x.astype(np.float32), y).astype(x.dtype)]
    if x.dtype.kind == "c" and name == "reciprocal" and NUMPY >= (2, 6):
        # At zero NumPy gives inf+nanj: see docs/differences.md.
        return [np.where(x == 0, complex(np.nan, np.nan), *numpys(name, x))]
    return numpys(name, *inputs)


@pytest.mark.parametrize(("name", "codes"), loops_where(is_exact))
def test_exact_operations_give_numpys_bits(name, codes):
    inputs = operands(codes)
    if name == "power" and inputs[1].dtype.kind == "i":
        inputs = [x[inputs[1] >= 0] for x in inputs]
    # Which of two equal zeros NumPy picks depends on its version, the type and the processor.
    any_zero = name in ("maximum", "minimum", "fmax", "fmin", "clip")
    any_zero |= (name, codes) in (("nextafter", "ee"), ("sign", "E"))
    for actual, expected in zip(ours(name, *inputs), exact_answers(name, inputs), strict=True):
        assert_everywhere(identical(actual, expected, any_zero), inputs, actual, expected)


@pytest.mark.parametrize(
    ("name", "codes"), loops_where(lambda name, code: code in "eEfd" and name in TRANSCENDENTAL)
)
def test_real_functions_are_within_a_few_ulps(name, codes):
    inputs = operands(codes)
    [actual] = ours(name, *inputs)
    expected = numpys(name, *map(widened, inputs))[0].astype(inputs[0].dtype)
    floor = 0.0
    if name.startswith("logaddexp"):
        # The larger argument and the correction can cancel.
        floor = np.minimum(abs(np.maximum(*map(widened, inputs))), 1)
    good = within_ulps(actual, expected, 1 if codes[0] in "eE" else 4, floor)
    assert_everywhere(good, inputs, actual, expected)


@pytest.mark.parametrize(
    ("name", "code"),
    loops_where(
        lambda name, code: code in "FD" and not is_exact(name, code) and name not in POWERS
    ),
)
def test_complex_functions_are_within_a_few_ulps_in_each_part(name, code):
    [z] = operands(code)
    circle = np.exp(1j * np.linspace(-4, 4, 500))
    z = np.append(z, np.concatenate([circle, circle - 1, circle * (1 + 1e-6)]).astype(z.dtype))
    if name in ("sign", "log1p"):
        # NumPy's magnitude overflows, or loses digits as a subnormal. See the tests below.
        size, info = np.hypot(z.real, z.imag), finfo(z.dtype)
        z = z[~np.isfinite(z) | (z == 0) | ((size > info.tiny) & (size < info.max))]
    elif name == "arccosh":
        # NumPy's versions disagree on this one value.
        z = z[(z.real != 0) | ~np.isnan(z.imag)]
    [actual] = ours(name, z)
    # For these two, working in the input's precision is part of NumPy's answer.
    expected = numpys(name, z if name in ("exp2", "expm1") else widened(z))[0].astype(actual.dtype)
    floor = 0.0
    if name == "log1p":
        floor = np.array([[1.0], [0.0]])
    elif name == "expm1":
        floor = np.array([1 - np.cos(z.imag), np.zeros(len(z))])
    # C99 leaves the sign open for some results that come with a NaN or from an infinite angle.
    signed = True
    if name in ("exp", "exp2", "sinh", "cosh", "tanh", "sin", "cos", "tan"):
        signed = np.isfinite(z) | ~np.isnan(expected)
        signed &= np.isfinite(z.real if name in ("sin", "cos", "tan") else z.imag)
    elif name in ("arcsin", "arcsinh", "arccos"):
        signed = ~np.isnan(z)
    assert_everywhere(within_ulps(actual, expected, 8, floor, signed), [z], actual, expected)


def is_small_whole(exponent):
    return (exponent == np.trunc(exponent.real)) & (abs(exponent) < 100)


@pytest.mark.parametrize("code", "FD")
def test_small_whole_complex_powers_give_numpys_bits(code):
    dtype = dtype_of(code)
    bases = np.append(
        special_values(dtype, True), random_values(dtype, np.random.default_rng(0), 99)
    )
    inputs = cross(bases, np.array([*range(-9, 10), 31, 64, 99, -99], dtype))
    [actual], [expected] = ours("power", *inputs), numpys("power", *inputs)
    assert_everywhere(identical(actual, expected), inputs, actual, expected)


@pytest.mark.parametrize(
    ("name", "codes"), loops_where(lambda name, code: code in "FD" and name in POWERS)
)
def test_other_complex_powers_are_as_accurate_as_their_logarithm_allows(name, codes):
    base, exponent = operands(codes)
    logarithm = abs(widened(exponent)) * abs(np.log(widened(base)))
    # Past this size, the last digits of the logarithm decide the phase.
    keep = (logarithm < 1e6) | ~np.isfinite(base) | ~np.isfinite(exponent) | (base == 0)
    keep &= ~is_small_whole(exponent)
    inputs, logarithm = [base[keep], exponent[keep]], logarithm[keep]
    [actual] = ours(name, *inputs)
    expected = numpys(name, *map(widened, inputs))[0].astype(actual.dtype)
    ulps = 8 * (1 + np.nan_to_num(logarithm, posinf=0)) if codes == "DD" else 2
    good = within_ulps(actual, expected, ulps, abs(expected), signed=np.isfinite(logarithm))
    good |= identical(actual, expected, any_zero=True)
    assert_everywhere(good, inputs, actual, expected)


@pytest.mark.parametrize("code", "FD")
def test_complex_log1p_keeps_its_digits_near_zero(code):
    z = np.array([1e-20, 1e-10j, -3e-12 + 4e-9j], dtype_of(code))
    [actual], expected = ours("log1p", z), z - z * z / 2
    assert_everywhere(within_ulps(actual, expected, 4), [z], actual, expected)


@pytest.mark.parametrize("code", "FD")
def test_complex_sign_and_log1p_survive_both_ends_of_the_range(code):
    dtype = dtype_of(code)
    sizes = np.array([finfo(dtype).max, finfo(dtype).smallest_subnormal])
    z = make_complex(sizes, -sizes)
    [actual], expected = ours("sign", z), np.full(2, (1 - 1j) / 2**0.5, dtype)
    assert_everywhere(within_ulps(actual, expected, 2), [z], actual, expected)
    [actual], expected = ours("log1p", z), np.array([np.log(z[0]), z[1]])
    assert_everywhere(within_ulps(actual, expected, 2), [z], actual, expected)


@pytest.mark.parametrize("code", "eEfd")
def test_signbit_and_copysign_see_the_sign_of_a_nan(code):
    nans = np.copysign(np.nan, [1, -1]).astype(dtype_of(code))
    assert ours("signbit", nans)[0].tolist() == [False, True]
    assert ours("copysign", np.ones_like(nans), nans)[0].tolist() == [1, -1]


@pytest.mark.parametrize("code", "bhil")
def test_a_negative_integer_power_raises(code):
    with pytest.raises(ValueError, match="negative"):
        ours("power", np.array([2, 3], dtype_of(code)), np.array([1, -1], dtype_of(code)))
