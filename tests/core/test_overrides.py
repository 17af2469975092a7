"""`__array_ufunc__` and `__array_function__`, in both directions."""

import inspect
import operator

import numpy
import pytest

import gpuarray
from support.arrays import NUMPY, assert_expression, assert_same, expressions, pair


@expressions("""
    np.sin(a), np.add(a, h), np.divmod(a, 2), np.add(a, 1, dtype='f8'), np.add(h, 1, out=a)
    h + a, h > a, h == a, np.float32(2) * a, np.float64(1) < a, h.clip(a, 3), 2 ** a
    np.add.reduce(a), np.add.reduce(a, 1, keepdims=True), np.add.reduce(h, out=a[0])
    np.add.reduce(array=a), np.add.reduceat(a, indices=[0, 1])  # 2.5
    np.maximum.accumulate(a, 1), np.add.reduceat(a, [0, 1]), np.multiply.outer(h, a)
    np.add.at(a, [0, 0], 1) or a, np.negative(h, where=a > 0, out=a)
    np.concatenate([a, h]), np.sum(a, axis=0), np.where(a > 0, a, h), np.zeros_like(a), np.amax(a)
    np.lib.stride_tricks.sliding_window_view(a, 2, 1), np.emath.sqrt(a)
    np.zeros(3, like=a), np.ones(3, like=a), np.arange(3, like=a), np.asarray([1], like=a)
""")
def test_numpys_functions_run_on_the_device(source):
    host, device = pair((2, 3))
    ours = eval(source, {"np": numpy, "a": device, "h": host.copy()})
    assert_same(ours, eval(source, {"np": numpy, "a": host, "h": host.copy()}), rtol=1e-6)


@pytest.mark.parametrize(
    "use",
    [
        lambda a: numpy.busday_count(a, a),
        lambda a: numpy.isnat(a),
        lambda a: numpy.frompyfunc(abs, 1, 1)(a),
        lambda a: numpy.polynomial.polynomial.polyval2d(a, a, a),
        lambda a: numpy.sin(a, out=numpy.zeros(3)),
        lambda a: numpy.add.reduce(a, out=numpy.zeros(())),
        lambda a: numpy.add.at(numpy.zeros(3), [0, 1, 2], a),
        lambda a: numpy.copyto(numpy.zeros(3), a),
    ],
)
def test_what_would_need_a_download_is_a_type_error(use):
    with pytest.raises(TypeError):
        use(gpuarray.ones(3))


class Duck:
    def __array_ufunc__(self, function, method, *inputs, **options):
        def named(value):
            if isinstance(value, tuple):
                return tuple(map(named, value))
            return value if isinstance(value, (int, str, list)) else type(value).__name__

        described = {name: named(value) for name, value in options.items()}
        return type(self).__name__, function.__name__, method, named(inputs), described

    def __array_function__(self, function, types, args, kwargs):
        return function.__name__, args[0]


class Duckling(Duck):
    pass


class Shy:
    def __array_ufunc__(self, *args, **options):
        return NotImplemented


class Aloof:
    __array_ufunc__ = None

    def __radd__(self, other):
        return "reflected"


class Senior:
    __array_priority__ = 10

    def __array__(self, dtype=None, copy=None):
        return numpy.ones(3)

    def __radd__(self, other):
        return "reflected"


@expressions("""
    a + duck, duck * a, a < duck, divmod(a, duck), operator.iadd(a, duck), a ** duck
    xp.add(a, duck), xp.add(duck, duckling), xp.add(duckling, duck), xp.add(shy, duck)
    xp.add(a, 1, duck), xp.add(a, 1, where=duck), xp.modf(a, None, duck), xp.sin(duck, out=None)
    xp.add(duck, 1, casting='no', order='F', dtype='f4', subok=False)
    xp.add.reduce(duck), xp.add.reduce(duck, 1, 'f4', None, 1), xp.add.reduce(a, out=duck)
    xp.add.reduce(a, where=duck), xp.add.accumulate(duck, 0, 'i4', a), xp.add.outer(a, duck)
    xp.add.reduceat(duck, [0], axis=1), xp.add.at(duck, [0], 1), xp.negative.at(a, duck)
    xp.add(duck, 1, subok='any', where=True, order='K'), xp.add(duck, 1, sig='ii->i')
    xp.add.reduce(duck, 0, None, None, 1, numpy._NoValue), xp.add.outer(duck, 1, sig='ii->i')
    xp.add(duck, 1, unknown=1)
    xp.modf(duck, out=None)
    a.__array_ufunc__(1, 2)
    xp.add.reduce(duck, 0, axis=0)
    xp.add.reduce(duck, out=(a, a))
    a.sum(out=duck)[:4], a.max(out=duck)[:4]
    a + shy
    xp.add(shy, a)
    a + aloof, a + senior, operator.iadd(a, senior)
    xp.add(a, aloof)
    operator.iadd(a, aloof)
    xp.zeros(3, like=duck), xp.asarray([1], like=duck), xp.full(2, 1, like=duck)
    xp.zeros(3, like=[1])
    numpy.concatenate([a, duck])[0]
""")
def test_other_types_get_their_turn_in_numpys_order(source):
    def run(xp):
        names = {kind.__name__.lower(): kind() for kind in (Duck, Duckling, Shy, Aloof, Senior)}
        try:
            return eval(source, {"xp": xp, "a": xp.ones(3), **names, **globals()})
        except (TypeError, ValueError) as error:
            return type(error)

    assert run(gpuarray) == run(numpy)


@pytest.mark.parametrize("caller", [numpy, gpuarray])
def test_a_subclass_can_override_and_hand_back_to_the_base(caller):
    calls = []

    class Logged(gpuarray.ndarray):
        def __array_ufunc__(self, function, method, *inputs, **options):
            calls.append(f"{function.__name__}.{method}")
            assert super().__array_ufunc__(function, method, *inputs, **options) is NotImplemented
            inputs = [x.view(gpuarray.ndarray) if isinstance(x, Logged) else x for x in inputs]
            return super().__array_ufunc__(function, method, *inputs, **options)

    host, device = pair((2, 3))
    a = device.view(Logged)
    assert_same((caller.abs(a), -a, a.sum(1), a.all()), (abs(host), -host, host.sum(1), host.all()))
    assert calls == ["absolute.__call__", "negative.__call__", "add.reduce", "logical_and.reduce"]
    for use in (
        operator.methodcaller("cumsum"),
        operator.methodcaller("mean", 0),
        operator.methodcaller("std", ddof=1),
        operator.methodcaller("var", 1, where=[True, False, True]),
    ):
        calls.clear()
        assert_same(use(a), use(host), rtol=1e-6)
        assert calls


def test_a_container_whose_override_needs_the_host_is_uploaded():
    class Column:
        def __array__(self, dtype=None, copy=None):
            return numpy.arange(3.0)

        def __array_ufunc__(self, function, method, *inputs):
            return function(*map(numpy.asarray, inputs))

    assert_same(gpuarray.ones(3) + Column(), numpy.arange(3.0) + 1)


@expressions("""
    xp.add.resolve_dtypes((f.dtype, float, None))
    xp.add.resolve_dtypes((None, u.dtype, None), reduction=True)
    xp.divide.resolve_dtypes((i.dtype, i.dtype, None), signature=(None, None, f.dtype))
    xp.add.resolve_dtypes((d.dtype, d.dtype, i.dtype))
    xp.add.resolve_dtypes((d.dtype, d.dtype, i.dtype), casting='unsafe')
    xp.add.resolve_dtypes((d.dtype, None))
    xp.add.resolve_dtypes((d.dtype, float, None), casting='equiv')  # 2.5
    xp.add.__qualname__  # 2.2
""")
def test_ufunc_attributes(source):
    assert_expression(source)


def test_a_ufunc_has_a_signature_and_resolves_only_dtypes_that_it_runs():
    assert list(inspect.signature(gpuarray.add).parameters)[:4] == ["x1", "x2", "out", "where"]
    with pytest.raises(TypeError):
        gpuarray.add.resolve_dtypes((numpy.dtype("m8[s]"), numpy.dtype("m8[s]"), None))


def test_equiv_refuses_a_python_integer_for_a_narrower_loop():
    # Not compared with NumPy, whose 2.5.2 crashes on it. The message is NumPy's, and that of 2.6
    # names the rule "no".
    with pytest.raises(TypeError, match="equiv" if NUMPY < (2, 6) else "casting rule"):
        gpuarray.add.resolve_dtypes((numpy.dtype("u1"), int, None), casting="equiv")
