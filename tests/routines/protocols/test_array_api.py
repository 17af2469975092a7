"""The names, parameters and special values of the Array API standard, 2025.12."""

import inspect
import math

import numpy
import pytest

import gpuarray as xp
from support.arrays import assert_same

UNARY = """abs acos acosh asin asinh atan atanh bitwise_invert ceil conj cos cosh exp expm1 floor
imag isfinite isinf isnan log log10 log1p log2 logical_not negative positive real reciprocal round
sign signbit sin sinh sqrt square tan tanh trunc nonzero unique_all unique_counts unique_inverse
unique_values matrix_transpose"""
BINARY = """add atan2 bitwise_and bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor
copysign divide equal floor_divide greater greater_equal hypot less less_equal logaddexp logical_and
logical_or logical_xor maximum minimum multiply nextafter not_equal pow remainder subtract"""

# Each call passes by keyword all that the standard lets a caller pass so.
CALLS = """
    arange(1, stop=5, step=2, dtype=xp.int8, device=D)
    asarray([1], dtype=xp.int8, device=D, copy=True)
    empty(shape=(0,), dtype=xp.int8, device=D)
    empty_like(v[:0], dtype=xp.int8, device=D)
    eye(2, 3, k=1, dtype=xp.int8, device=D)
    from_dlpack(m, device=D, copy=True)
    full(shape=2, fill_value=3, dtype=xp.int8, device=D)
    full_like(m, fill_value=3, dtype=xp.int8, device=D)
    linspace(0, 1, num=4, dtype=xp.float32, device=D, endpoint=False)
    meshgrid(v, v, indexing='ij')
    ones(shape=2, dtype=xp.int8, device=D)
    ones_like(m, dtype=xp.int8, device=D)
    zeros(shape=2, dtype=xp.int8, device=D)
    zeros_like(m, dtype=xp.int8, device=D)
    tril(m, k=1)
    triu(m, k=1)
    astype(m, xp.int8, copy=False, device=D)
    broadcast_arrays(m, m[:1])
    broadcast_to(v, shape=(2, 3))
    clip(m, min=1, max=2)
    take(m, v, axis=1)
    take_along_axis(m, v[None], axis=1)
    concat([m, m], axis=None)
    expand_dims(m, axis=(0, 3))
    flip(m, axis=1)
    moveaxis(m, 0, 1)
    permute_dims(m, axes=(1, 0))
    repeat(m, v, axis=1)
    reshape(m, shape=(3, 2), copy=True)
    roll(m, shift=1, axis=1)
    squeeze(m[None], axis=0)
    stack([m, m], axis=1)
    tile(m, (2, 1))
    unstack(m, axis=1)
    argmax(m, axis=1, keepdims=True)
    argmin(m, axis=1, keepdims=True)
    count_nonzero(m, axis=1, keepdims=True)
    searchsorted(m[0], 1.0, side='right', sorter=xp.arange(3))
    where(m > 1, 1.5, m)
    isin(m, v, invert=True)
    isin(2, v)
    argsort(m, axis=0, descending=True, stable=True)
    sort(m, axis=0, descending=True, stable=True)
    cumulative_prod(m, axis=1, dtype=xp.float32, include_initial=True)
    cumulative_sum(m, axis=1, dtype=xp.float32, include_initial=True)
    max(m, axis=1, keepdims=True)
    mean(m, axis=1, keepdims=True)
    min(m, axis=1, keepdims=True)
    prod(m, axis=1, dtype=xp.float32, keepdims=True)
    std(m, axis=1, correction=1, keepdims=True)
    sum(m, axis=1, dtype=xp.float32, keepdims=True)
    var(m, axis=1, correction=1, keepdims=True)
    all(m, axis=1, keepdims=True)
    any(m, axis=1, keepdims=True)
    diff(m, axis=1, n=2, prepend=m, append=m)
"""


@pytest.mark.parametrize("call", CALLS.split("\n    ")[1:])
def test_each_function_takes_the_standards_arguments(call):
    def run(module, device):
        m, v = module.arange(6.0).reshape(2, 3), module.asarray([2, 0, 1])
        return eval(f"xp.{call}", {"xp": module, "m": m, "v": v, "D": device})

    ours = run(xp, xp.cuda.Device())
    if numpy.__array_api_version__ >= "2025.12":
        assert_same(ours, run(numpy, "cpu"), rtol=1e-15, strides=False)
    for each in ours if isinstance(ours, tuple) else (ours,):
        assert each.__array_namespace__() is xp


@pytest.mark.parametrize(("names", "count"), [(UNARY, 1), (BINARY, 2)], ids=["unary", "binary"])
def test_the_functions_of_one_or_two_arrays_exist(names, count):
    for name in names.split():
        inspect.signature(getattr(xp, name)).bind(*[None] * count)


def test_constants_and_questions_about_dtypes():
    a = xp.ones(2, dtype=xp.float32)
    assert (xp.e, xp.pi, xp.inf, xp.newaxis) == (math.e, math.pi, math.inf, None)
    assert (xp.finfo(a.dtype).bits, xp.iinfo(xp.int8).min) == (32, -128)
    assert (xp.finfo(a).bits, xp.iinfo(a.astype(xp.int8)).min) == (32, -128)
    assert xp.result_type(a, xp.int8, 1.0) == a.dtype == xp.float32
    assert xp.can_cast(a, xp.complex64)
    assert xp.isdtype(a.dtype, ("bool", "real floating"))
    assert xp.broadcast_shapes((2, 1), (3,)) == (2, 3)
    assert xp.unique_all(a)._fields == ("values", "indices", "inverse_indices", "counts")


def test_the_namespace_has_a_version():
    a = xp.ones(1)
    assert xp.__array_api_version__ == "2025.12"
    assert a.__array_namespace__(api_version="2022.12") is xp
    for version in ("2020.10", 2025):
        with pytest.raises(ValueError, match=r"2025\.12"):
            a.__array_namespace__(api_version=version)


def test_inspection():
    info = xp.__array_namespace_info__()
    rank = info.capabilities()["max dimensions"]
    assert xp.ones((1,) * rank).ndim == rank
    with pytest.raises(ValueError, match="at most"):
        xp.ones((1,) * (rank + 1))
    assert isinstance(info.devices(), tuple)
    assert info.default_device() == xp.ones(1).device in info.devices()
    defaults = info.default_dtypes(device=info.devices()[-1])
    assert [*defaults.values()] == [xp.asarray(x).dtype for x in (1.0, 1j, 1, xp.ones(1).argmax())]
    assert len(info.dtypes()) == 13
    assert [*info.dtypes(kind=("bool", "real floating"))] == ["bool", "float32", "float64"]
    with pytest.raises(ValueError, match="kind"):
        info.dtypes(kind="text")


def test_a_device_is_an_object_a_number_or_numpys_word():
    a = xp.ones(2)
    for device in (a.device, a.device.id, "cpu"):
        assert xp.zeros(2, device=device).device == a.device
        assert a.to_device(device) is xp.asarray(a, device=device, copy=False) is a
    with pytest.raises(ValueError, match="device"):
        xp.zeros(2, device="gpu")
    with pytest.raises(TypeError):
        a.to_device(a.device, stream=1)


# A function, then `operands > result` for each case. A `?` before a part leaves its sign open.
SPECIAL = """
    abs: nan > nan; -0 > 0; -inf > inf; inf+nanj > inf; nan-infj > inf
    acos: 2 > nan; -2 > nan; 1 > 0; nan > nan; inf+1j > 0-infj; nan+infj > nan-infj
    acosh: 0.5 > nan; 1 > 0; inf > inf; inf+1j > inf+0j; nan+infj > inf+nanj
    asin: 2 > nan; 0 > 0; -0 > -0
    asinh: -0 > -0; -inf > -inf; 0+0j > 0+0j; inf+1j > inf+0j; nan+0j > nan+0j
    atan: -0 > -0; inf > 1.5707963267948966
    atan2: 0 0 > 0; -0 0 > -0; 0 -0 > 3.141592653589793; -0 -1 > -3.141592653589793; -1 inf > -0
    atanh: -1 > -inf; 1 > inf; 2 > nan; -0 > -0; 1+0j > inf+0j; 0+nanj > 0+nanj
    add: inf -inf > nan; -0 -0 > -0; -0 0 > 0; 1 -1 > 0
    ceil: -0 > -0; inf > inf; nan > nan; -0.5 > -0
    floor: -0 > -0; -inf > -inf; nan > nan
    trunc: -0 > -0; inf > inf; nan > nan
    round: -0 > -0; 2.5 > 2; -0.5 > -0; inf > inf; nan > nan
    copysign: 1 -0 > -1; -1 0 > 1; inf -1 > -inf
    cos: -0 > 1; inf > nan
    cosh: -0 > 1; -inf > inf; 0+0j > 1+0j; inf+0j > inf+0j; 0+infj > nan+?0j; inf+nanj > inf+nanj
    divide: inf inf > nan; 0 -0 > nan; -0 1 > -0; 1 -0 > -inf; -1 inf > -0; inf -1 > -inf
    exp: -0 > 1; -inf > 0; inf > inf; inf+0j > inf+0j; nan+0j > nan+0j; -inf+infj > ?0+?0j
    expm1: -0 > -0; -inf > -1; inf > inf; 0+0j > 0+0j; -inf+1j > -1+0j; 1+infj > nan+nanj
    floor_divide: inf inf > nan; 0 0 > nan; -0 1 > -0; 0 -1 > -0; 1 -0 > -inf; 1 inf > 0
    hypot: inf nan > inf; nan -inf > inf; -0 -2 > 2; 1 nan > nan
    log: -1 > nan; -0 > -inf; 1 > 0; inf > inf; 0+0j > -inf+0j; nan+infj > inf+nanj
    log1p: -2 > nan; -1 > -inf; -0 > -0; inf > inf; -1+0j > -inf+0j; inf+nanj > inf+nanj
    log2: -1 > nan; 0 > -inf; 1 > 0
    log10: -1 > nan; 0 > -inf; 1 > 0
    logaddexp: nan inf > nan; inf -inf > inf; 1 inf > inf; inf inf > inf
    maximum: nan 1 > nan; 1 nan > nan
    minimum: nan 1 > nan; 1 nan > nan
    multiply: inf 0 > nan; -inf -inf > inf; -0 1 > -0
    nextafter: nan 1 > nan; -0 0 > 0; 0 -0 > -0
    pow: nan 0 > 1; 1 nan > 1; 2 nan > nan; -1 inf > 1; 0.5 -inf > inf; -2 -inf > 0; -2 0.5 > nan
    pow: -inf 3 > -inf; -inf 0.5 > inf; -inf -3 > -0; -0 3 > -0; -0 0.5 > 0; -0 -3 > -inf
    remainder: inf 1 > nan; 1 0 > nan; -0 1 > 0; 0 -1 > -0; 1 inf > 1; 1 -inf > -inf; -1 inf > inf
    sign: nan > nan; -0 > ?0; -inf > -1; 0+0j > 0+0j; nan+1j > nan+nanj
    signbit: -0 > 1; 0 > 0; -inf > 1; -nan > 1
    sin: -0 > -0; inf > nan
    sinh: -0 > -0; -inf > -inf; inf+0j > inf+0j; 0+infj > ?0+nanj; nan+0j > nan+0j
    sqrt: -1 > nan; -0 > -0; inf > inf; nan+infj > inf+infj; -inf+1j > 0+infj; inf+1j > inf+0j
    tan: -0 > -0; inf > nan
    tanh: -0 > -0; -inf > -1; inf+1j > 1+0j; 0+infj > 0+nanj; inf+nanj > 1+?0j; nan+0j > nan+0j
    clip: nan 0 1 > nan; 0 nan 1 > nan; 0 0 nan > nan
"""


@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize("row", SPECIAL.strip().splitlines(), ids=lambda row: row.split(":")[0])
def test_special_values(row, bits):
    name, cases = row.strip().split(": ")
    for case in cases.split("; "):
        given, wanted = case.split(" > ")
        number, dtype = (complex, f"complex{2 * bits}") if "j" in given else (float, f"float{bits}")
        operands = [xp.asarray([number(text)], dtype=dtype) for text in given.split()]
        actual = complex(getattr(xp, name)(*operands).item())
        expected = complex(wanted.replace("?", ""))
        is_open = wanted.startswith("?"), "+?" in wanted
        parts = zip(
            (actual.real, actual.imag), (expected.real, expected.imag), is_open, strict=True
        )
        for ours, theirs, either_sign in parts:
            assert ours == pytest.approx(theirs, abs=0, rel=1e-6, nan_ok=True), case
            if theirs == 0 and not either_sign:
                assert math.copysign(1, ours) == math.copysign(1, theirs), case


def test_special_values_of_reductions():
    a, nothing = xp.asarray([1.0, xp.nan]), xp.ones(0)
    for function in (xp.max, xp.min, xp.mean, xp.std, xp.var, xp.sum, xp.prod):
        assert math.isnan(function(a))
    assert (xp.sum(nothing), xp.prod(nothing), xp.all(nothing), xp.any(nothing)) == (0, 1, 1, 0)
    assert xp.unique_values(xp.asarray([xp.nan, xp.nan, 0.0, -0.0])).size == 3
