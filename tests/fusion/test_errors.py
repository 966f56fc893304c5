"""Errors are raised at the call, and leave what is pending as it was."""

import numpy as np
import pytest

import gpuarr as ga
from support import assert_same


def pending_arrays(xp):
    whole = xp.arange(6, dtype="int8") - 2
    return {"xp": xp, "whole": whole, "real": whole * 0.5, "truth": whole > 0}


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ("real + real[:4]", ValueError),
        ("xp.where(truth[:2], real, 0)", ValueError),
        ("real[:4] = real * 2", ValueError),
        ("real[:1] += real * 2", ValueError),
        ("(real * 2).sum(where=truth[:4])", ValueError),
        ("(real * 2).sum(axis=1)", np.exceptions.AxisError),
        ("(real * 2)[:0].max()", ValueError),
        ("xp.nanargmax(real * xp.nan)", ValueError),
        ("(real * 2).reshape(4)", ValueError),
        ("(real * 2)[6]", IndexError),
        ("whole += real", TypeError),
        ("whole += whole * 0.5", TypeError),
        ("xp.add(real, 1, out=whole)", TypeError),
        ("real.astype('int8', casting='safe')", TypeError),
        ("truth - truth", TypeError),
        ("real & 1", TypeError),
        ("whole + 300", OverflowError),
        ("whole.astype('uint8') * -1", OverflowError),
        ("whole[1:] = 2**70", OverflowError),
        ("whole ** -1", ValueError),
        ("2 ** whole", ValueError),
        ("(whole + 1) ** (whole * 2)", ValueError),
        ("xp.broadcast_to(real, (2, 6))[...] = real * 2", ValueError),
        ("xp.add(real, 1, out=xp.broadcast_to(real, (6,)))", ValueError),
    ],
)
def test_an_error_comes_at_the_call_and_changes_nothing(statement, error):
    got, want = pending_arrays(ga), pending_arrays(np)
    for names in (want, got):
        with pytest.raises(error):
            exec(statement, names)
    ga.synchronize()
    for name in ("whole", "real", "truth"):
        assert_same(got[name], want[name])


def test_only_the_exponents_that_are_viewed_must_not_be_negative():
    exponents = ga.arange(6) - 2
    assert (2 ** exponents[2:]).tolist() == [1, 2, 4, 8]


@pytest.mark.parametrize(
    "use",
    [
        "a + 1",
        "other * 2 + a[::-1]",
        "a.astype('float32')",
        "a.copy()",
        "a[0]",
        "ga.where(other > 0, a, 0)",
        "other += a",
        "a += other * 2",
        "ga.add(other, 1, out=a)",
        "(other * 2).sum(where=a.view('bool')[:4])",
    ],
)
@pytest.mark.parametrize("is_pending", [False, True], ids=["stored", "pending"])
def test_a_discarded_array_is_refused_at_the_call(use, is_pending):
    other = ga.arange(4.0)
    a = other + 1 if is_pending else ga.asarray(np.ones(4))
    a.pause(to="discard")
    with pytest.raises(ga.DiscardedError):
        exec(use, {"ga": ga, "a": a, "other": other})
    a.resume()
    assert (a.tolist(), other.tolist()) == ([0] * 4, [0, 1, 2, 3])


@pytest.mark.gpu
@pytest.mark.parametrize("use", ["here + there", "here += there", "ga.where(here > 0, there, 0)"])
def test_mixed_devices_are_refused_at_the_call(use):
    here, there = ga.arange(4.0) * 2, ga.arange(4.0, device="cpu") * 2
    with pytest.raises(ValueError, match="device"):
        exec(use, {"ga": ga, "here": here, "there": there})
    assert here.tolist() == there.tolist() == [0, 2, 4, 6]


@pytest.mark.gpu
def test_a_result_keeps_the_device_of_its_call(device, monkeypatch):
    result = ga.ones(3) + 1
    monkeypatch.setattr(ga.config, "device", "cpu")
    assert (result.tolist(), str(result.device)) == ([2, 2, 2], device)


def test_a_result_too_large_to_address_is_refused_at_the_call():
    column = ga.broadcast_to(ga.ones(1), (2**31, 1))
    with pytest.raises((ValueError, MemoryError)):
        column + column.T
