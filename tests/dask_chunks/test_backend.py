"""Dask's creation functions and `to_backend`."""

import dask
import dask.array as da
import numpy as np
import pytest

import gpuarr as ga
from support import assert_same, random_array


def on_gpuarr():
    return dask.config.set({"array.backend": "gpuarr"})


@pytest.mark.parametrize(
    "code",
    [
        "da.ones((5, 4), chunks=2)",
        "da.ones(())",
        "da.zeros(shape=5, dtype='int8')",
        "da.zeros_like(da.empty((3, 2), dtype='float32'))",
        "da.full((3, 3), 7, chunks=2)",
        "da.arange(9, chunks=4)",
        "da.arange(0)",
        "da.arange(3, 1, -0.25, chunks=3, dtype='float32')",
        "da.arange(2**60, 2**60 + 3, 0.5)",
        "da.indices((2, 3), chunks=2)",
        "da.argwhere(da.arange(9, chunks=4) % 2)",
    ],
)
def test_creation(code, device):
    with on_gpuarr():
        lazy = eval(code)
    before = ga.counters()
    got = lazy.compute()
    assert (ga.counters() - before).uploads == 0
    assert got.device == device
    assert_same(got, eval(code).compute())


@pytest.mark.parametrize("create", [da.arange, da.ones])
def test_the_back_ends_keep_their_chunks_apart(create):
    with on_gpuarr():
        ours = create(6, chunks=3)
    assert list(map(type, dask.compute(ours, create(6, chunks=3)))) == [ga.ndarray, np.ndarray]


def test_a_dtype_that_gpuarr_lacks_is_refused_at_the_call():
    with on_gpuarr(), pytest.raises(TypeError, match="does not support"):
        da.ones(3, dtype="U1")
    with pytest.raises(TypeError, match="does not support"):
        da.from_array(np.array(["a"])).to_backend("gpuarr")


@pytest.mark.parametrize("make_generator", [da.random.default_rng, da.random.RandomState])
def test_random_chunks_are_repeatable_and_independent(make_generator):
    with on_gpuarr():
        first, again = (make_generator(5).normal(3, 2, (4, 5000), (1, -1)) for _ in range(2))
    got = first.compute()
    assert_same(got, again.compute().get())
    assert float(got.mean()) == pytest.approx(3, abs=0.1)
    assert float(got.std()) == pytest.approx(2, abs=0.1)
    np.testing.assert_allclose(np.corrcoef(got.get()), np.eye(4), atol=0.1)


def test_our_generator_needs_no_setting():
    rng = da.random.default_rng(ga.random.default_rng(0))
    assert_same(da.unique(rng.choice(3, 100, chunks=30)).compute(), np.arange(3))


def test_permutation():
    with on_gpuarr():
        shuffled = da.random.default_rng(0).permutation(da.arange(50, chunks=20)).compute()
    assert_same(ga.sort(shuffled), np.arange(50))
    assert shuffled.tolist() != list(range(50))


def test_to_backend_and_back(device):
    values = random_array((6, 4), "int16")
    ours = da.from_array(values, chunks=3).to_backend("gpuarr")
    assert ours.to_backend("gpuarr") is ours
    assert ours.compute().device == device
    assert_same(ours.compute(), values)
    assert ours.to_backend("gpuarr", device="cpu").compute().device == "cpu"
    back = ours.to_backend("numpy").compute()
    assert type(back) is np.ndarray
    np.testing.assert_array_equal(back, values, strict=True)
