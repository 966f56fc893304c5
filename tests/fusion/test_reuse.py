"""When a value that is used more than once is stored, and when it is computed again."""

import numpy as np

import gpuarr as ga
from support import assert_same, random_array

LARGE = 2**19


def is_stored(x):
    return ga.explain(x).endswith(": stored")


def test_a_value_that_reads_more_than_it_holds_is_stored_once_that_has_cost_enough():
    a, b = random_array(LARGE, seed=1), random_array(LARGE, seed=2)
    x, y = ga.asarray(a), ga.asarray(b)
    d = x - y
    stored_after = []
    for _ in range(4):
        assert_same(d.max(), (a - b).max())
        stored_after.append(is_stored(d))
    assert stored_after == [False, False, False, True]


def test_a_cheap_value_of_one_array_is_never_stored():
    a = ga.ones(LARGE)
    doubled = a * 2
    for _ in range(20):
        assert float(doubled.sum()) == 2 * LARGE
    assert not is_stored(doubled)


def test_softmax_does_not_store_its_exponentials():
    a = ga.ones((512, 1024), "float32")
    e = ga.exp(a - a.max(1, keepdims=True))
    assert_same(e / e.sum(1, keepdims=True), np.full(a.shape, 2**-10, "float32"))
    assert not is_stored(e)


def test_a_costly_value_that_a_loop_uses_is_stored():
    a = ga.zeros(LARGE)
    weights = ga.exp(a)
    for _ in range(8):
        assert float((weights * 2).sum()) == 2 * LARGE
    assert is_stored(weights)


def test_a_costly_value_is_stored_before_it_is_broadcast():
    a = ga.zeros((512, 512))
    costly, cheap = ga.cos(a[0]), a[0] + 1
    assert float((a + costly + cheap).sum()) == 2 * a.size
    assert is_stored(costly)
    assert not is_stored(cheap)


def test_a_very_costly_value_is_stored_even_for_three_coordinates():
    offsets, squares = ga.ones((256, 256, 3)), ga.ones((256, 256)) + 3
    ga.synchronize()
    force, length = 1 / ga.sqrt(squares) ** 3, ga.sqrt(squares)
    assert float((offsets * force[..., None] / length[..., None]).sum()) == offsets.size / 16
    assert is_stored(force)
    assert not is_stored(length)


def test_a_cheap_broadcast_is_not_stored_however_often_it_is_reduced():
    x = ga.zeros(512)
    squares = (x[:, None] - x + 1) ** 2
    for _ in range(20):
        assert float(squares.sum()) == 512**2
    assert not is_stored(squares)


def test_a_costly_broadcast_is_stored_only_once_a_loop_keeps_using_it():
    x = ga.zeros(512)
    kernel = ga.exp(ga.sin(x[:, None] - x)) * ga.cos(x[:, None] * x)
    stored_after = []
    for _ in range(10):
        assert float(kernel.sum()) == 512**2
        stored_after.append(is_stored(kernel))
    assert stored_after == [False] * 8 + [True] * 2


def test_a_costly_value_whose_rows_a_loop_uses_is_stored():
    x = ga.zeros((100, 2000))
    table = ga.exp(ga.sin(x)) * ga.cos(x)
    for row in [*range(100)] * 2:
        assert float(table[row].sum()) == 2000
    assert is_stored(table)


def test_a_small_value_that_a_loop_uses_is_stored():
    a = ga.ones(100)
    scale = a * 2 + 1
    for _ in range(12):
        assert float((a * scale).sum()) == 300
    assert is_stored(scale)
