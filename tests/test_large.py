"""Arrays with more elements than 32 bits can count."""

import numpy as np
import pytest

import gpuarr as ga
from support import assert_same

pytestmark = pytest.mark.large

SIZE = 2**32 + 1000
LANDMARKS = [0, 2**31 - 1, 2**31, 2**32 - 1, 2**32, SIZE - 1]


def at_landmarks(x):
    return [x.item(position) for position in LANDMARKS]


def test_creation_fill_and_indexing():
    x = ga.ones(SIZE, "int8")
    assert x.size == len(x) == x.nbytes == SIZE
    assert at_landmarks(x) == [1] * 6
    x.fill(2)
    x[2**32 :] = 3
    x[2**31] = 4
    assert at_landmarks(x) == [2, 2, 4, 2, 3, 3]
    assert_same(x[:: 2**31], np.array([2, 4, 3], "int8"))
    assert_same(x.reshape(2, -1)[::-1, -1], np.array([3, 2], "int8"))
    assert str(x) == "[2 2 2 ... 3 3 3]"


def test_elementwise_on_a_sequence():
    x = ga.arange(SIZE, dtype="uint8")
    x += 7
    rows = x[::-1].reshape(-1, 2)
    rows ^= ga.asarray([0x10, 0x01], "uint8")
    assert at_landmarks(x) == [(i + 7) % 256 ^ (0x10 if i % 2 else 0x01) for i in LANDMARKS]


def test_transfer_there_and_back():
    a = np.zeros(SIZE, "uint8")
    a[LANDMARKS] = marks = [1, 2, 3, 4, 5, 6]
    x = ga.asarray(a)
    del a
    assert at_landmarks(x) == marks
    back = x.get()
    assert at_landmarks(back) == marks
    assert np.count_nonzero(back) == len(marks)
