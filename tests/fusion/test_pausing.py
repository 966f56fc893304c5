"""Pausing and resuming work as they do without fusion, whatever is pending."""

import numpy as np
import pytest

import gpuarr as ga
from fusion.observing import MIB, configured, leave_room
from support import assert_same, random_array

pytestmark = pytest.mark.usefixtures("empty_pool")


@pytest.fixture
def host():
    return random_array(4 * MIB // 8)


def resident_bytes():
    return ga.memory.info().resident_bytes


def test_pausing_everything_leaves_nothing_resident(host):
    x = ga.asarray(host)
    results = [x * 2, (x + 1)[::2], x[:3] - 1, ga.asarray(host) + 1]
    x += x * 2
    ga.pause()
    assert all(array.is_paused for array in [x, *results])
    ga.synchronize()
    assert (resident_bytes(), ga.memory.info().cached_bytes) == (0, 0)
    wanted = [host + host * 2, host * 2, (host + 1)[::2], host[:3] - 1, host + 1]
    for got, want in zip([x, *results], wanted, strict=True):
        assert_same(got, want)


def test_pausing_everything_needs_no_room_for_what_is_pending(host):
    x = ga.asarray(host)
    results = [x + value for value in range(4)]
    leave_room(0)
    ga.pause()
    assert resident_bytes() == 0
    ga.memory.set_limit(None)
    for value, result in enumerate(results):
        assert_same(result, host + value)


@pytest.mark.parametrize(
    "steps",
    [
        "x.pause()",
        "y.pause()",
        "y[::2].pause()",
        "y.pause(); y.resume()",
        "y.pause(); y.get()",
        "y.pause(); z.get()",
        "x.pause(); y.get()",
        "x.pause(); z.sum()",
        "x.pause(); ga.synchronize()",
        "x.pause(); z = x + 1",
        "x.pause(); x[0] = 1",
        "x += x * 2; x.pause()",
        "x.pause(); x += x * 2",
        "x.pause(to='discard')",
        "y.pause(to='discard')",
        "ga.pause(); ga.resume()",
        "ga.pause(); y.resume()",
        "ga.pause(); z.get()",
        "ga.pause(); z = y * 2",
        "ga.pause(); y.shape, y.strides, y[1:], repr(y)",
        "ga.pause(to='discard'); x.resume()",
    ],
)
def test_the_same_arrays_are_paused_as_without_fusion(host, steps):
    def outcome():
        names = {"ga": ga, "x": ga.asarray(host)}
        exec(f"y = x * 2; z = y + 1; {steps}", names)
        paused = [name for name in "xyz" if names[name].is_paused]
        ga.resume()
        return paused, [names[name].get() for name in "xyz"]

    paused, values = outcome()
    with configured(fuse=False):
        wanted_paused, wanted_values = outcome()
    assert paused == wanted_paused
    np.testing.assert_array_equal(values, wanted_values)


@pytest.mark.parametrize("pause", [ga.ndarray.pause, lambda x: ga.pause()], ids=["one", "all"])
def test_a_small_result_does_not_bring_back_its_big_input(host, pause):
    x = ga.asarray(host)
    small, element = x[:4] * 2, x[9]
    pause(x)
    ga.memory.reset_peak()
    before = resident_bytes()
    assert_same(small, host[:4] * 2)
    assert_same(element, host[9])
    assert x.is_paused
    assert ga.memory.info().peak_bytes < before + MIB


def test_synchronizing_does_not_resume_the_input_of_a_larger_result():
    x = ga.asarray(np.arange(200.0))
    outer = x[:, None] * x
    x.pause()
    ga.synchronize()
    assert x.is_paused
    assert float(outer[2, 3]) == 6


def test_pausing_an_input_frees_its_memory(host):
    x = ga.asarray(host)
    result = x > 0
    assert x.pause().freed_bytes >= x.nbytes
    assert_same(result, host > 0)


def test_pausing_a_result_leaves_nothing_of_its_dropped_input(host):
    before = resident_bytes()
    result = ga.asarray(host) * 2
    result.pause()
    assert resident_bytes() == before
    assert_same(result, host * 2)


def test_discarding_everything_discards_pending_results(host):
    result = ga.asarray(host) + 1
    ga.pause(to="discard")
    assert (resident_bytes(), ga.memory.info().host_bytes) == (0, 0)
    with pytest.raises(ga.DiscardedError):
        result.get()
    ga.resume()
    assert_same(result, np.zeros_like(host))


def test_discarding_a_result_harms_neither_its_input_nor_its_readers(host):
    x = ga.asarray(host)
    middle = x * 2
    last = middle + 1
    middle.pause(to="discard")
    middle.resume()
    assert_same(last, host * 2 + 1)
    assert_same(middle, np.zeros_like(host))
    assert_same(x, host)


def test_deleting_paused_results_frees_their_copies(host):
    ga.pause()
    before = ga.memory.info().host_bytes
    result = ga.asarray(host) * 2
    ga.pause()
    del result
    assert ga.memory.info().host_bytes == before
