"""Pickles hold a view's own elements, and load wherever gpuarr runs."""

import base64
import pickle

import numpy as np
import pytest

import gpuarr as ga
from layouts import LAYOUTS, laid_out
from support import ALL_DTYPES, assert_same, assert_same_layout, random_array

# An int16 matrix in Fortran order, with "cuda:63" as its device. It must load for ever.
FORMAT_1 = (
    "gASVxQAAAAAAAACMEGdwdWFyci5fcGlja2xpbmeUjAdyZXN0b3JllJOUjBZudW1weS5fY29yZS5tdWx0aWFycmF5lIwM"
    "X3JlY29uc3RydWN0lJOUjAVudW1weZSMB25kYXJyYXmUk5RLAIWUQwFilIeUUpQoSwFLAksDhpRoBowFZHR5cGWUk5SM"
    "AmkylImIh5RSlChLA4wBPJROTk5K/////0r/////SwB0lGKIQwwBAAQAAgAFAAMABgCUdJRijAdjdWRhOjYzlImHlFKU"
    "Lg=="
)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_round_trip(protocol, dtype, device):
    for shape in [(), (0, 2), (3, 4, 5)]:
        host = random_array(shape, dtype)
        for layout in LAYOUTS:
            loaded = pickle.loads(pickle.dumps(laid_out(host, layout), protocol))
            assert_same(loaded, host)
            assert loaded.device == device
            assert loaded.flags.writeable


def test_fortran_order_and_scalars_stay_what_they_are():
    host = np.asfortranarray(random_array((3, 4)))
    x, total = pickle.loads(pickle.dumps((ga.asarray(host), ga.ones(3).sum())))
    assert_same_layout(x, host)
    assert ga.isscalar(total)
    assert total == 3


def test_a_view_takes_only_its_own_elements():
    assert len(ga.zeros(10**6)[::100_000].dumps()) < 500


def test_elements_can_travel_out_of_band():
    host, buffers = random_array(10_000), []
    octets = pickle.dumps(ga.asarray(host), 5, buffer_callback=buffers.append)
    assert len(octets) < 500
    assert_same(pickle.loads(octets, buffers=buffers), host)


def test_a_stored_pickle_from_a_gpu_that_is_not_here_loads(device):
    loaded = pickle.loads(base64.b64decode(FORMAT_1))
    assert_same_layout(loaded, np.array([[1, 2, 3], [4, 5, 6]], "int16", order="F"))
    assert loaded.device == device


@pytest.mark.gpu
def test_the_default_device_is_the_loaders_and_any_other_is_kept(monkeypatch):
    octets = pickle.dumps([ga.ones(2), ga.ones(2, device="cpu")])
    assert [x.device for x in pickle.loads(octets)] == ["cuda:0", "cpu"]
    monkeypatch.setattr(ga.config, "device", "cpu")
    assert [x.device for x in pickle.loads(octets)] == ["cpu", "cpu"]


def test_dump_writes_a_pickle(tmp_path):
    ga.arange(3).dump(tmp_path / "a")
    assert_same(ga.load(tmp_path / "a", allow_pickle=True), np.arange(3))
