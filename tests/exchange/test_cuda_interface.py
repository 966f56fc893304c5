"""`__cuda_array_interface__`, with no other library."""

import gc
import weakref

import numpy as np
import pytest

import delays
import gpuarr as ga
from delays import SEVENS, copy_late, twice
from gpuarr.cuda import Stream
from support import ALL_DTYPES, assert_same, random_array


class Described:
    """Has nothing but the interface."""

    def __init__(self, x, **changes):
        self.x = x
        self.__cuda_array_interface__ = getattr(x, "__cuda_array_interface__", {}) | changes


@pytest.mark.no_device
def test_an_array_on_the_cpu_has_none():
    assert not hasattr(ga.ones(3), "__cuda_array_interface__")


SOUND = {"shape": (2,), "typestr": "<f4", "data": (4096, False), "version": 3}


@pytest.mark.parametrize(
    ("interface", "error", "words"),
    [
        ({"shape": (2,)}, ValueError, "lacks"),
        (SOUND | {"version": 4}, ValueError, "version 4"),
        (SOUND | {"mask": object()}, TypeError, "masked"),
        (SOUND | {"typestr": ">f4"}, TypeError, "other order"),
        (SOUND | {"typestr": "<M8[s]"}, TypeError, "datetime"),
        (SOUND | {"stream": 0}, ValueError, "not a stream"),
        (SOUND | {"shape": (-1,)}, ValueError, "negative"),
        (SOUND | {"strides": (4, 4)}, ValueError, "do not go with"),
        (SOUND | {"shape": (9,), "strides": (2**62,)}, ValueError, "beyond any memory"),
    ],
)
def test_a_bad_interface_is_refused(interface, error, words):
    with pytest.raises(error, match=words):
        ga.asarray(Described(None, **interface))


def test_an_import_reads_the_interface_once():
    class Counting:
        reads = 0

        @property
        def __cuda_array_interface__(self):
            self.reads += 1
            return SOUND | {"shape": (0,)}

    producer = Counting()
    assert ga.asarray(producer).base is producer
    assert producer.reads == 1


@pytest.mark.gpu
def test_memory_that_is_not_the_gpus_is_refused():
    host, x = np.ones(2, "f4"), ga.ones(2, "f4")
    for changes in ({"data": (host.ctypes.data, False)}, {"data": (0, False)}, {"shape": (2**42,)}):
        with pytest.raises(ValueError, match="not within a GPU's memory"):
            ga.asarray(Described(x, **changes))


@pytest.mark.gpu
def test_the_description():
    x = ga.ones((4, 6), "float32") + 1
    assert x.__cuda_array_interface__ == {
        "version": 3,
        "shape": (4, 6),
        "typestr": "<f4",
        "descr": [("", "<f4")],
        "data": (x.data_ptr, False),
        "strides": None,
        "stream": 1,
    }
    assert x[::-1, ::2].__cuda_array_interface__["strides"] == (-24, 8)
    assert x[:0].__cuda_array_interface__["data"] == (0, False)
    assert x.sum().__cuda_array_interface__["data"][1] is True
    with Stream() as stream:
        assert x.__cuda_array_interface__["stream"] == stream.ptr


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", ALL_DTYPES)
@pytest.mark.parametrize("key", [..., np.s_[::-1, 1::2], np.s_[:0], np.s_[1, 2, ...]], ids=str)
def test_memory_is_shared(dtype, key):
    a = random_array((4, 6), dtype)
    x = ga.asarray(a)
    y = ga.asarray(Described(x[key]), copy=False)
    assert_same(y, a[key])
    later = x * 1
    y[...] = 1
    assert_same(later, a * 1)
    a[key] = 1
    assert_same(x, a)


@pytest.mark.gpu
def test_it_is_an_operand_and_an_index():
    x = ga.arange(4)
    assert_same(x + Described(x), np.arange(4) * 2)
    assert_same(x[Described(x[::-1])], np.arange(4)[::-1])
    assert ga.may_share_memory(x, Described(x))


@pytest.mark.gpu
def test_read_only_memory_stays_so():
    y = ga.asarray(Described(ga.broadcast_to(ga.arange(3), (2, 3))))
    with pytest.raises(ValueError, match="read-only"):
        y[0] = 1


@pytest.mark.gpu
def test_a_field_of_packed_records_is_copied():
    records = np.zeros(5, [("value", "<f8"), ("flag", "u1")])
    records["value"] = range(5)
    field = Described(ga.asarray(records.view("u1")), shape=(5,), typestr="<f8", strides=(9,))
    assert_same(ga.asarray(field), records["value"])
    with pytest.raises(BufferError, match="not aligned"):
        ga.asarray(field, copy=False)


@pytest.mark.gpu
def test_the_producer_lives_as_long_as_any_view():
    producer = Described(ga.arange(9))
    watch, view = weakref.ref(producer), ga.asarray(producer)[2:]
    del producer
    gc.collect()
    assert watch() is not None
    assert_same(view, np.arange(2, 9))
    del view
    assert watch() is None


@pytest.mark.gpu
def test_what_was_lent_keeps_memory_behind_it_when_paused():
    x = ga.arange(1 << 20)
    y = ga.asarray(Described(x))
    x.pause()
    assert_same(y[-3:], np.arange(1 << 20)[-3:])
    x.resume()


@pytest.mark.gpu
def test_the_stream_that_we_name_covers_work_on_others():
    writer, exporter = Stream(), Stream()

    @twice
    def _():
        x = delays.zeros()
        with writer:
            copy_late(x)
        with exporter:
            described = Described(x)
        assert ga.asarray(described).tolist() == SEVENS


@pytest.mark.gpu
def test_we_hold_back_the_producers_stream():
    producer = Stream()

    @twice
    def _():
        x, seen = copy_late(delays.zeros(), seconds=0), delays.zeros()
        with producer:
            y = ga.asarray(Described(x))
        copy_late(seen, y)
        with producer:
            x.fill(1)
        assert seen.tolist() == SEVENS


@pytest.mark.gpu
def test_without_its_stream_the_same_read_comes_too_early():
    """So the tests of ordering would notice its absence."""
    writer = Stream()
    for seconds in (0, 2):
        x = delays.zeros()
        y = ga.asarray(Described(x, stream=None))
        with writer:
            copy_late(x, seconds=seconds)
        assert y.tolist() == [0] * delays.SIZE or seconds == 0
