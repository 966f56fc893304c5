"""What Dask counts for an array."""

from dask.sizeof import sizeof

import gpuarr as ga


def stored(*shape):
    x = ga.ones(shape)
    ga.synchronize()
    return x


def test_a_stored_array_counts_its_distinct_elements():
    x = stored(1000, 1000)
    assert sizeof(x) == 8_000_000
    assert sizeof(x[::2]) == 4_000_000
    assert sizeof(ga.broadcast_to(x[0], (10**9, 1000))) == 8000
    assert sizeof(x[:0]) == 0
    assert sizeof(x.sum()) == 8


def test_a_pending_array_counts_its_inputs_or_itself_and_stays_pending():
    x, y = stored(1000, 1000), stored(1000, 1000)
    before = ga.counters()
    assert sizeof(x < y) == 16_000_000
    assert sizeof(x[:10] + 1) == 80_000
    assert sizeof(x[:5, :1, None] - y) == 40_000_000
    assert (ga.counters() - before).launches == 0


def test_a_paused_array_counts_in_full_and_stays_paused():
    x = stored(1000, 1000)
    x.pause()
    assert sizeof(x) == 8_000_000
    assert x.is_paused
