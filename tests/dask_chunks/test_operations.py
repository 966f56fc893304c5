"""`dask.array` gives the same answers with our chunks as with NumPy's, and keeps them ours."""

import dask
import dask.array as da
import numpy as np
import pytest
import scipy.linalg
import xarray as xr

import gpuarr as ga
from support import assert_same, random_array

MATRIX = random_array((12, 8)) / 50
DATA = {
    "a": MATRIX,
    "b": random_array((8, 12), seed=1) / 50,
    "v": random_array(24, seed=2) / 50,
    "k": random_array(24, "uint8").astype(int) % 8,
    "z": random_array((12, 8), "complex128"),
    "gaps": np.where(MATRIX > 1.5, np.nan, MATRIX),
    "tall": random_array((24, 4), seed=3),
    "positive": MATRIX.T @ MATRIX + np.eye(8),
}


def assigned(array, key, value):
    array = array.copy()
    array[key] = value
    return array


def names_for(xp):
    """Each array of `DATA`, and under its name in capitals the same in chunks."""
    names = {"da": da, "np": np, "xp": xp, "xr": xr, "assigned": assigned}
    for name, values in DATA.items():
        names[name] = xp.asarray(values)
        names[name.upper()] = da.from_array(names[name], chunks=4)
    names["HOST"] = da.from_array(MATRIX, chunks=4)
    names["X"] = xr.DataArray(names["GAPS"], dims=("t", "x"), coords={"x": np.arange(8.0)})
    return names


def check(code):
    """Return how many downloads the computing took."""
    ours, theirs = (eval(code, names_for(xp)) for xp in (ga, np))
    if isinstance(ours, xr.DataArray):
        ours, theirs = ours.data, theirs.data
    assert isinstance(ours, da.Array)
    before = ga.counters()
    got = ours.compute()
    downloads = (ga.counters() - before).downloads
    assert_same(got, theirs.compute(), rtol=1e-9, atol=1e-9)
    return downloads


@pytest.fixture
def strict(monkeypatch):
    monkeypatch.setattr(ga.config, "strict", True)


@pytest.mark.usefixtures("strict")
@pytest.mark.parametrize(
    "code",
    [
        "A + a",
        "a + A",
        "a < A",
        "HOST * a",
        "HOST - A",
        "np.hypot(a, A)",
        "da.where(A > 0, da.exp(A), 0)",
        "A - A.mean(axis=0)",
        "A.map_blocks(xp.tanh)",
        "A.sum()",
        "A.mean()",
        "K.mean()",
        "A.max(axis=1)",
        "A.std()",
        "A.std(keepdims=True)",
        "A.var(axis=0, ddof=1)",
        "A.var(ddof=200)",
        "A[0, 0].std()",
        "Z.var()",
        "da.moment(A, 3, split_every=2)",
        "da.nanmean(GAPS, axis=0)",
        "da.nanvar(GAPS, axis=1)",
        "A.cumsum(axis=0)",
        "da.concatenate([A, a])",
        "np.concatenate([a, A])",
        "da.block([[A, A], [A, A]])",
        "A.rechunk((5, 3))",
        "A.T.reshape(-1)",
        "A[::-1, 1::2]",
        "assigned(A, A > 0, 0)",
        "da.pad(A, 2, 'reflect')",
        "da.tril(A)",
        "da.ones_like(A)",
        "A.map_overlap(lambda x: x + np.roll(x, 1, 0), depth=1, boundary='periodic')",
        "A.map_overlap(lambda x: x + np.roll(x, 1, 1), depth=2, boundary=0.5)",
        "A @ B",
        "a @ B",
        "da.tensordot(A, B, ((0, 1), (1, 0)))",
        "da.einsum('ij,jk->ik', A, B, order='C', casting='safe')",
        "X.mean('t')",
        "X - X.max('t')",
        "X.where(X.x > 2)",
        "X.rolling(t=3).mean()",
        "X.weighted(X.x).mean('x')",
    ],
)
def test_nothing_is_downloaded(code):
    assert check(code) == 0


@pytest.mark.usefixtures("strict")
@pytest.mark.parametrize(
    "code",
    [
        "A.argmax()",
        "A.argmin(axis=0)",
        "A.argmax(split_every=2)",
        "da.nanargmax(GAPS, axis=1)",
        "da.nanstd(GAPS)",
        "da.percentile(V, [10, 50])",
        "da.percentile(K, 50, method='nearest')",
        "da.median(A, axis=0)",
        "da.nanquantile(GAPS, [0.3, 0.5], axis=1)",
        "da.topk(V, 3)",
        "da.argtopk(V, 3)",
        "da.take(A, [7, 0, 3], axis=1)",
        "A[K]",
        "A[k]",
        "A[A > 0]",
        "V[V > 1].max()",
        "A.vindex[[1, 5, 9], [0, 7, 2]]",
        "assigned(A, [1, 9], a[:2])",
        "da.unique(K)",
        "da.bincount(K, weights=V)",
        "da.histogram(V, 5, (-2, 2))[0]",
        "X.std()",
        "X.groupby(X.x % 3).mean()",
        "X.isel(t=xr.DataArray([1, 9]), x=xr.DataArray([3, 4]))",
        "X.compute().chunk(3)",
    ],
)
def test_chunks_stay_on_the_device_while_counts_and_bounds_are_fetched(code):
    check(code)


@pytest.mark.parametrize(
    "code",
    [
        "da.matmul(*da.linalg.qr(TALL))",
        "abs(da.linalg.qr(TALL)[1])",
        "abs(da.linalg.svd(TALL)[0])",
        "da.linalg.svd(TALL)[1]",
        "da.linalg.cholesky(POSITIVE)",
        "da.linalg.solve(POSITIVE, B, assume_a='pos')",
        "da.linalg.solve_triangular(POSITIVE, B, lower=True)",
        "da.linalg.solve_triangular(POSITIVE, V[:8])",
        "da.linalg.lstsq(TALL, V)[0]",
        "da.fft.rfft(A.rechunk({1: -1}))",
    ],
)
def test_linear_algebra_and_transforms(code, monkeypatch):
    theirs = scipy.linalg.solve_triangular

    def only_for_numpy(a, b, **keywords):
        assert {type(a), type(b)} == {np.ndarray}
        return theirs(a, b, **keywords)

    monkeypatch.setattr(scipy.linalg, "solve_triangular", only_for_numpy)
    check(code)


def test_a_general_solve_factors_on_the_host_and_comes_back():
    check("da.linalg.solve(POSITIVE, B)")


def test_records_are_refused_by_dask():
    with pytest.raises(ValueError, match="structured arrays"):
        da.unique(names_for(ga)["K"], return_counts=True)


@pytest.mark.parametrize("code", ["A + 1", "A.std(axis=0)", "A.argmax()", "A @ B", "A[[3, 1]]"])
def test_dask_knows_the_type_before_computing(code):
    assert "chunktype=gpuarr.ndarray" in repr(eval(code, names_for(ga)))


def test_counts_along_an_axis_are_not_uploaded():
    lazy = names_for(ga)["A"].std(axis=0)
    before = ga.counters()
    lazy.compute()
    assert (ga.counters() - before).uploads == 0


def test_a_later_write_does_not_reach_the_chunks():
    x = ga.ones(8)
    lazy = da.from_array(x, chunks=4)
    x[:] = 2
    assert_same((lazy + da.from_array(x, chunks=4)).compute(), np.full(8, 3.0))


def test_many_threads_give_the_bits_of_one():
    x = da.from_array(ga.asarray(random_array((256, 256))), chunks=32)
    results = [((x - x.mean(axis=0)) ** 2).sum(axis=1), (x @ x.T).max(axis=0), x.argmax(axis=1)]
    alone = dask.compute(*results, scheduler="sync")
    together = dask.compute(*results, scheduler="threads", num_workers=8)
    for got, want in zip(together, alone, strict=True):
        assert_same(got, want.get())
