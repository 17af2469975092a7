"""The Bessel, integral, elliptic, polynomial and elementary functions, on grids with edges."""

import itertools
import warnings

import numpy as np
import pytest

import gpuarray as xp
from gpuarray.scipy import special

theirs = pytest.importorskip("scipy.special")

INF, NAN = np.inf, np.nan
FINITE = [-37.25, -8.5, -2, -1, -0.3, -0.0, 0.0, 1e-9, 0.2, 0.5, 0.9, 1, 1.25, 2, 3.5, 7.75, 47.5]
REALS = [-INF, *FINITE, INF, NAN]
BELOW_INFINITY = [*FINITE, NAN]
SIZES = [-1, 0, 1e-6, 0.5, 2, 300, NAN]
ORDERS = [-3, -1, 0, 1, 2, 5, 19, 20, 30]
DEGREES = [0, 1, 2, 3, 10, 31]
ANGLES = [-720, -270, -135, -90, 0, 0.125, 30, 45, 90, 180, 200.5, 1e12 + 1, NAN]
PLANE = [complex(x, y) for x in (-6, -0.75, 0.25, 1.5, 5) for y in (-4, -0.5, 1e-3, 2)]

# Arguments at which SciPy has NaN or a wrong sign, and we have the limit, are in test_limits.py.
GRIDS = {
    name: grid
    for names, grid in {
        "j0 j1 y0 y1 i0e i1e k0 k1 k0e k1e exp1 expi sici shichi fresnel": [REALS],
        "ellipk ellipkm1 ellipe entr expit log_expit logit softplus": [REALS],
        "cbrt exp2 exp10 expm1 exprel log1p cosm1 round sinc": [REALS],
        "i0 i1 spence": [BELOW_INFINITY],
        "sindg cosdg tandg cotdg": [ANGLES],
        "radian": [[-10, 0, 359], [0, 30.5], [0, 59]],
        "yn kn expn spherical_jn spherical_yn": [ORDERS, REALS],
        "agm xlogy xlog1py rel_entr kl_div huber": [REALS, REALS],
        "boxcox boxcox1p inv_boxcox inv_boxcox1p": [REALS, [-2, -0.5, 0, 1e-9, 1, 2.5, NAN]],
        "pseudo_huber": [BELOW_INFINITY, REALS],
        "powm1": [[-2, -1, 0, 0.2, 1, 1.25, NAN], [*FINITE, INF, NAN]],
        "elliprc": [BELOW_INFINITY, BELOW_INFINITY],
        "ellipkinc ellipeinc": [REALS, [-300, -1, 0, 0.5, 0.999, 1.5, NAN]],
        "ellipj": [BELOW_INFINITY, [-1, 0, 1e-3, 0.5, 0.999, 2, NAN]],
        "elliprf elliprd elliprg": [SIZES] * 3,
        "elliprj": [SIZES, SIZES[2:], SIZES[2:], [-2.5, 0, 1e-3, 2, NAN]],
        "eval_legendre eval_chebyt eval_chebyu eval_chebyc eval_chebys": [ORDERS, FINITE],
        "eval_sh_legendre eval_sh_chebyt eval_sh_chebyu": [ORDERS, FINITE],
        "eval_hermite eval_hermitenorm eval_laguerre": [DEGREES, BELOW_INFINITY],
        "eval_genlaguerre": [DEGREES, [-2, -1, -0.5, 0, 3.5, NAN], BELOW_INFINITY],
        "eval_gegenbauer": [DEGREES, [-0.25, 0.5, 1, 3.5, NAN], BELOW_INFINITY],
        "eval_jacobi": [DEGREES, [-0.5, 0, 2.5], [-0.75, 0, 4], FINITE],
        "eval_sh_jacobi": [DEGREES, [2.5, 6], [0.5, 2], FINITE],
        "lpmv": [[-3, -1, 0, 0.5, 1, 2, 7], [-4, 0, 1, 2, 7, 20], [-1, -0.3, 0, 0.9, 1]],
        "lambertw": [REALS, [-2, -1, 0, 1]],
        "sph_harm_y": [DEGREES, [-3, -1, 0, 2], [-0.3, 0, 1, 4], [0, 2.5]],
    }.items()
    for name in names.split()
}
COMPLEX_GRIDS = {
    name: grid
    for names, grid in {
        "exp1 expi sici shichi fresnel spence expm1 log1p sinc": [PLANE],
        "xlogy xlog1py elliprc": [[0, *PLANE], PLANE],
        "elliprf elliprd elliprg": [PLANE[::3]] * 3,
        "eval_legendre eval_chebyt eval_chebyu eval_chebyc eval_chebys": [DEGREES[:4], PLANE],
        "eval_sh_legendre eval_sh_chebyt eval_sh_chebyu eval_laguerre": [DEGREES[:4], PLANE],
        "eval_genlaguerre eval_gegenbauer": [DEGREES[:4], [0.5, 3], PLANE],
        "eval_jacobi eval_sh_jacobi": [DEGREES[:4], [2.5], [0.5, 2], PLANE],
        "lambertw": [PLANE, [-2, -1, 0, 1]],
    }.items()
    for name in names.split()
}


def results_of(result):
    return result if isinstance(result, tuple) else (result,)


def assert_like_scipy(name, grid, precision):
    """SciPy computes from the same values in double precision, and tells the dtype separately."""
    if not hasattr(theirs, name):
        pytest.skip(f"this SciPy has no {name}")
    wide = [np.array(column) for column in zip(*itertools.product(*grid), strict=True)]
    dtypes = {"i": int, "f": precision, "c": np.result_type(precision, np.complex64)}
    given = [column.astype(dtypes[column.dtype.kind]) for column in wide]
    found = results_of(getattr(special, name)(*map(xp.asarray, given)))
    with warnings.catch_warnings(action="ignore"):
        typed = results_of(getattr(theirs, name)(*given))
        rounded = [g.astype(w.dtype) for g, w in zip(given, wide, strict=True)]
        exact = results_of(getattr(theirs, name)(*rounded))
        expected = [e.astype(t.dtype) for e, t in zip(exact, typed, strict=True)]
    rtol, atol = (2e-11, 1e-14) if precision is np.float64 else (3e-6, 2e-7)
    for ours, other in zip(found, expected, strict=True):
        assert ours.dtype == other.dtype
        close = np.isclose(ours.get(), other, rtol, atol, equal_nan=True)
        rows = list(zip(*(a[~close].tolist() for a in (*given, ours.get(), other)), strict=True))
        assert not rows, f"(arguments, ours, SciPy's): {rows[:12]}"


@pytest.mark.parametrize("name", GRIDS)
def test_float64_gives_scipys_values(name):
    assert_like_scipy(name, GRIDS[name], np.float64)


@pytest.mark.thorough
@pytest.mark.parametrize("name", GRIDS)
def test_float32_gives_scipys_values(name):
    assert_like_scipy(name, GRIDS[name], np.float32)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name in ("sici", "elliprg") else pytest.mark.thorough)
        for name in COMPLEX_GRIDS
    ],
)
def test_complex128_gives_scipys_values(name):
    assert_like_scipy(name, COMPLEX_GRIDS[name], np.float64)


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["exp1", "sici", "xlogy", "log1p", "elliprf", "eval_jacobi"])
def test_complex64_gives_scipys_values(name):
    assert_like_scipy(name, COMPLEX_GRIDS[name], np.float32)


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["spherical_jn", "spherical_yn"])
def test_spherical_derivatives_are_scipys(name):
    n, x = np.array(DEGREES)[:, None], np.array([v for v in REALS if not abs(v) < 0.1])
    found = getattr(special, name)(n, x, derivative=True).get()
    np.testing.assert_allclose(found, getattr(theirs, name)(n, x, derivative=True), rtol=1e-11)


@pytest.mark.thorough
def test_the_gradient_and_hessian_of_a_harmonic_are_scipys():
    if not hasattr(theirs, "sph_harm_y"):
        pytest.skip("this SciPy has no sph_harm_y")
    arguments = np.ix_(DEGREES, [-3, -1, 0, 1, 2], [0, 0.3, 2, 4], [0.7])
    pairs = zip(*(m.sph_harm_y(*arguments, diff_n=2) for m in (special, theirs)), strict=True)
    for found, expected in pairs:
        np.testing.assert_allclose(found.get(), expected, rtol=1e-11, atol=1e-12, strict=True)
