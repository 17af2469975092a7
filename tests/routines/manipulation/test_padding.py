import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.arrays import assert_expression, assert_like_numpy, expressions, pair, pairs, shapes

COPYING = ["constant", "edge", "wrap", "reflect", "symmetric"]


@expressions("""
    xp.pad(f, 1), xp.pad(f.T, (1, 2)), xp.pad(f, [[1], [2]]), xp.pad(d[0], 2), xp.pad([1, 2], 1)
    xp.pad(f, xp.array([[1, 0], [0, 2]]), "edge")
    xp.pad(f, {-1: 2}), xp.pad(f, {0: (1, 2), 1: 1}), xp.pad(f, {})  # 2.4
    xp.pad(f, {2: 1})  # 2.4
    xp.pad(f, 1, constant_values=-0.0), xp.pad(i, 2, constant_values=2.7)
    xp.pad(f, 1, constant_values=(1, 2)), xp.pad(f, 2, constant_values=((1, 2), (3, 4)))
    xp.pad(f, 1, constant_values=d[0]), xp.pad(f, 1, constant_values=(d[0], 2))
    xp.pad(f, 1, constant_values=f[:, :2])
    xp.pad(u, 1, constant_values=-1)
    xp.pad(i, 1, constant_values=np.nan)
    xp.pad(f, 1, constant_values=(1, 2, 3))
    xp.pad(f[:0], 2, constant_values=3), xp.pad(f[:0], ((0, 0), (1, 1)), "mean")
    xp.pad(f[:0], ((1, 0), (0, 0)), constant_values=3), xp.pad(d[:0], (0, 1))
    xp.pad(f[:0], 1, "wrap")
    xp.pad(f, 2, "empty")[2:-2, 2:-2]
    xp.pad(f, -1)
    xp.pad(f, 1.0)
    xp.pad(f, (1, 2, 3))
    xp.pad(f, 1, "mirror")
    xp.pad(f, 1, "edge", stat_length=2)
    xp.pad(f, 4, "linear_ramp", end_values=(1, -2)), xp.pad(i, (3, 0), "linear_ramp")
    xp.pad(f, 2, "linear_ramp", end_values=((1, 2), (3, 4)))
    xp.pad(d, 2, "linear_ramp", end_values=d[0])
    xp.pad(i, 2, "mean", stat_length=(2, 9)), xp.pad(f, 1, "maximum", stat_length=((1, 2), (2, 1)))
    xp.pad(i, 2, "median"), xp.pad(f, 1, "median", stat_length=2)
    xp.pad(f, 1, "minimum", stat_length=0)
    xp.pad(f, 1, "mean", stat_length=-1)
    xp.pad(f, (1, 2), lambda v, w, axis, o: v[: w[0]].fill(axis + o["x"] + w[1]), x=5)
""")
def test_calls_give_what_numpy_does(source):
    assert_expression(source)


def widths(data, a):
    return [data.draw(st.tuples(st.integers(0, 11), st.integers(0, 11))) for _ in a.host.shape]


@given(st.data(), pairs(shapes(1, 3)), st.sampled_from([*COPYING, "maximum", "minimum"]))
def test_any_layout_is_padded_in_any_exact_mode(data, a, mode):
    options = {"constant_values": 1} if mode == "constant" else {}
    assert_like_numpy(lambda xp, a, w: xp.pad(a, w, mode, **options), a, widths(data, a))


@given(st.data(), pairs(shapes(1, 2)), st.sampled_from(["reflect", "symmetric"]))
def test_odd_reflections_go_on_for_many_periods(data, a, mode):
    assert_like_numpy(lambda xp, a, w: xp.pad(a, w, mode, reflect_type="odd"), a, widths(data, a))


@pytest.mark.parametrize("mode", ["mean", "median", "linear_ramp"])
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "float32", "complex128"])
def test_computed_margins_are_close_to_numpys(mode, dtype):
    width = ((2, 4), (0, 1), (8, 2))
    assert_like_numpy(lambda xp, a: xp.pad(a, width, mode), pair((4, 3, 5), dtype), atol=1e-6)


@pytest.mark.kernels
@pytest.mark.parametrize("mode", COPYING)
@pytest.mark.parametrize(
    ("shape", "width", "dtype"),
    [
        ((5001,), (3, 7000), "float16"),
        ((70, 91), ((3, 80), (2, 1)), "float64"),
        ((50, 61, 3), ((1, 2), (3, 4), (0, 0)), "uint8"),
        ((3, 90, 16), ((0, 0), (5, 5), (0, 0)), "float32"),
    ],
)
def test_margins_cross_blocks(mode, shape, width, dtype):
    options = {"constant_values": 7} if mode == "constant" else {}
    assert_like_numpy(lambda xp, a: xp.pad(a, width, mode, **options), pair(shape, dtype))
