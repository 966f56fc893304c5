"""Tokens follow an array's contents."""

import numpy as np
import pytest
from dask.base import tokenize

import gpuarr as ga
from gpuarr._dask import tokens
from support import ALL_DTYPES, random_array


@pytest.fixture(params=["downloaded", "in one block", "in many blocks"])
def any_size(request, monkeypatch):
    """Takes small arrays down the paths of large ones."""
    if request.param != "downloaded":
        monkeypatch.setattr(tokens, "_MOST_BYTES_DOWNLOADED", 0)
    if request.param == "in many blocks":
        monkeypatch.setattr(tokens, "_BLOCK_BYTES", 32)


def assert_distinct(arrays):
    assert len(set(map(tokenize, arrays))) == len(arrays)


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_a_write_to_any_element_changes_the_token(dtype):
    x = ga.zeros((3, 7), dtype)
    seen = [tokenize(x)]
    for index in np.ndindex(x.shape):
        x[index] = 1
        seen.append(tokenize(x))
        x[index] = 0
    assert len(set(seen)) == len(seen)
    assert tokenize(x, ensure_deterministic=True) == seen[0]


@pytest.mark.usefixtures("any_size")
def test_equal_arrays_have_one_token_however_they_are_held():
    values = random_array((5, 9), "int16")
    stored, paused = ga.asarray(values), ga.asarray(values)
    paused.pause()
    strided = ga.asarray(np.repeat(values, 2, axis=1))[:, 1::2]
    same = [stored, paused, strided, ga.asfortranarray(stored), (stored + 1) - 1]
    assert len(set(map(tokenize, same))) == 1


@pytest.mark.usefixtures("any_size")
def test_the_same_bytes_in_other_shapes_and_dtypes_differ():
    x = ga.zeros(16)
    assert_distinct([x, x.reshape(4, 4), x.reshape(16, 1), x.view("int64"), x.view("float32")])


@pytest.mark.usefixtures("any_size")
def test_changes_that_cancel_in_a_plain_sum_differ():
    x = ga.arange(16.0)
    swapped, negated = x.copy(), x.copy()
    swapped[[1, 2]] = x[[2, 1]]
    negated[1:3] *= -1
    assert_distinct([x, swapped, negated, -x, x[::-1], ga.roll(x, 4), ga.zeros(16), -ga.zeros(16)])


def test_broadcasts_scalars_and_empty_arrays():
    x = ga.arange(3)
    rows, columns = ga.broadcast_to(x, (3, 3)), ga.broadcast_to(x[:, None], (3, 3))
    huge = ga.broadcast_to(x, (10**15, 3))
    assert_distinct([rows, columns, huge, x[0], x[1], x[:0], x[:0, None], x[:0] * 1.0])


def test_a_large_array_needs_little_room_and_one_small_download(monkeypatch):
    x = ga.arange(2.0**11)
    pending = x[:, None] * ga.arange(2.0**12)
    summaries = []
    block_sums = tokens._block_sums
    monkeypatch.setattr(
        tokens, "_block_sums", lambda a: summaries.append(block_sums(a)) or summaries[0]
    )
    ga.memory.reset_peak()
    resident, before = ga.memory.info().resident_bytes, ga.counters()
    tokenize(pending)
    assert (ga.counters() - before).downloads == 1
    assert summaries[0].nbytes < 1000
    assert ga.memory.info().peak_bytes - resident < pending.nbytes / 2


@pytest.mark.gpu
@pytest.mark.usefixtures("any_size")
def test_devices_differ_only_by_name():
    x = ga.asarray(random_array(100))
    assert_distinct([x, x.to_device("cpu")])
    assert x.__dask_tokenize__()[2:] == x.to_device("cpu").__dask_tokenize__()[2:]
