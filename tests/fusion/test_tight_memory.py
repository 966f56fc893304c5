"""A program that fits in memory without fusion fits with it."""

import numpy as np
import pytest

import gpuarr as ga
from fusion.observing import MIB, configured, leave_room

COUNT = MIB  # of float64, so 8 MiB


def updated_and_reduced_in_turn():
    a = ga.ones(COUNT)
    z = a.copy()
    for _ in range(40):
        z *= 1
        z.sum()
    return z.get()


def resumed_after_an_input_is_dropped(resume):
    z = ga.ones(COUNT)
    z.pause()
    y = ga.ones(COUNT) * 1
    resume(z)
    assert not z.is_paused
    return y.get()


def written_after_an_input_is_dropped():
    x = ga.ones(1024)
    y = ga.ones(COUNT) * 1
    z = x[:, None] * x
    z[0] = 0
    return y.get()


def widened_before_an_allocation():
    y = ga.ones(COUNT, "float32").astype("float64")
    z = ga.ones(COUNT)
    return y.get() * z.item(0)


PROGRAMS = {
    "updated": updated_and_reduced_in_turn,
    "resume()": lambda: resumed_after_an_input_is_dropped(lambda z: z.resume()),
    "ga.resume()": lambda: resumed_after_an_input_is_dropped(lambda z: ga.resume()),
    "resumed by a reduction": lambda: resumed_after_an_input_is_dropped(lambda z: z.sum()),
    "resumed by an operator": lambda: resumed_after_an_input_is_dropped(lambda z: z[0] + 1),
    "written": written_after_an_input_is_dropped,
    "widened": widened_before_an_allocation,
}


@pytest.mark.usefixtures("empty_pool")
@pytest.mark.parametrize("fuse", [False, True])
@pytest.mark.parametrize("name", PROGRAMS)
def test_two_arrays_of_room_are_enough(name, fuse):
    leave_room(18 * MIB)
    with configured(fuse=fuse):
        assert (PROGRAMS[name]() == 1).all()


@pytest.mark.usefixtures("empty_pool")
def test_lowering_the_limit_releases_inputs_first():
    before = ga.memory.info()
    mask = ga.ones(2 * COUNT) > 0
    ga.memory.set_limit(before.resident_bytes + before.cached_bytes + 8 * MIB)
    assert mask.get().all()


@pytest.mark.usefixtures("empty_pool")
def test_a_postponed_write_does_not_keep_deleted_arrays_in_the_accounts():
    before = ga.memory.info().resident_bytes
    a = ga.ones(COUNT)
    a += a * 2
    del a
    assert ga.memory.info().resident_bytes == before


@pytest.mark.usefixtures("empty_pool")
def test_without_fusion_a_result_that_finds_no_room_resumes_nothing():
    a, row = ga.ones(COUNT), ga.asarray(np.ones(4))
    a.pause()
    leave_room(10 * MIB)
    with configured(fuse=False), pytest.raises(ga.OutOfMemoryError):
        a[:, None] + row
    assert a.is_paused
