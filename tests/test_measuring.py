"""ga.counters, ga.explain and ga.benchmark."""

import itertools

import numpy as np
import pytest

import gpuarr as ga
from gpuarr import _measuring


@pytest.fixture(autouse=True)
def fusing(monkeypatch):
    monkeypatch.setattr(ga.config, "fuse", True)
    ga.synchronize()


def test_counters_count_each_kind_of_work():
    start = ga.counters()
    x = ga.asarray(np.arange(10.0))
    assert (ga.counters() - start) == _measuring.Counters(0, 0, 1, 0)
    y = x * 2 + 1
    assert (ga.counters() - start).launches == 0
    y.get()
    y.get()
    done = ga.counters() - start
    assert (done.launches, done.uploads, done.downloads) == (1, 1, 2)


def test_pausing_is_not_counted_as_a_transfer():
    x = ga.ones(10)
    start = ga.counters()
    x.pause()
    x.resume()
    done = ga.counters() - start
    assert (done.uploads, done.downloads) == (0, 0)


def test_explain_lists_what_is_read_and_computed(device):
    a, row = ga.ones((4, 256), "float32"), ga.ones(256, "int16")
    d = a - row
    assert ga.explain(d * d > 0.5).splitlines() == [
        f"bool (4, 256) on {device}: pending, one pass that reads 4.50 KiB",
        "  x0: float32 (4, 256)",
        "  x1: int16 (1, 256)",
        "  t0 = x1.astype(float32)",
        "  t1 = subtract(x0, t0)",
        "  t2 = multiply(t1, t1)",
        "  t3 = greater(t2, 0.5)",
    ]


@pytest.mark.parametrize(
    ("dtype", "scalar", "text"),
    [
        ("bool", True, "True"),
        ("int8", -3, "-3"),
        ("uint64", 2**63, str(2**63)),
        ("c8", 1 - 2j, "(1-2j)"),
    ],
)
def test_explain_shows_scalars(dtype, scalar, text):
    assert ga.explain(ga.ones(3, dtype) * scalar).endswith(f"multiply(x0, {text})")


def test_explain_computes_nothing_and_follows_the_array(device):
    y = ga.ones(8) + 1
    start = ga.counters()
    assert "pending" in ga.explain(y)
    assert "reads 16 B" in ga.explain(y[:2])
    assert ga.counters() == start
    ga.synchronize()
    assert ga.explain(y) == f"float64 (8,) on {device}: stored"


def test_explain_says_what_is_stored_first():
    x = ga.ones((512, 512))
    assert "(1, 512), computed and stored first" in ga.explain(x * ga.exp(x[0]))
    assert "stored first" not in ga.explain(x * (x[0] + 1))
    assert "stored first" in ga.explain((x + x[0]).ravel() + 1)


def test_explain_takes_only_arrays():
    with pytest.raises(TypeError, match="ndarray"):
        ga.explain(np.ones(3))


def test_benchmark_computes_what_the_function_returns():
    a = ga.ones(1000)
    timing = ga.benchmark(lambda x, *, by: (x * by + 1, x - by), a, by=2)
    assert timing.launches == 2
    assert 0 < timing.best <= timing.median


def test_benchmark_does_not_compute_what_the_function_drops():
    a = ga.ones(1000)
    assert ga.benchmark(lambda: (a + 1).shape).launches == 0


def test_benchmark_stores_only_the_broadcasts_that_the_function_makes():
    x = ga.arange(300.0)
    doubled, table = x * 2, x[:, None] - x
    assert ga.benchmark(lambda: x[:, None] + x).launches == 1
    before = ga.counters()
    assert doubled.data_ptr
    assert (ga.counters() - before).launches == 0
    ga.synchronize()
    assert (ga.counters() - before).launches == 1
    assert float(table[5, 2]) == 3


@pytest.mark.no_device
def test_benchmark_reports_seconds_for_one_call(monkeypatch):
    clock = [0.0]
    durations = itertools.chain([2.0], itertools.repeat(2**-12))

    def work():
        clock[0] += next(durations)

    monkeypatch.setattr(_measuring.time, "perf_counter", lambda: clock[0])
    timing = ga.benchmark(work)
    assert (timing.first, timing.median, timing.best) == (2.0, 2**-12, 2**-12)
    assert repr(timing).startswith("244 µs a call (best 244 µs, first 2 s;")


def test_benchmark_keeps_only_a_few_large_results(monkeypatch):
    monkeypatch.setattr(ga.config, "memory_limit", ga.memory.info().resident_bytes + 2**28)
    assert ga.benchmark(lambda: {"kept": [ga.empty(2**22)]}).calls > 3


def test_benchmark_refuses_a_result_in_place_of_a_function():
    with pytest.raises(TypeError, match="lambda"):
        ga.benchmark(ga.ones(3) + 1)
