from pathlib import Path

import numpy as np
import pytest

import gpuarr as ga
from memory.observing import MIB, mapped_bytes, megabytes, process_host_bytes
from support import assert_same, random_array


@pytest.mark.parametrize("size", [1, 1000, MIB // 8, MIB // 8 + 1, 5 * MIB + 3])
def test_contents_address_and_views_survive(size):
    host = random_array(size)
    array = ga.asarray(host)
    view, address = array[::-3], array.data_ptr
    assert array.pause().paused_bytes == host.nbytes
    assert array.is_paused
    assert view.is_paused
    neighbour = ga.ones(size)
    view.resume()
    assert not array.is_paused
    assert array.data_ptr == address
    assert_same(array, host)
    assert_same(view, host[::-3])
    assert_same(neighbour, np.ones(size))


def test_a_whole_pause_unmaps_everything_and_accounts_for_it():
    hosts = [random_array(size, seed=size) for size in (3, 500, 70_000, 400_000, 3 * MIB)]
    arrays = [ga.asarray(host) for host in hosts]
    ga.ones(MIB).sum()  # leaves memory in the cache
    before = ga.memory.info()
    report = ga.pause()
    during = ga.memory.info()
    assert report.freed_bytes >= before.resident_bytes + before.cached_bytes
    assert (during.resident_bytes, during.cached_bytes) == (0, 0)
    assert during.paused_bytes == during.host_bytes == before.resident_bytes
    ga.resume()
    after = ga.memory.info()
    assert (after.resident_bytes, after.paused_bytes) == (before.resident_bytes, 0)
    for array, host in zip(arrays, hosts, strict=True):
        assert not array.is_paused
        assert_same(array, host)


def test_many_arrays_of_mixed_sizes():
    rng = np.random.default_rng(7)
    hosts = [rng.integers(0, 255, int(size), np.uint8) for size in 2 ** rng.uniform(0, 22, 300)]
    arrays = [ga.asarray(host) for host in hosts]
    for _ in range(2):
        ga.pause()
        ga.resume()
    for array, host in zip(arrays, hosts, strict=True):
        assert_same(array, host)


@pytest.mark.parametrize(
    "use",
    [
        lambda x: x + x,
        lambda x: x.sum(),
        lambda x: x.get(),
        lambda x: x[5],
        lambda x: x.astype("float32"),
        lambda x: x.__setitem__(0, 0),
        lambda x: ga.negative(x[:1], out=x[:1]),
        lambda x: x.__dlpack__(),
    ],
)
def test_use_resumes_only_what_is_used(use):
    array, other = ga.arange(MIB), ga.arange(MIB)
    ga.pause()
    use(array)
    assert not array.is_paused
    assert other.is_paused
    assert_same(array, np.arange(MIB))


def test_looking_does_not_resume():
    array = ga.ones((300, 1000))
    array.pause()
    assert (array.shape, array.dtype, array.T[2:].shape) == ((300, 1000), "float64", (998, 300))
    assert "paused" in repr(array)
    assert array.is_paused


def test_pause_waits_for_queued_work():
    array = ga.zeros(4 * MIB, "float32")
    for _ in range(20):
        array += 1
    array.pause()
    assert (float(array.min()), float(array.max())) == (20, 20)


def test_calls_are_idempotent():
    array = ga.asarray(megabytes(4))
    array.resume()
    assert array.pause().freed_bytes == 4 * MIB
    again = array.pause()
    assert (again.freed_bytes, again.paused_bytes) == (0, 0)
    for call in (ga.pause, ga.pause, ga.resume, ga.resume, array.resume):
        call()
    assert_same(array, megabytes(4))


def test_a_discarded_array_raises_until_it_is_resumed_as_zeros():
    array = ga.ones(MIB)
    assert array.pause(to="discard").freed_bytes == array.nbytes
    assert array.is_paused
    assert ga.memory.info().host_bytes == 0
    for use in (array.sum, array.get, lambda: array + 1, lambda: array.fill(2), array.__dlpack__):
        with pytest.raises(ga.DiscardedError, match="resume"):
            use()
    array.pause(to="host")
    with pytest.raises(ga.DiscardedError):
        array.sum()
    array.resume()
    assert_same(array, np.zeros(MIB))


def test_discarding_a_paused_array_drops_its_backup():
    array = ga.ones(MIB)
    array.pause()
    array.pause(to="discard")
    assert ga.memory.info().host_bytes == 0
    ga.resume()
    assert not array.any()


def test_discarding_never_harms_a_neighbour_in_the_slab():
    arrays = [ga.full(33, value) for value in range(1, 10)]
    arrays[2].pause()
    arrays[4].pause(to="discard")
    assert [array.is_paused for array in arrays].count(True) == 2
    ga.pause()
    ga.resume()
    assert [int(array.sum()) // 33 for array in arrays] == [1, 2, 3, 4, 0, 6, 7, 8, 9]


def test_new_arrays_never_land_on_paused_ones():
    old = [ga.full(100, value) for value in range(20)]
    del old[::2]
    ga.pause()
    old[0].resume()
    new = [ga.full(100, -1) for _ in range(40)]
    assert [int(array.min()) for array in old] == list(range(1, 20, 2))
    assert all(int(array.max()) == -1 for array in new)


@pytest.mark.parametrize("count", [1, 8])
def test_a_resume_without_room_changes_nothing_and_can_be_retried(count):
    hosts = [megabytes(32 // count, seed) for seed in range(count)]
    arrays = [ga.asarray(host) for host in hosts]
    ga.pause()
    ga.memory.set_limit(20 * MIB)
    for _ in range(2):
        with pytest.raises(ga.OutOfMemoryError, match=r"limit of 20\.00 MiB"):
            ga.resume()
        assert all(array.is_paused for array in arrays)
        assert mapped_bytes() == 0
    ga.memory.set_limit(None)
    ga.resume()
    for array, host in zip(arrays, hosts, strict=True):
        assert_same(array, host)


def test_an_operation_that_cannot_resume_its_operands_leaves_them_paused():
    first, second = ga.ones(MIB), ga.ones(MIB)
    ga.pause()
    ga.memory.set_limit(12 * MIB)
    with pytest.raises(ga.OutOfMemoryError):
        first += second
    assert first.is_paused
    assert second.is_paused
    assert float(first.sum()) == MIB


@pytest.mark.parametrize("size", [40_000, MIB, 128 * MIB])
def test_backups_take_their_size_and_go_back_to_the_system(size):
    arrays = [ga.ones(size, "uint8") for _ in range(128 * MIB // size)]
    ga.pause()
    with_backups = process_host_bytes()
    del arrays
    assert ga.memory.info().paused_bytes == 0
    assert 120 * MIB < with_backups - process_host_bytes() < 150 * MIB


@pytest.mark.no_device
def test_a_pause_that_the_host_has_no_room_for_changes_nothing():
    # Never touched, these take no memory, but their backups would.
    fields = dict(line.split(":") for line in Path("/proc/meminfo").read_text().splitlines())
    kibibytes = sum(int(fields[name].split()[0]) for name in ("MemTotal", "SwapTotal"))
    untouched = [ga.empty(kibibytes * 256, "uint8") for _ in range(5)]
    array = ga.arange(1000)
    with pytest.raises(ga.OutOfMemoryError, match="host memory"):
        ga.pause()
    assert not any(x.is_paused for x in [array, *untouched])
    assert_same(array, np.arange(1000))


def test_an_unknown_target_is_refused():
    array = ga.ones(3)
    for pause in (array.pause, ga.pause):
        with pytest.raises(ValueError, match="'host'"):
            pause(to="tape")
    assert not array.is_paused


@pytest.mark.parametrize("target", ["host", "disk", "discard"])
def test_a_paused_array_can_be_deleted_and_its_room_used(target):
    arrays = [ga.ones(size) for size in (5, MIB)]
    ga.pause(to=target)
    arrays.clear()
    assert ga.memory.info().paused_bytes == 0
    ga.resume()
    assert mapped_bytes() == 0
    assert float(ga.ones(MIB).sum()) == MIB


def test_a_resume_gives_the_backups_back_to_the_system(device):
    array = ga.ones(128 * MIB, "uint8")
    with ga.paused():
        pass  # pins the buffers of a transfer
    before = process_host_bytes()
    with ga.paused():
        assert device == "cpu" or process_host_bytes() - before > 120 * MIB
    assert process_host_bytes() - before < 8 * MIB
    assert array.all()


def test_threads_that_free_large_backups_spare_their_neighbours():
    sizes = [100, 40_000, 2 * MIB, 5 * MIB + 1, 260 * MIB + 4097]
    resumed, neighbours = [], []
    for size in sizes:
        with ga.memory.region("resumed"):
            resumed.append(ga.full(size, 1, "uint8"))
        neighbours.append(ga.full(3 * MIB + 1, 2, "uint8"))
        resumed[-1].pause()
        neighbours[-1].pause()
    ga.resume("resumed")
    assert ga.memory.info().host_bytes == sum(array.nbytes for array in neighbours)
    assert all((array == 1).all() for array in resumed)
    assert all((array == 2).all() for array in neighbours)
