"""Arrays in the messages and spill files of `dask.distributed`."""

import numpy as np
import pytest
from distributed.protocol import deserialize_bytes, serialize, serialize_bytes

import gpuarr as ga
from support import ALL_DTYPES, assert_same, assert_same_layout, random_array


def round_trip(x):
    return deserialize_bytes(serialize_bytes(x, serializers=["dask"], on_error="raise"))


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_every_dtype(dtype, device):
    values = random_array((3, 5), dtype)
    got = round_trip(ga.asarray(values))
    assert_same(got, values)
    assert got.device == device
    assert got.flags.writeable


@pytest.mark.parametrize(
    "code", ["x[::-1, ::2]", "x.transpose(1, 0, 2)", "x[:0]", "x[0, 0, 0, ...]", "x * 2"]
)
def test_views_and_pending_arrays(code):
    x = random_array((2, 3, 4))
    assert_same(round_trip(eval(code, {"x": ga.asarray(x)})), eval(code))


def test_fortran_order_is_kept():
    values = np.asfortranarray(random_array((3, 5)))
    assert_same_layout(round_trip(ga.asarray(values)), values)


def test_a_scalar_stays_one():
    assert hash(round_trip(ga.arange(4).sum())) == hash(6)


def test_a_named_device_is_kept():
    assert round_trip(ga.ones(3, device="cpu")).device == "cpu"


def test_a_broadcast_travels_as_its_distinct_elements():
    x = ga.broadcast_to(ga.arange(5.0), (1000, 5))
    _, frames = serialize(x)
    assert [frame.nbytes for frame in frames] == [40]
    assert_same_layout(round_trip(x), np.broadcast_to(np.arange(5.0), (1000, 5)))
