"""Each allocation of a mixed workload fails in turn: cleanly, with nothing lost or leaked."""

import gc
import io
import itertools

import numpy as np
import pytest

import gpuarr as ga
from gpuarr._core import refuse_allocations
from support import assert_same, small_numbers

pytestmark = pytest.mark.filterwarnings("ignore:gpuarr ran out of memory")

SIDE = 370  # just beyond a slab, so that each matrix has a segment of its own
HOST = {
    "a": small_numbers((SIDE, SIDE), seed=1),
    "b": small_numbers((SIDE, SIDE), seed=2),
    "v": small_numbers(SIDE, seed=3),
    "i": np.arange(SIDE)[::-1] // 2,
}


def saved_and_loaded(xp, a):
    file = io.BytesIO()
    xp.save(file, a.T)
    file.seek(0)
    return xp.load(file)


def paused_and_resumed(xp, a, to):
    if xp is ga:
        ga.pause(to=to)
        ga.resume()
    return a


STEPS = [
    "r = (a + b * v).var(axis=0)",
    "r = xp.concatenate([a.T, xp.roll(b, 1, 0)])",
    "r = xp.sort(a, axis=None)",
    "r = xp.median(a, axis=1)",
    "r = xp.unique(a, return_counts=True)[1]",
    "r = xp.histogram(a, 5)[0]",
    "r = a.cumsum(axis=1)[i]",
    "r = a[b > 0]",
    "r = a @ b.T",
    "r = xp.linalg.solve(a[:9, :9] + 50 * xp.eye(9), v[:9])",
    "r = xp.fft.irfft(xp.fft.rfft(a))",
    "r = xp.asarray(HOST['a'][::-1])",
    "r = saved_and_loaded(xp, a)",
    "r = paused_and_resumed(xp, a, 'host')",
    "r = paused_and_resumed(xp, a, 'disk')",
    "a += a * b",
    "a[1:] = a[:-1]",
    "a[i] = b",
    "a[b > 0] = 5",
    "a.sort(axis=0)",
    "xp.add.at(v, i, b[0])",
    "xp.divmod(a, 2, out=(a, b))",
    "xp.matmul(b, b, out=a)",
]


def operands(state):
    arrays = {name: ga.asarray(host) for name, host in HOST.items()}
    if state == "pending":
        arrays = {name: x * 1 for name, x in arrays.items()}
    arrays["reader"] = arrays["a"] + 0
    if state == "paused":
        ga.pause()
    return arrays


def run(step, xp, arrays):
    names = globals() | arrays | {"xp": xp}
    exec(step, names)
    return {name: names[name] for name in [*arrays, "r"] if name in names}


def attempt(step, state, granted, refused, before, after):
    """Return whether any allocation failed."""
    arrays, want = operands(state), before
    ga.memory.trim()  # so that segments have to be mapped too
    refuse_allocations(granted, refused)
    try:
        arrays, want = run(step, ga, arrays), after
        ga.synchronize()
    except ga.OutOfMemoryError:
        pass
    finally:
        failures = refuse_allocations(0, 0)
    for name, x in arrays.items():
        assert_same(x, want[name], atol=1e-9)
    return failures > 0


def held_bytes():
    gc.collect()
    info = ga.memory.info()
    return info.resident_bytes + info.paused_bytes, info.host_bytes, info.disk_bytes


@pytest.mark.parametrize("state", ["stored", "pending", "paused"])
@pytest.mark.parametrize("step", STEPS)
def test_each_allocation_fails_in_turn(step, state):
    before = HOST | {"reader": HOST["a"]}
    after = run(step, np, {name: host.copy() for name, host in before.items()})
    attempt(step, state, 0, 0, before, after)  # loads the libraries
    ga.resume()
    baseline, failed = held_bytes(), 0
    # One refusal is met by trying again, and several by spilling. The last lasts.
    for refused in (1, 3, 2**62):
        for granted in itertools.count():
            if not attempt(step, state, granted, refused, before, after):
                break
            failed += 1
    ga.resume()
    assert failed > 0
    assert held_bytes() == baseline
