"""xarray over our arrays, against the same calls over NumPy's."""

import contextlib

import numpy
import pytest

import gpuarray
from support.arrays import assert_same, expressions
from support.consumers import assert_stays, departures
from support.statements import evaluate

xr = pytest.importorskip("xarray")


def inputs(xp):
    rng = numpy.random.default_rng(0)
    values = rng.normal(size=(24, 5, 6))
    values[3, 2, 1] = values[7, :, 2] = numpy.nan
    x = numpy.arange(6) * 10
    days = numpy.arange("2020-01-25", "2020-02-18", dtype="datetime64[D]").astype("datetime64[ns]")
    labels = {"t": days, "x": x, "kind": ("x", list("abcabc"))}
    a = xr.DataArray(xp.asarray(values), labels, ("t", "y", "x"), "a")
    w = xr.DataArray(xp.asarray(rng.random(6)), {"x": x}, "x")
    n = xr.DataArray(xp.asarray(rng.integers(0, 5, (5, 6))), dims=("y", "x"), name="n")
    ds = xr.Dataset({"a": a, "n": n})
    return {"xr": xr, "np": numpy, "a": a, "full": a.fillna(0), "w": w, "n": n, "ds": ds}


def contents(result):
    if isinstance(result, (tuple, list)):
        return [contents(each) for each in result]
    if isinstance(result, xr.Dataset):
        return {name: contents(each) for name, each in result.items()}
    return (result.dims, result.data) if isinstance(result, xr.DataArray) else result


@expressions("""
    a + w, 2**a, n % 2, np.sin(a), xp.maximum(a, w), xp.ones(6) * a, a * np.arange(6), a.clip(0, 1)
    a += w; a
    [getattr(a, f)('x') for f in 'sum mean std var min max median prod count cumsum argmax'.split()]
    a.mean('x', skipna=False), a.sum('x', min_count=6), a.std(), (a > 0).any('t'), n.mean('y')
    a.quantile([0.3, 0.5], 't'), a.weighted(w).mean('x'), xr.corr(a, a**2, dim='t')
    a.groupby('kind').mean(), a.groupby('t.month').max(), a.groupby('x').sum(...)
    a.groupby('kind') - a.groupby('kind').mean(), a.resample(t='5D').mean()
    a.groupby('kind').first(skipna=False)
    a.rolling(t=3).mean(), a.rolling(t=3, center=True, min_periods=1).max(), a.coarsen(t=2).sum()
    a.where(a > 0), n.where(n > 1), xr.where(a.x > 10, a, -1), a.fillna(w), n.isin([1, 2])
    xr.concat([a, a], 't'), xr.concat([w, w], 'new'), xr.merge([a, n]), a.reindex(x=[0, 5, 10])
    a.isel(t=[0, 2], x=[1, 3]), a.sel(x=12, method='nearest'), a.sel(t='2020-02'), a[0, 0, 0]
    a[0] = 1.0; a.loc[{'x': [10, 30]}] = 2.0; a
    a[{'y': [0, 2], 'x': [1, 2]}] = 0; a.loc[{'t': a.t[:2], 'x': [10, 40]}] += 1; a
    a[1, :, :5] = 0; a[2, :, [0, 1, 2, 3, 4]] = xp.arange(25.0).reshape(5, 5); a
    ds[{'y': np.arange(5) % 4 == 0, 'x': [1, 2]}] = 9; n[xp.asarray([1, 3]), [0, 5]] = 7; ds, n
    p = xr.DataArray([0, 2], dims='p'); b = a[:, p, p + 1]; a[p, :, p] = 3; a, b
    b = a[0, 0, 0]; b += 1; c = w[1]; w[:] = 5; a, c
    a.stack(z=('y', 'x')).unstack(), a.T, a.shift(t=2), a.roll(x=2), a.pad(y=1), a.diff('t')
    xr.dot(full, w), full @ w, a.differentiate('x'), a.integrate('x')
    xr.apply_ufunc(xp.fft.fft, full), xr.zeros_like(a), a.astype('float32'), a.copy()
    ds.mean('x'), ds * 2, ds.where(ds.n > 1), ds.to_dataarray()
    xp.asarray(a), xp.asarray(a.variable, 'float32'), xp.concatenate([a, a]), xp.asarray(a[0, 0, 0])
""")
def test_xarray_stays_on_the_device(source):
    assert_stays(source, inputs, allowance=16, contents=contents)


@expressions("""
    a.dropna('t'), n.isel(x=xp.asarray([4, 1])), a.isel(x=(w > 0.5).as_numpy())
    a.where((w > 0.5).as_numpy(), drop=True)
    n.isel(x=n.argmax('x')), n.isel(x=xp.asarray([1, 2]), y=[0, 3]), full[0].idxmax('x')
""")
def test_selecting_by_values_downloads_only_the_selector(source):
    assert_stays(source, inputs, allowance=512, contents=contents)


def test_a_scalar_index_on_the_device_never_keeps_its_axis():
    n = xr.DataArray(gpuarray.arange(12).reshape(3, 4), dims=("y", "x"))
    with contextlib.suppress(ValueError):  # as xarray 2026.9 raises
        assert n.isel(x=n[0, 1], y=[0, 2]).data.tolist() == [1, 9]


def test_other_array_api_libraries_keep_their_adapter():
    class Other:
        __array_namespace__ = None

    adapter = xr.core.indexing.as_indexable(other := Other())
    assert (type(adapter), adapter.array) == (xr.core.indexing.ArrayApiIndexingAdapter, other)


def test_explicit_conversions_download():
    ours, theirs = inputs(gpuarray), inputs(numpy)
    xr.testing.assert_identical(ours["ds"].as_numpy(), theirs["ds"])
    for host in (ours["a"].to_numpy(), gpuarray.asnumpy(ours["a"])):
        numpy.testing.assert_array_equal(host, theirs["a"].values, strict=True)


def test_the_documented_upload_keeps_the_labels():
    host = inputs(numpy)["ds"]
    device = xr.apply_ufunc(gpuarray.asarray, host, keep_attrs=True)
    assert_same(device.a.data, host.a.data)
    xr.testing.assert_identical(device.as_numpy(), host)


def test_asarray_gives_the_wrapped_array_itself():
    a = inputs(gpuarray)["a"]
    assert gpuarray.asarray(a) is a.data


@expressions("""
    a.values
    np.asarray(a)
    full.interp(x=[5, 15])
""")
def test_implicit_conversions_are_refused(source):
    with pytest.raises(TypeError, match="never downloaded implicitly"):
        evaluate(source, inputs(gpuarray))


def test_repr_downloads_only_what_it_shows():
    a = xr.DataArray(gpuarray.arange(100_000).reshape(100, -1), name="a")
    with departures() as traffic:
        assert "99999" in repr(a)
        assert "(dim_0, dim_1) int64" in repr(a.to_dataset())
    assert traffic.downloaded < 2000
