"""How the tests see fusion, in launches and memory, and check that nothing else shows it."""

import contextlib
import dataclasses

import numpy as np

import gpuarr as ga

MIB = 2**20


@contextlib.contextmanager
def configured(**settings):
    before = {name: getattr(ga.config, name) for name in settings}
    try:
        for name, value in settings.items():
            setattr(ga.config, name, value)
        yield
    finally:
        for name, value in before.items():
            setattr(ga.config, name, value)


@dataclasses.dataclass
class Cost:
    launches: int = 0
    compilations: int = 0
    peak_bytes: int = 0  # beyond what was resident at the start


@contextlib.contextmanager
def measured():
    """Yield the cost of a block, and of evaluating whatever it leaves pending."""
    ga.synchronize()
    ga.memory.reset_peak()
    cost, before, resident = Cost(), ga.counters(), ga.memory.info().resident_bytes
    yield cost
    ga.synchronize()
    after = ga.counters()
    cost.launches = after.launches - before.launches
    cost.compilations = after.compilations - before.compilations
    cost.peak_bytes = ga.memory.info().peak_bytes - resident


def leave_room(count):
    """Limit memory to what is mapped now and `count` bytes more."""
    ga.memory.trim()
    info = ga.memory.info()
    ga.memory.set_limit(info.resident_bytes + info.cached_bytes + count)


def bit_difference(got, want):
    """Say how two NumPy arrays differ, the signs and payloads of NaNs aside; or return None."""
    if (got.shape, got.dtype) != (want.shape, want.dtype):
        return f"{got.dtype}{got.shape}, expected {want.dtype}{want.shape}"
    if got.tobytes() == want.tobytes():
        return None
    differs = np.zeros(got.shape, bool)
    for ours, theirs in ((got.real, want.real), (got.imag, want.imag)):
        bits = f"u{ours.itemsize}"
        differs |= (ours.view(bits) != theirs.view(bits)) & ~(np.isnan(ours) & np.isnan(theirs))
    if not differs.any():
        return None
    first = tuple(np.argwhere(differs)[0].tolist())
    count = f"{differs.sum()} of {got.size} differ"
    return f"{count}, first at {first}: {got[first]!r}, expected {want[first]!r}"


def check_executors_agree(compute):
    """Check that `compute` returns the same arrays unfused, interpreted and compiled."""

    def results(**settings):
        with configured(**settings):
            arrays = compute()
            arrays = arrays if isinstance(arrays, tuple | list) else [arrays]
            return [(array.strides, array.get()) for array in arrays]

    if ga.default_device().type == "cpu":
        stored, *others = {"fuse": False}, {"fuse": True}
    else:
        stored = {"fuse": False, "jit": "off"}
        others = [{"fuse": True, "jit": jit} for jit in ("off", "wait")]
    wanted = results(**stored)
    assert wanted, "there is nothing to compare"
    for settings in others:
        for index, (got, want) in enumerate(zip(results(**settings), wanted, strict=True)):
            where = f"result {index} with {settings}"
            assert got[0] == want[0], f"{where}: strides {got[0]}, expected {want[0]}"
            difference = bit_difference(got[1], want[1])
            assert difference is None, f"{where}: {difference}"
