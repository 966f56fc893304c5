"""Calls of xarray give what they do on NumPy's arrays, and stay on the device."""

import numpy as np
import pytest
import xarray as xr

import gpuarr as ga
from scientific.comparing import agrees, cases, gives_labels, stays, stays_but_for_a_summary
from scientific.samples import labelled

STATISTICS = ("sum", "mean", "std", "var", "min", "max", "median", "count")


@cases(
    *(f"[a.{name}('time') for a in (X, single, whole)] + [X.{name}()]" for name in STATISTICS),
    *("X.prod('x')", "X.sum('time', min_count=22)", "X.std(['x', 'y'], ddof=1)", "dataset.mean()"),
    *("X.mean('time', skipna=False, keepdims=True)", "X.quantile([0.1, 0.5], 'time')"),
    *("X.cumsum('time')", "X.cumprod('x')", "(X > 0).any('x')", "(X > 0).all('x')"),
    *("X.argmax('x')", "full.argmin('time')", "X.idxmax('y')", "X.reduce(np.nansum, 'time')"),
)
def test_reductions(source):
    stays(labelled, source)


@cases(
    *(f"X.groupby('time.month').{name}()" for name in (*STATISTICS, "first", "last")),
    *(f"(X > 0).groupby('site').{name}()" for name in ("first", "last")),
    *("X.groupby('site').mean()", "X.groupby(['time.season', 'site']).sum()"),
    *("X.groupby_bins('y', [-90, 0, 90]).mean()", "dataset.groupby('time.season').max()"),
    "months = X.groupby('time.month'); months - months.mean()",
    "X.groupby('site').map(lambda group: group / group.std())",
    *("X.groupby('time.month').quantile(0.5)", "X.resample(time='MS').mean()"),
    *("X.resample(time='MS').last()", "X.resample(time='2D').asfreq()"),
)
def test_groupby(source):
    stays(labelled, source)


@cases(
    *(f"X.rolling(time=3, center=True, min_periods=1).{name}()" for name in STATISTICS),
    *("single.rolling(x=2, y=3).mean()", "whole.rolling(time=4).sum()"),
    *("dataset.rolling(time=3).max()", "X.rolling(time=3).construct('window', stride=2)"),
    *("X.rolling(time=3).reduce(np.ptp)", "X.cumulative('time').mean()"),
    *("X.coarsen(time=5, boundary='pad').mean()", "whole.coarsen(y=5, time=3).max()"),
)
def test_rolling(source):
    stays(labelled, source)


@cases(
    *("X.where(X > 0)", "whole.where(whole > 0)", "whole.where(whole > 0, -1)"),
    *("single.where(single > 0, 0.5)", "X.where(X.x > 2)", "X.where(X.site == 'a', host)"),
    *("X.where(X.x > 2, drop=True)", "host.where(X > 0)", "dataset.where(dataset.a > 0)"),
    *("xr.where(X > 0, 1, 0)", "xr.where(X > 0, X.x, X.y)", "X.fillna(host)", "X.clip(min=X.x)"),
)
def test_where(source):
    stays(labelled, source)


@cases(
    *(f"X.weighted(area).{name}('y')" for name in ("mean", "sum", "std", "sum_of_weights")),
    *("X.weighted(abs(full)).var('time')", "host.weighted(abs(full)).mean('time')"),
    *("whole.weighted(X.x).mean('x')", "dataset.weighted(area).mean(['x', 'y'])"),
)
def test_weighted(source):
    stays(labelled, source)


@cases(
    *("X * X.x", "host - X", "np.sin(X)", "X += host; X", "X.round(1)", "whole.isin([1, 2])"),
    *("full.astype('f4', order='F', casting='same_kind', subok=False)", "X.diff('time')"),
    *("X.shift(time=2)", "X.roll(x=2)", "X.pad(x=2, mode='reflect')", "X.differentiate('y')"),
    *("X.integrate('time', datetime_unit='D')", "X.cumulative_integrate('y')", "full.dot(area)"),
    *("xr.corr(X, host, 'time')", "xr.concat([host, X], 'time')", "X.reindex(x=[0, 2, 9])"),
    *("X[1:].combine_first(full[:-1])", "whole.stack(p=['x', 'y'])[:, 1:].unstack()"),
    *("X.sortby('y', ascending=False)", "xr.full_like(X, 2)", "dataset.to_dataarray()"),
    "xr.apply_ufunc(np.fft.rfft, full, input_core_dims=[['x']], output_core_dims=[['k']])",
)
def test_arithmetic_and_rearranging(source):
    stays(labelled, source)


@cases(
    *("X.isel(time=[0, 1], x=[0, 2])", "X.sel(time='2020-02', y=[0, 30])"),
    "X.sel(x=xr.DataArray([1, 2]), y=xr.DataArray([0, 30]))",
    "X.isel(time=full.sum(['x', 'y']).argmax('time'))",
    *("X.isel(full.argmax(...))", "X[full.data[:, 0, 0].argmax(), :, [0, 1]]"),
    "X.variable[{'x': full.data[0, 0] > 0}].data",
    "X[{'time': [0, 1], 'x': [0, 2]}] = 0; X",
    "X[{'time': [0, 1], 'x': [0, 2]}] += 1; X",
    "X.loc[{'y': [0, 30], 'x': [0, 2]}] = host.sel(y=[0, 30], x=[0, 2]); X",
    "X[1, :, [0, 2]] = np.arange(10).reshape(5, 2); X",
    "X[{'time': xr.DataArray([0, 1]), 'x': xr.DataArray([0, 2])}] = 0; X",
    "dataset[{'time': [0, 1], 'x': [0, 2]}] = 0; dataset",
    "view = X[full.data[:, 0, 0].argmax()]; view += 1; X",
)
def test_indexing_and_assignment(source):
    stays(labelled, source)


@cases(
    *("X.isel(time=full.argmax('time'))", "X.dropna('time', thresh=27)"),
    *("X.where(X.mean(['time', 'y']) > 0, drop=True)", "X[full.data[:, 0, 0] > 0]"),
    "X[:, full.data[0, :, 0] > 0, full.data[0, 0] > 0] = 0; X",
    "X.groupby((full.mean(['x', 'y']) > 0).rename('sign')).mean()",
    "X[{'time': xp.asarray([0, 1]), 'x': xp.asarray([0, 2])}] = 0; X",
)
def test_selecting_by_values_fetches_only_the_selection(source):
    stays_but_for_a_summary(labelled, source)


@cases(
    *("X.idxmax('time')", "whole.idxmin('time')", "dataset.idxmax('time')"),
    *("full[:, 0, 0].idxmax()", "X.swap_dims(x='site').sum('time', min_count=1).idxmax('site')"),
    *("X.time.where(X.max(['x', 'y']) > 95)", "xr.where(X.mean('time') > 0, 'warm', 'cold')"),
)
def test_dates_and_strings_stay_on_the_host(source):
    gives_labels(labelled, source)


@cases(
    *("X.interp(y=[0, 10])", "X.interpolate_na('time')", "full.polyfit('y', 1)", "X.values"),
    *("X.to_numpy()", "X.as_numpy()", "X.to_series().to_numpy()"),
    "X[:, 1:].weighted(area[1:]).quantile(0.5, dim='y')",
    "dataset.assign(kind=X.site).where(dataset.a > 0)",
    "xr.load_dataset(bytes(dataset.drop_vars('site').to_netcdf(engine='scipy')))",
)
def test_what_may_go_through_the_host_is_right(source):
    agrees(labelled, source)


def test_a_dataset_lists_each_variable_without_fetching_or_resuming_it(device):
    huge, paused = ga.broadcast_to(1.5, (10**6, 10**6)), ga.zeros(2**20)
    dataset = xr.Dataset({"a": (("y", "x"), huge), "b": ("t", paused)})
    paused.pause()
    for text in (repr(dataset), dataset._repr_html_()):
        assert f"{device} 1.5 1.5 1.5" in text
        assert "paused" in text
    assert "1.5, 1.5" in repr(dataset.a)
    assert paused.is_paused


@pytest.mark.filterwarnings("ignore:Treating an array-like")
def test_a_mask_of_the_wrong_length_is_refused():
    with pytest.raises(IndexError, match="Boolean"):
        labelled(ga)["X"].fillna(0)[ga.asarray([True, False])]


def test_a_cast_to_strings_is_refused():
    with pytest.raises(TypeError, match="does not support dtype"):
        xr.DataArray(ga.asarray(np.arange(3))).astype(str)
