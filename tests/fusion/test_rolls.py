"""A roll stays pending, and what reads it runs once for each box in which nothing wraps."""

import numpy as np
import pytest

import gpuarr as ga
from conformance import check
from fusion.observing import check_executors_agree, measured
from layouts import LAYOUTS
from support import assert_same, random_array


def laplacian(xp, a):
    neighbours = (xp.roll(a, step, axis) for axis in range(a.ndim) for step in (1, -1))
    return sum(neighbours) - 2 * a.ndim * a


@pytest.mark.parametrize("shape", [(300_000,), (512, 600), (64, 70, 66)])
def test_a_periodic_stencil_stores_only_its_result(shape):
    host = random_array(shape, "float32")
    a = ga.asarray(host)
    with measured() as cost:
        result = laplacian(ga, a)
    assert cost.launches == 3 ** len(shape)
    assert cost.peak_bytes < 1.5 * a.nbytes
    assert_same(result, laplacian(np, host))
    check_executors_agree(lambda: laplacian(ga, a.T))


def test_a_stencil_of_too_many_boxes_stores_some_rolls():
    host = random_array((5, 6, 7, 8, 4))
    a = ga.asarray(host)
    with measured() as cost:
        result = laplacian(ga, a)
    assert cost.launches < 3**4
    assert_same(result, laplacian(np, host))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "source",
    [
        "np.roll(np.roll(a, 2, 0) + a, (-3, 1), (0, 1))",
        "np.roll(np.roll(a, 2, 0), -2, 0) + a",
        "np.roll(a[0], 1) * np.roll(a[:, :1], 2, 0)",
        "np.roll(a[0] + a[:, :1], (1, 2), (0, 1))",
        "np.roll((a + 1).T[::-1, 1:], 1, 1)",
        "np.roll(np.broadcast_to(a[0], a.shape), (1, 1), (0, 1)) + a",
        "r = np.roll(a, 1, 1); r[0] + 1, r[:2] + 1",
        "r = np.roll(a, 1, 0); r[0] + 1",
        "r = np.roll(a, 1, 1); r[:, :3] + 1",
        "np.roll(a, 1, 0).T + 1, np.roll(a, 1, 0).reshape(-1) + 1, np.roll(a, 1, 0)[None] + 1",
        "(np.roll(a, 1, 0) * a).sum(1), np.roll(a, 3, 1).argmax(1)",
        "a += np.roll(a, 1, 0); a",
        "a[...] = np.roll(a, (2, 3), (0, 1)); a",
        "a[1] = np.roll(a[1], 1) + np.roll(a[2], -1); a",
        "np.add(np.roll(a, 1, 1), 1, out=a, where=np.roll(a, 1, 0) > 0); a",
        "r = np.roll(a, 1, 1); a[...] = 0; r",
        "r = np.roll(a, 1, 1); r += a; r *= np.roll(r, 1, 0); r",
        "for i in range(40): a = np.roll(a, 1, i % 2) + np.roll(a, -1, 0); a",
    ],
)
def test_rolls_of_views_and_in_writes(source, layout):
    assert check(source, layout=layout, a=random_array((7, 7), "int64"))
