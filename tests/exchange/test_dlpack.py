import sys
import threading

import numpy as np
import pytest

import gpuarr as ga
from support import ALL_DTYPES, assert_same, assert_same_layout, random_array

VIEWS = [
    lambda m: m,
    lambda m: m.T,
    lambda m: m[1:, ::-2],
    lambda m: m[:0],
    lambda m: m[2, 3, ...],
]


class Relay:
    """Stands for another library, so that even our own arrays go through a capsule."""

    def __init__(self, array, **options):
        self.array, self.options = array, options

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options | self.options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class LegacyRelay(Relay):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


@pytest.mark.parametrize("relay", [Relay, LegacyRelay, lambda x: x])
def test_round_trip_shares_memory(relay):
    for dtype in ALL_DTYPES:
        a = random_array((4, 5), dtype)
        x = ga.asarray(a)
        for view in VIEWS:
            y = ga.from_dlpack(relay(view(x)))
            assert_same_layout(y, view(a))
            assert y.device == x.device
            view(a)[...] = y[...] = 1
            assert_same(x, a)


@pytest.mark.no_device
@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_numpy_shares_memory_in_both_directions(dtype):
    a = random_array((4, 5), dtype)
    x = ga.asarray(a)
    for view in VIEWS:
        imported, exported = ga.from_dlpack(view(a)), np.from_dlpack(view(x))
        assert_same_layout(imported, view(a))
        assert_same_layout(view(x), exported)
        if exported.size:
            assert imported.data_ptr == view(a).ctypes.data
            assert exported.ctypes.data == view(x).data_ptr


def test_overlap_is_seen_through_a_capsule():
    x = ga.arange(100_000)
    x[...] = ga.from_dlpack(Relay(x))[::-1]
    assert_same(x, np.arange(100_000)[::-1])


def test_read_only_flag_travels():
    x = ga.broadcast_to(ga.arange(3), (2, 3))
    y = ga.from_dlpack(Relay(x))
    assert not y.flags.writeable
    with pytest.raises(ValueError, match="writeable"):
        y.flags.writeable = True
    with pytest.raises(BufferError, match="read-only"):
        x.__dlpack__()


def test_copies_and_values_are_not_shared():
    x = ga.zeros(3)
    value = x[0]
    ga.from_dlpack(x, copy=True).fill(1)
    ga.from_dlpack(Relay(x), copy=True).fill(1)
    ga.from_dlpack(Relay(x, copy=True)).fill(1)
    ga.from_dlpack(LegacyRelay(value)).fill(1)
    assert x.tolist() == [0, 0, 0]
    assert value.item() == 0


def test_changing_device_copies(device):
    a = random_array((3, 4)).T
    x = ga.from_dlpack(a, device=device)
    assert x.device == device
    assert_same_layout(x, np.from_dlpack(x, device="cpu"))
    assert_same(x, a)


@pytest.mark.gpu
def test_changing_device_without_a_copy_is_refused(device):
    with pytest.raises(BufferError, match="without a copy"):
        ga.from_dlpack(np.zeros(2), device=device, copy=False)
    with pytest.raises(BufferError, match="without a copy"):
        ga.zeros(2).__dlpack__(dl_device=(1, 0), copy=False)


@pytest.mark.no_device
def test_misaligned_memory_is_copied():
    a = np.zeros(97, "uint8")[1:].view("float64").reshape(3, 4).T[::-1]
    a[...] = random_array(a.shape)
    assert_same(ga.from_dlpack(a), a)
    with pytest.raises(BufferError, match="aligned"):
        ga.from_dlpack(a, copy=False)


@pytest.mark.no_device
def test_import_holds_the_producer_until_the_last_view_dies():
    a = np.arange(5.0)
    before = sys.getrefcount(a)
    view = ga.from_dlpack(a)[1:]
    assert sys.getrefcount(a) > before
    del view
    assert sys.getrefcount(a) == before


@pytest.mark.parametrize(
    "borrow",
    [
        lambda x: x.__dlpack__(),
        lambda x: x.__dlpack__(max_version=(1, 3)),
        lambda x: ga.from_dlpack(Relay(x)),
    ],
)
def test_export_wakes_the_array_and_keeps_memory_behind_it_until_released(borrow):
    x = ga.ones(1 << 20)
    x.pause()
    borrowers = [borrow(x)]
    assert not x.is_paused
    assert x.pause().remapped_bytes == x.nbytes
    x.resume()

    releaser = threading.Thread(target=borrowers.clear)
    releaser.start()
    releaser.join()
    report = x.pause()
    assert (report.paused_bytes, report.remapped_bytes) == (x.nbytes, 0)


def test_capsule_is_named_by_version_and_consumed_once():
    x = ga.zeros(2)
    assert '"dltensor"' in repr(x.__dlpack__(max_version=(0, 8)))
    capsule = x.__dlpack__(max_version=(1, 0))
    assert '"dltensor_versioned"' in repr(capsule)

    producer = Relay(x)
    producer.__dlpack__ = lambda **options: capsule
    ga.from_dlpack(producer)
    with pytest.raises(BufferError, match="unused"):
        ga.from_dlpack(producer)


@pytest.mark.no_device
def test_bad_requests():
    x = ga.zeros(2)
    with pytest.raises(ValueError, match="stream=None"):
        x.__dlpack__(stream=1)
    with pytest.raises(BufferError, match="neither the CPU nor a CUDA GPU"):
        x.__dlpack__(dl_device=(10, 0))
    with pytest.raises(AttributeError, match="asarray"):
        ga.from_dlpack([1, 2])
