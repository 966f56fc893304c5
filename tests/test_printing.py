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
