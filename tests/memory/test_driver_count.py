"""What the driver sees. Its count is for the whole card, so these need the GPU to themselves."""

import os

import pytest

import gpuarr as ga

MIB = 2**20
GIB = 2**30

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif("PYTEST_XDIST_WORKER" in os.environ, reason="needs the GPU alone: use -n 0"),
]


def free_bytes():
    return ga.memory.info().free_bytes


def work(stack):
    return float((stack.mean(0) + stack.std(0) + stack.max()).sum())


@pytest.mark.parametrize("target", ["host", "discard"])
def test_a_paused_process_holds_only_its_context_and_code(target):
    work(ga.ones((64, 64), "float32"))  # loads the kernels
    ga.memory.trim()
    bare = free_bytes()
    stack = ga.arange(GIB // 2, dtype="float32").reshape(128, -1)
    small = [ga.ones(size) for size in range(1, 200_000, 499)]
    answer = work(stack)
    assert free_bytes() < bare - 2 * GIB
    report = ga.pause(to=target)
    assert report.freed_bytes > 2 * GIB
    assert free_bytes() >= bare - 64 * MIB
    ga.resume()
    assert work(stack) == (answer if target == "host" else 0)
    assert len(small) == 401


def test_a_resume_on_a_full_card_can_be_retried():
    parts = [ga.full(64 * MIB, value, "int32") for value in range(8)]
    ga.pause()
    hog = ga.empty(free_bytes() - GIB, "uint8")
    left = free_bytes()
    with pytest.raises(ga.OutOfMemoryError):
        ga.resume()
    assert all(part.is_paused for part in parts)
    assert free_bytes() >= left - 64 * MIB
    del hog
    ga.resume()
    assert [(int(part.min()), int(part.max())) for part in parts] == [(i, i) for i in range(8)]
