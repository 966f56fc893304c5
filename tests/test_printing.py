import numpy as np
import pytest

import gpuarr as ga
from support import ALL_DTYPES, random_array

SHAPES = [(), (0,), (2, 0), (7,), (2, 3, 2), (1001,), (6, 7, 30), (2, 600)]


def assert_same_text(x, a):
    assert repr(x) == repr(a)
    assert str(x) == str(a)


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_text_is_numpys(dtype):
    for shape in SHAPES:
        a = random_array(shape, dtype)
        assert_same_text(ga.asarray(a).T, a.T)


@pytest.mark.parametrize(
    "options",
    [
        {"precision": 2, "sign": "+"},
        {"threshold": 5, "edgeitems": 1},
        {"threshold": 0, "edgeitems": 4},
        {"threshold": 2000},
        {"legacy": "1.25"},
        {"formatter": {"float": "<{:.0f}>".format}},
        {"override_repr": lambda a: f"{a.size} numbers"},
        *({"linewidth": width} for width in range(40, 100, 7)),
    ],
)
def test_print_options_are_obeyed(options):
    with np.printoptions(**options):
        for shape in SHAPES:
            a = random_array(shape, "float32")
            assert_same_text(ga.asarray(a), a)


def test_only_the_edges_are_fetched():
    row, shape = np.arange(1000.0), (10**6, 10**6, 1000)
    assert_same_text(ga.broadcast_to(row, shape), np.broadcast_to(row, shape))


@pytest.mark.parametrize(("to", "state"), [("host", "paused"), ("discard", "discarded")])
def test_printing_does_not_wake_a_paused_array(to, state):
    x = ga.zeros((2, 3), "int8")
    x.pause(to)
    assert repr(x) == str(x) == f"{x}" == f"array(<{state}>, shape=(2, 3), dtype=int8)"
    assert x.is_paused


@pytest.mark.parametrize(
    ("values", "room", "want"),
    [
        (np.arange(6).reshape(2, 3).T, 11, "0 3 1 4 2 5"),
        (np.arange(100), 13, "0 1 ... 98 99"),
        (np.arange(100), 12, "0 1 ... 99"),
        (np.float32([1 / 3, np.nan, 2]), 40, "0.3333 nan 2.0"),
        (np.array(True), 40, "True"),
        (np.array([1 / 3 + 2j]), 40, "(0.3333+2j)"),
        (np.array([10**9]), 5, "..."),
    ],
)
def test_one_line_shows_the_ends_that_fit(device, values, room, want):
    assert ga.asarray(values)._repr_inline_(len(device) + 1 + room) == f"{device} {want}"


def test_one_line_fetches_little_and_wakes_nothing(device):
    assert ga.broadcast_to(7, (10**6, 10**6))._repr_inline_(len(device) + 8) == f"{device} 7 ... 7"
    assert ga.empty((0, 3))._repr_inline_(40) == device
    x = ga.zeros(3)
    assert x._repr_inline_(2) == device[:2]
    x.pause()
    assert x._repr_inline_(40) == f"{device} <paused>"
    assert x.is_paused
