"""Streams, events, and the ordering of arrays between streams."""

import threading

import numpy as np
import pytest

import delays
import gpuarr as ga
from delays import SEVENS, copy_late, twice
from gpuarr._core import stream_waits
from gpuarr.cuda import Event, Stream, current_stream
from support import assert_same, random_array


def stored(a):
    x = ga.asarray(a)
    ga.synchronize()
    return x


def test_with_makes_a_stream_current_for_this_thread(device):
    default, outer, inner = current_stream(), Stream(), Stream()
    assert len({default, outer, inner}) == 3
    assert outer.device == device
    seen = []
    with outer:
        with inner, inner:
            assert current_stream() == inner
        other = threading.Thread(target=lambda: seen.append(current_stream()))
        other.start()
        other.join()
        assert current_stream() == outer
    assert seen == [default] == [current_stream()]


def test_leaving_out_of_turn_is_refused():
    outer, inner = Stream(), Stream()
    with outer, inner, pytest.raises(RuntimeError, match="last first"):
        outer.__exit__(None, None, None)


def test_any_number_of_streams_may_exist():
    x = stored(np.zeros(5))
    for stream in [Stream() for _ in range(100)]:
        with stream:
            x += 1
    assert_same(x, np.full(5, 100.0))


PROGRAMS = [
    "xp.sort(a, axis=None)",
    "xp.cumsum(a)",
    "a[a > 0]",
    "(a * 2).max(axis=0)",
    "xp.median(a, axis=1)",
    "xp.bincount((a > 0).ravel())",
    "xp.roll(a, 3, 1) + 1",
    "a @ a.T",
    "xp.fft.irfft(xp.fft.rfft(a))",
    "xp.linalg.solve(a + 9000 * xp.eye(len(a)), a)",
]


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize("side", [40, 1100])
def test_every_kind_of_work_runs_between_streams(program, side):
    a = random_array((side, side)).round()
    with Stream():
        x = ga.asarray(a)
    with Stream():
        result = eval(program, {"xp": ga, "a": x})
    with Stream():
        assert_same(result, eval(program, {"xp": np, "a": a}), atol=1e-9)


def waits_of(stream, work):
    before = stream_waits()
    with stream:
        work()
    stream.synchronize()
    return stream_waits() - before


def test_a_stream_waits_only_for_what_it_depends_on():
    first, second, third = Stream(), Stream(), Stream()
    with first:
        x, y = stored(np.ones(10)), stored(np.ones(10))
    assert waits_of(second, x.sum) == 1
    assert waits_of(second, y.sum) == 0  # it has waited since that was written
    assert waits_of(third, x.sum) == 1  # for the writer, but not for the other reader
    assert waits_of(first, lambda: x.fill(2)) == 2
    assert waits_of(first, x.sum) == 0


def test_unrelated_streams_never_wait_for_each_other():
    streams = [Stream(), Stream()]

    def work():
        for size in (100, 300_000):
            assert float((ga.arange(size) * 0 + 1).cumsum().max()) == size

    for stream in streams:  # their caches may have come from other streams' arrays
        waits_of(stream, work)
    assert [waits_of(stream, work) for stream in streams * 3] == [0] * 6


def test_freed_memory_waits_for_its_last_reader():
    owner, reader = Stream(), Stream()
    ga.memory.trim()
    with owner:
        x = stored(np.ones(1 << 20))
    address = x.data_ptr
    waits_of(reader, x.sum)
    del x
    addresses = []
    assert waits_of(owner, lambda: addresses.append(ga.empty(1 << 20).data_ptr)) == 1
    assert addresses == [address]


def test_a_stream_computes_only_its_own_pending_arrays(monkeypatch):
    monkeypatch.setattr(ga.config, "fuse", True)
    x, stream = stored(np.ones(10)), Stream()
    with stream:
        ours = x + 1
    others = x + 2
    stream.record()
    assert ga.explain(ours).endswith("stored")
    assert "pending" in ga.explain(others)


def test_pausing_covers_every_stream():
    with Stream():
        x = ga.arange(1 << 19) * 2
    with Stream():
        x += 1
        ga.pause()
    with Stream():
        ga.resume()
    assert_same(x, np.arange(1 << 19) * 2 + 1)


def test_threads_with_their_own_streams_share_an_array():
    x, totals = ga.arange(1 << 16) * 3, []

    def work(number):
        with Stream():
            totals.extend(int((x + number).sum()) - number * x.size for _ in range(50))

    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert totals == [3 * sum(range(1 << 16))] * 200


def test_an_event_is_reached_until_it_is_recorded():
    event = Event()
    assert event.query()
    event.synchronize()
    Stream().wait_event(event)
    with pytest.raises(ValueError, match="must have been recorded"):
        Event().record().seconds_since(event)


def test_to_device_takes_a_stream(device):
    x = ga.arange(5, device="cpu")
    assert_same(x.to_device(device, stream=Stream()), np.arange(5))
    with pytest.raises(ValueError, match=r"gpuarr\.cuda\.Stream"):
        x.to_device(device, stream=3)


@pytest.mark.no_device
def test_a_stream_of_the_cpu_has_no_handle():
    with pytest.raises(ValueError, match="no CUDA stream"):
        _ = Stream().ptr


READS = {
    "download": lambda x: x,
    "elementwise": lambda x: x * 1,
    "reduction": lambda x: x[None].max(axis=0),
    "sort": ga.sort,
    "gather": lambda x: x[x > 0],
    "vendor": lambda x: (ga.ones((8, 1)) * x).T @ ga.full(8, 0.125),
    "pause": lambda x: (x.pause(), x)[1],
}


@pytest.mark.gpu
@pytest.mark.parametrize("read", READS.values(), ids=READS)
@pytest.mark.parametrize("roles", ["default-own", "own-default", "own-own"])
def test_a_read_follows_a_write_on_another_stream(read, roles):
    writer, reader = (Stream() if role == "own" else current_stream() for role in roles.split("-"))

    @twice
    def _():
        x = delays.zeros()
        with writer:
            copy_late(x)
        with reader:
            assert read(x).tolist() == SEVENS


@pytest.mark.gpu
def test_a_write_follows_a_read_on_another_stream():
    reader, writer = Stream(), Stream()

    @twice
    def _():
        x, seen = stored(np.array(SEVENS, "int32")), delays.zeros()
        with reader:
            copy_late(seen, x)
        with writer:
            x.fill(1)
        assert seen.tolist() == SEVENS


@pytest.mark.gpu
def test_memory_is_not_reused_under_a_reader():
    reader = Stream()

    @twice
    def _():
        x, seen = stored(np.full(1 << 20, 7, "int32")), delays.zeros()
        address = x.data_ptr
        with reader:
            copy_late(seen, x)
        del x
        others = []
        while not others or others[-1].data_ptr != address:
            assert len(others) < 1000
            others.append(ga.empty(1 << 20, "int32"))
        others[-1].fill(1)
        assert seen.tolist() == SEVENS


@pytest.mark.gpu
def test_streams_overlap():
    busy, free = Stream(), Stream()
    for seconds in (0, 2):
        x = delays.zeros()
        with busy:
            copy_late(x, seconds=seconds)
        with free:
            assert int(ga.arange(10).sum()) == 45
        assert seconds == 0 or not busy.query()
    busy.synchronize()
    assert busy.query()


@pytest.mark.gpu
def test_events_order_and_time_streams():
    first, second, x = Stream(), Stream(), delays.zeros()
    copy_late(x, seconds=0)
    start = first.record()
    with first:
        copy_late(x)
    second.wait_stream(first)
    assert second.record().seconds_since(start) >= 0.99 * delays.SECONDS
    assert start.query()
