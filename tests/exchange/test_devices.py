"""Choosing a device for a block, and moving arrays between devices."""

import itertools
import threading

import numpy as np
import pytest

import gpuarr as ga
from support import assert_same_layout, random_array

pytestmark = pytest.mark.no_device

DEVICES = [str(device) for device in ga._core.usable_devices()]


@pytest.mark.parametrize("name", DEVICES)
def test_new_arrays_go_to_the_device_of_the_block(name):
    before, seen = ga.ones(2), []
    with ga.device(name) as chosen:
        assert chosen == name == ga.default_device()
        made = [ga.zeros(2), ga.asarray([1]), ga.add(1, 2), ga.random.default_rng(0).random(2)]
        assert [x.device for x in made] == [name] * 4
        assert (before + 1).device == "cpu"
        other = threading.Thread(target=lambda: seen.append(ga.default_device()))
        other.start()
        other.join()
        with ga.device("cpu"):
            assert ga.ones(1).device == "cpu"
        assert ga.default_device() == name
    assert seen == ["cpu"] == [ga.default_device()]


def test_a_device_that_is_not_there_is_refused_at_once():
    with pytest.raises(RuntimeError, match="cannot use cuda:63"), ga.device("cuda:63"):
        pytest.fail("the block ran")
    with pytest.raises(ValueError, match="tpu"), ga.device("tpu"):
        pytest.fail("the block ran")
    assert ga.default_device() == "cpu"


@pytest.mark.skipif(len(DEVICES) < 2, reason="no GPU")
def test_arrays_move_between_devices_but_do_not_mix():
    a = random_array((30, 40)).T
    for source, target in itertools.permutations(DEVICES, 2):
        x = ga.asarray(a, device=source)
        with ga.cuda.Stream(source), ga.cuda.Stream(target):
            y = x.to_device(target)
        assert y.device == target
        assert_same_layout(y, a)
        for mix in (np.add, np.vdot, lambda *both: np.stack(both)):
            with pytest.raises(ValueError, match="different devices"):
                mix(x, y)
