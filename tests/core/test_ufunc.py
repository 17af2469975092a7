import copy
import itertools
import operator
import pickle

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray
from support.arrays import (
    DTYPES,
    NUMPY,
    Pair,
    assert_expression,
    assert_like_numpy,
    assert_same,
    expressions,
    pair,
    pairs,
    sample,
    shapes,
)

UFUNCS = sorted(
    {f.__name__ for f in vars(gpuarray).values() if type(f) is gpuarray.ufunc and not f.signature}
)
BINARY = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "lshift",
    "rshift",
    "and_",
    "or_",
    "xor",
    "lt",
    "le",
    "eq",
    "ne",
    "gt",
    "ge",
]
SCALARS = (True, 2, 1.5, 1 + 2j, numpy.int8(2), numpy.float64(1.5), numpy.array(2, "u2"), [3])


def positive(dtype):
    host = numpy.array([1, 2, 3]).astype(dtype)
    return Pair(host, gpuarray.array(host))


@st.composite
def broadcastable(draw, shape, dtype):
    kept = shape[draw(st.sampled_from([0, 0, 0, 1, 2])) :]
    return draw(pairs(tuple(draw(st.sampled_from([n, n, n, 1])) for n in kept), dtype))


def test_every_numeric_ufunc_of_numpy_exists():
    theirs = {name for name, f in vars(numpy).items() if isinstance(f, numpy.ufunc)}
    for name in theirs - {"isnat"}:
        for attribute in ("__name__", "nin", "nout", "nargs", "identity", "signature"):
            ours, expected = (getattr(getattr(xp, name), attribute) for xp in (gpuarray, numpy))
            assert ours == expected, (name, attribute)


@pytest.mark.parametrize("name", UFUNCS)
def test_every_dtype_takes_numpys_loop(name):
    others = ("bool", "int8", "uint64", "float32") if getattr(numpy, name).nin == 2 else (None,)
    for dtype, other in itertools.product(DTYPES, others):
        if (name, dtype) == ("positive", "bool") and NUMPY >= (2, 6):
            continue  # see test_kept_rules.py
        operands = [positive(each) for each in (dtype, other) if each]
        assert_like_numpy(lambda xp, *a: getattr(xp, name)(*a), *operands, rtol=2e-3, atol=1e-6)


@pytest.mark.parametrize("name", [*BINARY, "divmod"])
def test_operators_promote_scalars_as_numpy_does(name):
    function = divmod if name == "divmod" else getattr(operator, name)
    for dtype, scalar in itertools.product(DTYPES, SCALARS):
        if name == "pow" and NUMPY < (2, 3) and numpy.ndim(scalar) == 0:
            continue  # NumPy's shortcuts for `**` ignored the exponent's dtype
        for operands in itertools.permutations((positive(dtype), scalar)):
            assert_like_numpy(lambda xp, *a: function(*a), *operands, rtol=2e-3, atol=1e-6)


@pytest.mark.parametrize("name", BINARY[:12])
def test_operators_in_place_keep_the_array_and_its_dtype(name):
    def update(xp, a, other):
        assert getattr(operator, "i" + name.rstrip("_"))(a, other) is a
        return a

    for dtype, other in itertools.product(DTYPES, (3, 1.5, positive("int8"), positive("float64"))):
        assert_like_numpy(update, positive(dtype), other, rtol=2e-3, atol=1e-6)


@settings(max_examples=400)
@given(st.data(), shapes(), st.sampled_from("KKKKCFA"))
def test_results_have_numpys_memory_order(data, shape, order):
    x, y = (data.draw(broadcastable(shape, dtype)) for dtype in ("float32", "int16"))
    assert_like_numpy(lambda xp, x, y: xp.add(x, y, order=order), x, y)
    assert_like_numpy(lambda xp, x: xp.negative(x, order=order), x)
    assert_like_numpy(lambda xp, x, y: xp.where(x > 0, x, y), x, y)
    assert_like_numpy(lambda xp, x, y: xp.clip(x, y, 2), x, y)


@settings(max_examples=200)
@given(st.data(), shapes(), st.sampled_from(["float32", "float64", "int8"]))
def test_out_and_where_write_only_what_is_selected(data, shape, dtype):
    x, y, mask = (data.draw(broadcastable(shape, each)) for each in ("float32", "int16", "bool"))
    out = data.draw(pairs(shape, dtype, broadcast=False))
    result = assert_like_numpy(
        lambda xp, x, y, mask, out: xp.multiply(x, y, out=out, where=mask), x, y, mask, out
    )
    assert result is None or result is out.device
    assert_same(out.device.base, out.host.base)


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex128"])
@settings(max_examples=25)
@given(data=st.data(), shape=st.sampled_from([(1031,), (48, 80), (33, 3, 67), (2, 3) * 4]))
def test_kernels_cover_every_layout(dtype, data, shape):
    shape = shape if len(shape) < 4 or dtype == "float32" else shape[:3]
    x, y = (data.draw(broadcastable(shape, dtype)) for _ in range(2))
    assert_like_numpy(lambda xp, x, y: x - y, x, y)
    out = data.draw(pairs(shape, dtype, broadcast=False))
    assert_like_numpy(lambda xp, x, y, out: xp.subtract(x, y, out), x, y, out)
    assert_same(out.device.base, out.host.base)


@pytest.mark.kernels
@pytest.mark.parametrize("dtypes", [("f4", "f4"), ("i1", "f8"), ("f2", "u1")])
@pytest.mark.parametrize(
    "source",
    [
        "x - y.T",
        "x[1:, 3:] - y.T[:-1, :-3]",
        "x - y[:, 0]",
        "x - y[0, :, None]",
        "x[::-1, ::2] - y.T[:, ::-2]",
        "xp.subtract(x, y.T, out=xp.zeros(x.shape), where=x > 0)",
        "xp.where(x > 0, x, y.T)",
        "xp.divmod(x, abs(y.T) + 1)",
    ],
)
def test_kernels_mix_dtypes_and_layouts(source, dtypes):
    x, y = pair((70, 112), dtypes[0]), pair((112, 70), dtypes[1], seed=1)
    assert_like_numpy(lambda xp, x, y: eval(source), x, y)


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["int16", "float32", "float64", "complex128"])
def test_misaligned_views_are_read_and_written(dtype):
    def compute(xp):
        raw = xp.zeros(1 + 16 * 67, "uint8")
        a = raw[1:].view(dtype)
        a[...] = sample(a.shape, dtype)
        a[::2] += a[1::2] if a.size % 2 == 0 else 1
        return raw, a * 2

    assert_like_numpy(compute)


@pytest.mark.kernels
def test_32_axes_that_cannot_be_merged():
    shape = (2, 1) * 12 + (1,) * 7 + (3,)
    axes = [int(axis) for axis in numpy.random.default_rng(0).permutation(32)]
    x, y = pair(shape), pair([shape[axis] for axis in axes], seed=1)
    assert_like_numpy(lambda xp, x, y: x.transpose(axes) - y, x, y)


@expressions("""
    -i, +f, abs(z * 0 - 2), ~u, ~b, -u
    -b
    +b  # before 2.6
    ~d
    b - b
    d + None
    None + d
    d + 'a'
    d + {}
    d < None
    d += None; d
    d == None, d != None, i == 'a', b != 'a'
    d + d[:4]
    d == d[:4]
    d += f; d
    f[0] += f; f
    pow(i, 2, 3)
    np.arange(6) + d, np.float32(2) * i, np.arange(6) < d, d + range(6), (1,) - d, d + [[1], [2]]
    d + np.arange(6, dtype='>f4'), i + np.array(2, '>i8'), d + [d, d], f * [f[0, 0], 1, 2]
    import array, collections; d + array.array('f', range(6)), d * collections.deque(range(6))
    xp.add(i, i, dtype=xp.dtypes.Float32DType), xp.ones(2, xp.dtypes.Int8DType)
    u + 255, u - 1, u * True, u / 300, u + 1.0, f + 2**100, f + 1e300, z + 2**70, b + 2**62
    u + 256
    u + -1
    u += 256; u
    u // -1
    i & 2**40
    b + 2**63
    d + 10**400
    u < 256, u == -1, u > -1, i != 2**40, 2**100 >= i, i <= -10**400, f < 2**100, b == 2, b < -1
    xp.array([2**64 - 1, 0], 'u8') > -1, xp.array([2**63 - 1]) < 2**63, xp.array([2**63], 'u8') > i
    xp.array([2**63 - 1]) == xp.array([2**63], 'u8'), xp.array([2**53 + 1]) == 2**53
    b == 2**100
    xp.less(u, 300, out=b), xp.equal(300, u, dtype=bool)
    xp.less(2**70, 2**71), xp.equal(2**70, 2**70), xp.greater(1, -2**70), xp.less(1, 2)
    xp.add(1, 2), xp.add(1, 2.5), xp.sqrt(4), xp.add(True, True), xp.multiply(2, 1j)
    xp.divide(1, 2)
    xp.add(np.float32(1), 2.5), xp.add([1, 2], 3), xp.negative(np.int8(3)), xp.absolute(-3)
    xp.add(2**63, 1)
    xp.negative(2**63), xp.sqrt(2**63), xp.isnan(2**63)
    xp.logical_and(u, 256), xp.logical_or(b, 0.5), xp.logical_xor(z, -1), xp.logical_not(0)
    xp.ldexp(f, 3), xp.ldexp(2, i), xp.ldexp(2.0, 3), xp.copysign(i, -1), xp.float_power(u, 2)
    xp.ldexp(f, 2.0)
    i // 0, i % 0, d / 0, divmod(i, 0), divmod(7, i), i << 40, i >> 40
    d**2, abs(d) ** 0.5, d**-1, d**0, d**1, i**2, i**0, z**2, 2**u, u**2.0
    xp.array([-np.inf, -0.0]) ** 0.5, b[0] ** 2
    b**2  # 2.3
    i**-1
    i **= -1; i
    i **= 0.5; i
    xp.power(i, np.int8(-1))
    xp.power(i, np.int64(255), dtype='i1', casting='unsafe')
    xp.power(i, -0.5, dtype='i4', casting='unsafe')
    i[:0] ** -1, xp.power(i, -1, out=i, where=False)
    xp.add(u, u, dtype='i2'), xp.add(i, 1, dtype=float), xp.sqrt(u * u, dtype='f8') * 0
    xp.divide(i, 2, dtype='f4')
    xp.add(u, 300, dtype='i2'), xp.add(1, 2, dtype='f4'), xp.less(d, 1, dtype=bool)
    xp.add(d, d, dtype='i4')
    xp.add(i, 1.5, dtype='i4')  # 2.1
    xp.add(d, 1.5, dtype='i4', casting='unsafe'), xp.add(d, d, out=i, casting='unsafe')
    xp.add(u, np.int64(300), dtype='u1', casting='unsafe')
    xp.add(i, 1j, dtype='f8', casting='unsafe')  # 2.1
    xp.add(i, 1j, dtype='c8', casting='unsafe')
    xp.add(z, z, out=d, casting='unsafe')
    xp.add(z, z, dtype='f4', casting='unsafe')
    xp.add(d, d, out=i)
    xp.add(d, i, casting='no')
    xp.add(d, 1, casting='no'), xp.add(f, 1.5, casting='safe'), xp.add(u, 1, casting='safe')  # 2.1
    xp.add(f, 1.5, casting='equiv')  # 2.1
    xp.add(d, d, casting='nonsense')
    xp.add(d, d, casting=None)
    xp.add(d, d, order='X')
    xp.add(d, d, dtype='nonsense')
    xp.add(i, i, signature='dd->d'), xp.add(u, u, signature=(None, None, 'f4'))
    xp.add(i, i, signature='dd->d', dtype=float)
    xp.add(i, i, signature='d')
    xp.add(d)
    xp.add(d, d, d, d)
    xp.add(d, d, d, out=d)
    xp.add(d, d, nonsense=1)
    xp.add(d, d, out=[0] * 6)
    xp.add(d, d, out=(d, d))
    xp.add(d, d, out=d[:3])
    xp.add(d, d, out=d[:1])
    xp.add(d, d, None), xp.add(d, 1, out=(None,)), xp.add(1, 2, out=(d,)), xp.add(d[:3], 1, f)
    xp.add(d, 1, out=d, where=b), xp.add(i, 1, out=i, where=[1, 0] * 3)
    xp.add(u, 1, u, where=False)
    xp.add(d, 1, out=d, where=np.True_), xp.logical_not(b, out=b, where=b[::-1])
    xp.add(d, 1, out=d, where=i)
    xp.add(d, 1, out=d, where=b[:4])
    xp.add(d, 1, out=d, where=xp.ones((2, 6), bool))
    xp.divmod(d, 2, out=(d, None)), xp.modf(f, None, f), xp.frexp(d, d, i)
    xp.divmod(i, u, out=(u, i), casting='unsafe')
    xp.divmod(d, 2, out=d)
    xp.divmod(d, 2, out=(d, i))
    d[1:] += d[:-1]; i -= i[::-1]; f -= f[0]; u += u[2, ...]; z *= z.real; d, i, f, u, z
    x = f[:, :2]; x += x.T; f
    xp.add(d[:-2], d[2:], out=d[1:-1]), xp.add(z.real, 1, out=z.imag)
    xp.add(i, 1, out=i.view('f4'), casting='unsafe')
    xp.less(u, 9, out=u.view(bool)), xp.add(d.view('i4')[:6], 1, out=d)
    d[:0] + 1, f[:0] + f[0], xp.add(d[:0], 1, out=d[:0]), f[:, :0].T * f[:1, :1]
    xp.ufunc('add')
    repr(xp.add), xp.true_divide is xp.divide, 'ff->f' in xp.add.types
    xp.add.ntypes == len(xp.add.types)
    xp.add.types[:14], xp.invert.types[:11], xp.modf.types[:3]
    xp.add(d, 0.5, sig='ii->i', casting='unsafe'), xp.add.outer(d, u, sig='ff->f')
    xp.add(d, d, sig='dd->d', signature='dd->d')
    xp.add(d, d, axis=0)
    xp.add(d, d, subok=1)
    xp.add(d, d, ...)
    xp.add(d, d, out=(...,))
    xp.add.reduce(d, 0, None, ...)
    xp.add.reduce(d, out=(...,))
    xp.add(d, 1, where=b)[b]
    xp.add(d, 1, None, where=b)[b]
    xp.add.outer(d, d, where=b)[:, b]
    xp.add(d, 1, where=b, out=None)[b], np.add(d, 1, where=b, out=None)[b], d.clip(1, 2, where=b)[b]
    xp.maximum(d, 1, d)
    xp.fmax(d, 1, d), xp.minimum(d, 1, out=d)
""")
def test_matches_numpy(source):
    assert_expression(source)


def test_each_listed_loop_gives_the_dtype_that_it_names():
    for function in (gpuarray.add, gpuarray.ldexp, gpuarray.less, gpuarray.absolute):
        for loop in function.types:
            inputs, output = loop.split("->")
            assert function(*(gpuarray.ones(1, code) for code in inputs)).dtype == output


@pytest.mark.parametrize("other", [gpuarray.ones(2), [1, 2]])
def test_concatenation_does_not_add(other):
    with pytest.raises(TypeError, match="concatenate"):
        operator.concat(gpuarray.ones(2), other)


def test_a_scalar_can_be_updated_from_itself():
    total = gpuarray.arange(5).sum()
    assert gpuarray.divmod(total, 3, out=(total, None))[1].item() == 1
    assert total.item() == 3


def test_a_negative_power_on_the_device_raises_at_the_next_download():
    result = gpuarray.array([2, 2]) ** gpuarray.array([1, -1])
    with pytest.raises(ValueError, match="negative"):
        result.get()
    assert (gpuarray.array([2]) ** 3).tolist() == [8]


def test_a_huge_integer_can_be_compared_under_a_mask():
    out = gpuarray.zeros(2, bool)  # NumPy 2.4 crashes on this call
    gpuarray.less(gpuarray.ones(2, "uint8"), 300, out=out, where=[True, False])
    assert out.tolist() == [True, False]


def test_out_cannot_be_a_numpy_array():
    host = numpy.zeros(3)
    with pytest.raises(TypeError, match=r"\.get"):
        gpuarray.add(gpuarray.ones(3), 1, out=host)
    with pytest.raises(TypeError):
        host += gpuarray.ones(3)
    assert not host.any()


def test_other_classes_get_their_turn_at_an_operator():
    class Other:
        def __radd__(self, other):
            return "reflected"

    class OptsOut(Other):
        __array_ufunc__ = None

        def __array__(self):
            raise AssertionError

    assert gpuarray.ones(2) + Other() == gpuarray.ones(2) + OptsOut() == "reflected"


def test_a_ufunc_is_copied_and_pickled_by_name():
    assert (
        copy.deepcopy(gpuarray.tanh) is pickle.loads(pickle.dumps(gpuarray.tanh)) is gpuarray.tanh
    )


@pytest.mark.parametrize(
    "source",
    [
        "h, h[1], h[::-1].copy(), h + h, h * 2, -h, h > 0, h + f.ravel(), h.view('u2'), abs(h)",
        "h * 1.5",
        "h + h.dtype.type(2), h + u, h + i, h**2",
        "h.astype('f8'), i.astype(h.dtype), xp.where(b, h, h), xp.maximum(h, h[::-1])",
        "xp.where(b, h, 0), xp.clip(h, -1, 1)",
        "h += 1; h[0] = 0.1; h[1:3] = [1, 2]; h *= d; h",
        "xp.zeros(2, h.dtype), xp.full(2, 0.1, h.dtype), xp.ones_like(h), xp.eye(2, dtype=h.dtype)",
        "xp.arange(5, dtype=h.dtype), xp.linspace(0, 1, 5, dtype=h.dtype), xp.array([h, h])",
        "float(h[0]), h.tolist(), repr(h), h.item(1), bool(h[0])",
    ],
)
def test_bfloat16_follows_ml_dtypes(source):
    pytest.importorskip("ml_dtypes")
    assert_expression(f"import ml_dtypes; h = d.astype(ml_dtypes.bfloat16); {source}")
