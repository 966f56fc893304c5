"""NumPy's own functions, and other libraries, when they are given gpuarr arrays."""

import warnings

import numpy as np
import pytest

import gpuarr as ga
from conformance import cases
from support import assert_same, random_array


@pytest.fixture
def strict(monkeypatch):
    monkeypatch.setattr(ga.config, "strict", True)


@pytest.fixture
def unannounced(monkeypatch):
    monkeypatch.setattr("gpuarr._fallback._announced", set())


@pytest.mark.usefixtures("strict")
@cases(
    *("np.nanmean(x, 0)", "np.count_nonzero(x > 0, axis=1)", "np.concatenate([h, x])"),
    *("np.where(x > 0, h, 0)", "np.zeros_like(x, shape=3)", "np.roll(x, 1)", "np.pad(x, 1)"),
    *("np.einsum('ij,kj', x, h)", "np.dot(h, x.T)", "np.linalg.norm(x, axis=0)", "np.sort(x)"),
    *("np.broadcast_to(x, (2, 3, 4))", "np.clip(h, x, None)", "np.gradient(x)[1]", "np.copy(x)"),
    *("np.lib.stride_tricks.sliding_window_view(x, 2, 0)", "np.percentile(x, [5, 50], axis=0)"),
    *(
        "np.zeros(3, like=x)",
        "np.asarray(h, like=x)",
        "np.arange(2, 5, like=x)",
        "np.tri(2, like=x)",
    ),
    *("np.fromfunction(lambda i: i, (2,), like=x)", "np.full(2, 1.5, like=x)", "np.eye(2, like=x)"),
    "np.sum(x, keepdims=np._NoValue, initial=np._NoValue)",
)
def test_numpys_functions_stay_on_the_device(source, device):
    h = random_array((3, 4))
    x = ga.asarray(h)
    before = ga.counters().downloads
    got = eval(source, {"np": np, "x": x, "h": h})
    assert ga.counters().downloads == before
    assert got.device == device
    assert_same(got, eval(source, {"np": np, "x": h, "h": h}), rtol=1e-13)


@pytest.mark.usefixtures("strict")
@cases("np.fft.rfft(x)", "np.linalg.solve(x[:, :3], h + 1)", "np.emath.sqrt(x)", "np.unique(x)")
def test_submodules_are_reached(source):
    h = random_array((3, 4))
    got = eval(source, {"np": np, "x": ga.asarray(h), "h": h})
    assert_same(got, eval(source, {"np": np, "x": h, "h": h}), rtol=1e-11)


@cases(
    *("np.average([v, v], 0, [1, 2])", "np.corrcoef([v, v])", "np.polyval([s, 1.0], 2.0)"),
    *("np.isclose(1.0, [s, s])", "np.r_[[s, s], 0:3]", "np.add([v], 1)", "np.geomspace([s], 9)"),
    *("np.sum(v.flat)", "np.concatenate([v.flat, [1]])", "v * v.flat", "np.percentile(v, [s, s])"),
    *("np.roll(v, 1, np.argmin(v))", "np.lib.stride_tricks.sliding_window_view(v, (v.argmax(),))"),
    *("np.tril(v)", "np.pad(v, 2, 'linear_ramp')", "np.delete(v, [0])", "np.insert(v, [0, 1], 2)"),
    *("np.packbits(v > 1)", "np.interp([1.5], v, [1, 2, 3])", "np.polyfit(v, [1, 2, 4], 1)"),
)
def test_results_are_on_the_operands_device_and_nothing_is_copied_implicitly(source, monkeypatch):
    v = ga.arange(1.0, 4)
    monkeypatch.setattr(ga.config, "device", "cuda:63")
    monkeypatch.setattr(ga.config, "strict", True)
    got = eval(source, {"np": ga, "v": v, "s": v[0]})
    assert got.device == v.device
    assert_same(got, eval(source, {"np": np, "v": v.get(), "s": v.get()[0]}), rtol=1e-13)


def test_like_gives_the_device():
    x = ga.ones(1, device="cpu")
    for xp in (np, ga):
        assert xp.ones(2, like=x).device == xp.array([1], like=x).device == "cpu"
    with pytest.raises(TypeError, match="like must be a gpuarr array"):
        ga.ones(2, like=[1])


@cases(
    *(
        "np.sum(x, 0, None, h[0])",
        "np.mean(x, axis=1, out=h[:, 1])",
        "np.copyto(h, x, where=x > 0)",
    ),
    *(
        "np.concatenate([x[1:], x[:1]], out=h)",
        "np.putmask(h, x > 0, x)",
        "np.dot(x, x[0], h[0, :3].copy())",
    ),
    *(
        "np.put_along_axis(h, x.argsort(), x, 1)",
        "np.clip(x, 0, 9, out=h)",
        "np.copyto(dst=h, src=x)",
    ),
)
def test_results_reach_a_numpy_destination(source):
    values = random_array((3, 4))
    ours, theirs = np.ones((3, 4)), np.ones((3, 4))
    got = eval(source, {"np": np, "x": ga.asarray(values), "h": ours})
    want = eval(source, {"np": np, "x": values, "h": theirs})
    assert type(got) is type(want)
    np.testing.assert_allclose(ours, theirs, rtol=1e-14)
    if want is not None:
        np.testing.assert_allclose(got, want, rtol=1e-14)


def test_another_array_type_gets_its_turn():
    class Other:
        def __array_function__(self, function, kinds, arguments, keywords):
            return function.__name__

    assert np.concatenate([ga.ones(1), Other()]) == "concatenate"


def test_a_mask_is_not_dropped():
    with pytest.raises(TypeError, match="masked"):
        np.concatenate([ga.ones(1), np.ma.array([1.0], mask=True)])


def test_records_are_a_type_error_as_dask_expects():
    with pytest.raises(TypeError, match="does not support"):
        np.empty_like(ga.ones(1), dtype=[("a", "f4")])


HOST_ONLY = cases(
    "np.polynomial.polynomial.polyval2d(x, x, [[1, 2], [3, 4]])",
    "xp.vectorize(lambda a, b: a if a > b else b)(x, b=1.5)",
    "xp.vectorize(otypes=[int])(round)(x)",
    "__import__('scipy.special').special.jv(1, x)",
)


@HOST_ONLY
@pytest.mark.usefixtures("unannounced")
def test_a_function_on_the_host_warns_once(source):
    h = np.arange(4.0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(2):
            got = eval(source, {"np": np, "xp": ga, "x": ga.asarray(h)})
    assert ["runs on the host" in str(warning.message) for warning in caught] == [True]
    assert_same(got, eval(source, {"np": np, "xp": np, "x": h}))


@HOST_ONLY
@pytest.mark.usefixtures("strict")
def test_strict_mode_forbids_a_function_on_the_host(source):
    with pytest.raises(TypeError, match="GPUARR_STRICT"):
        eval(source, {"np": np, "xp": ga, "x": ga.arange(4.0)})


@pytest.mark.usefixtures("unannounced")
def test_our_arrays_beside_other_data_become_numpys():
    with pytest.warns(UserWarning, match="where of data that are not numbers runs on the host"):
        assert np.where(ga.arange(2) > 0, "yes", "no").tolist() == ["no", "yes"]


@pytest.mark.filterwarnings("ignore:.*data that are not numbers")
@cases(
    *("np.ravel(things)", "np.atleast_1d(None)", "np.unique(['b', 'a', 'b'])", "np.argsort(names)"),
    *("np.where(np.arange(2) > 0, 'y', 'n')", "np.concatenate([names, ['c']])", "np.diff(days)"),
    *("np.isin(names, ['a'])", "np.repeat(names, np.arange(2))", "np.max(days)"),
)
def test_common_functions_of_strings_dates_and_objects_are_numpys(source):
    data = {
        "things": np.array([[len, abs]]),
        "names": ["b", "a"],
        "days": np.array([1, 5], "M8[D]"),
    }
    got, want = (eval(source, {"np": xp, **data}) for xp in (ga, np))
    assert type(got) is type(want)
    np.testing.assert_array_equal(got, want, strict=True)


@cases(
    *(f"np.{name}(s)" for name in ("sum", "mean", "std", "max", "argmax", "cumsum", "sqrt")),
    *("np.subtract(s, s[::-1])", "np.clip(s, 2, None)", "np.round(a=s / 7, decimals=1)"),
    *("np.mean(s.to_frame(), axis=0)", "np.sin(s.to_xarray()).to_series()"),
    "np.multiply(np.arange(3), s)",
)
def test_labelled_arrays_keep_their_meaning(source):
    import pandas as pd

    series = pd.Series([1, np.nan, 4], [2, 1, 0])
    got, want = (eval(source, {"np": xp, "s": series}) for xp in (ga, np))
    assert type(got) is type(want)
    assert got.equals(want) if isinstance(want, pd.Series) else got == want


@pytest.mark.parametrize("key", [np.s_[:, 0], np.s_[::-2, 1::3], np.s_[5:, None, ::-1]], ids=str)
def test_numpys_as_strided_sees_the_strides_that_it_was_given(key):
    def pairs(xp):
        view = xp.arange(600.0).reshape(20, 30)[key]
        shape, strides = (2, len(view) - 1, *view.shape[1:]), (view.strides[0], *view.strides)
        return np.lib.stride_tricks.as_strided(view, shape, strides)

    np.testing.assert_array_equal(pairs(ga), pairs(np))
    assert not pairs(ga).flags.writeable


@cases(
    "X[{'t': [0, 1], 'x': [0, 2]}] = 0",
    "X[{'t': xr.DataArray([0, 1]), 'x': xr.DataArray([0, 2])}] = 0",
    "X = X.isel(t=xr.DataArray([0, 1]), x=xr.DataArray([0, 2]))",
    "X = X.isel(t=[0, 1], x=[0, 2])",
    "X[1, 2].data[...] = 0",
)
def test_xarray_indexes_as_it_does_numpys_arrays(source):
    import xarray as xr

    def data_after(xp):
        names = {"xr": xr, "X": xr.DataArray(xp.arange(1.0, 13).reshape(3, 4), dims=("t", "x"))}
        exec(source, names)
        return names["X"].data

    assert_same(data_after(ga), data_after(np))


@pytest.mark.usefixtures("strict")
def test_assertions_take_our_arrays():
    x = ga.arange(3.0)
    ga.testing.assert_equal({"a": [x, x.sum()]}, {"a": [[0, 1, 2], 3]})
    ga.testing.assert_allclose(x, desired=x + 1e-9, atol=1e-8)
    ga.testing.assert_raises(IndexError, x.take, 3)
    for assertion in ("equal", "allclose", "almost_equal", "array_equal", "array_less"):
        with pytest.raises(AssertionError):
            getattr(ga.testing, f"assert_{assertion}")(x + 1, x)


@pytest.mark.filterwarnings("error", "ignore:.*data that are not numbers")
@cases(
    *("axes.imshow(image)", "axes.imshow(xp.dstack([image] * 3), vmax=image.max())"),
    *("axes.plot(line)", "axes.plot(line, image)", "axes.scatter(line, line, 50 * line, line)"),
    *("axes.hist(line, bins=xp.linspace(0, 1, 4))", "axes.contourf(line, line, image)"),
    *("axes.pcolormesh(*xp.meshgrid(line, line), image)", "axes.errorbar(line, line, line / 9)"),
    *("axes.fill_between(line, 0, line)", "axes.bar(xp.arange(8), line)", "axes.axhline(line[2])"),
    "axes.figure.add_subplot(projection='3d').plot_surface(line, line[:, None], image)",
    *("axes.semilogy(line + 1)", "axes.set_xlim(line.min(), line.max())", "axes.boxplot(image)"),
)
def test_matplotlib_draws_the_same_picture(source):
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    def picture(xp):
        canvas = FigureCanvasAgg(Figure((2, 2), 50))
        image, line = xp.asarray(np.random.default_rng(0).random((8, 8))), xp.arange(8) / 8
        eval(source, {"axes": canvas.figure.subplots(), "xp": xp, "image": image, "line": line})
        canvas.draw()
        return bytes(canvas.buffer_rgba())

    assert picture(ga) == picture(np)
