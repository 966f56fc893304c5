"""No later write, by any route, changes an earlier result."""

import numpy as np
import pytest

import gpuarr as ga
from support import assert_same, random_array

SHAPE = (6, 6)

WRITES = [
    "a[...] = 0",
    "a[2, 3] = 1000",
    "a[1] = np.arange(6)",
    "a.T[::-2] = 7",
    "a.reshape(-1)[7:30] = 7",
    "a.view('int64')[...] = 0",
    "a.real[1:] = a[:-1]",
    "a[...] = a.T * 2",
    "a.fill(3)",
    "a += 1",
    "a += a * 2",
    "a[1:] -= a[:-1] * 2",
    "xp.negative(a, out=a)",
    "xp.add(a, 1, out=a, where=a > 0)",
    "np.multiply(a, 2, out=a)",
    "xp.divmod(a, 7, out=(None, a))",
    "xp.clip(a, -1, 1, out=a)",
    "a.round(out=a)",
    "(a * 2).max(axis=0, out=a[1])",
]
READERS = {
    "direct": lambda xp, a: a + 1,
    "nested": lambda xp, a: (a * a - a) / 3,
    "through a view": lambda xp, a: a.T[::-1] * 2,
    "view of a result": lambda xp, a: (a * 2)[1:, ::-1],
    "condition": lambda xp, a: xp.where(a > 0, 1, 2),
    "copy": lambda xp, a: a.copy(),
    "cast": lambda xp, a: a.astype("float32"),
    "element": lambda xp, a: a[2, 3],
    "second result": lambda xp, a: xp.modf(a)[1],
    "flattened": lambda xp, a: a.T.ravel(),
}
each_reader = pytest.mark.parametrize("reader", READERS.values(), ids=READERS)


def write_after_reading(xp, write, a):
    results = [reader(xp, a) for reader in READERS.values()]
    exec(write, {"xp": xp, "np": np, "a": a})
    return [*results, a]


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("is_pending", [False, True], ids=["stored", "pending"])
def test_a_write_leaves_earlier_results_alone(write, is_pending):
    host = random_array(SHAPE)
    array = ga.asarray(host) * 1 if is_pending else ga.asarray(host)
    results = write_after_reading(ga, write, array)
    for got, want in zip(results, write_after_reading(np, write, host), strict=True):
        assert_same(got, want)


@pytest.mark.parametrize(
    "program",
    [
        "b = a * 2; a += b",
        "b = a * 2; a[...] = b",
        "b = (a * 2).T; a += b.T",
        "t = a * 2; b = t + 1; a += t; del t",
        "t = a * 2; a += t; b = t + a; del t",
        "b = a > 0; xp.negative(a, out=a, where=b)",
        "b = a + 1; a += a * 2; b += a; a -= b * a",
        "b = a + 0; b[0] = 5",
        "b = a + 1; a, b = b[::-1], b.T; a[0] = 5",
        "a += a * 2; b = a + 1; a += a * 2",
        "b = a[0] * 2; a[0], a[1] = a[1] * 3, b",
        "a[0, 0], a[0, 1] = a[0, 1], a[0, 0]; b = a.copy()",
    ],
)
def test_a_result_outlives_the_write_that_uses_it(program):
    got, want = ({"xp": xp, "a": xp.asarray(random_array(SHAPE))} for xp in (ga, np))
    exec(program, got)
    exec(program, want)
    assert_same(got["b"], want["b"])
    assert_same(got["a"], want["a"])


def test_a_right_side_held_only_by_a_container_keeps_its_value():
    host = random_array(SHAPE)
    a = ga.asarray(host)
    steps = [a * 2]
    a += steps[0]
    assert_same(steps[0], host * 2)
    assert_same(a, host + host * 2)


def test_a_numpy_operand_may_change_afterwards():
    host, scalar = random_array(SHAPE), np.array(3.0)
    result, want = ga.ones(SHAPE) * host + scalar, host + 3
    host[...], scalar[...] = 0, 0
    assert_same(result, want)


@each_reader
@pytest.mark.parametrize("pause", [ga.ndarray.pause, lambda a, to: ga.pause(to=to)])
def test_pausing_to_the_host_and_then_writing_leaves_results_alone(reader, pause):
    host = random_array(SHAPE)
    a = ga.asarray(host)
    result = reader(ga, a)
    pause(a, to="host")
    a[...] = 0
    assert_same(result, reader(np, host))


@each_reader
@pytest.mark.parametrize("resume", [False, True])
def test_discarding_an_input_leaves_results_alone(reader, resume):
    host = random_array(SHAPE)
    a = ga.asarray(host)
    result = reader(ga, a)
    a.pause(to="discard")
    if resume:
        a.resume()
    assert_same(result, reader(np, host))


@pytest.mark.no_device
class TestAnotherLibrary:
    @each_reader
    def test_writes_to_an_export_made_after_the_result(self, reader):
        host = random_array(SHAPE)
        a = ga.asarray(host)
        result = reader(ga, a)
        np.from_dlpack(a[1:])[...] = 0
        assert_same(result, reader(np, host))

    @each_reader
    def test_writes_to_an_export_made_before_the_result(self, reader):
        host = random_array(SHAPE)
        a = ga.asarray(host)
        exported = np.from_dlpack(a)
        result = reader(ga, a)
        exported[...] = 0
        assert_same(result, reader(np, host))

    @each_reader
    def test_writes_to_what_was_imported(self, reader):
        host = random_array(SHAPE)
        result, want = reader(ga, ga.from_dlpack(host)), reader(np, host)
        host[...] = 0
        assert_same(result, want)

    def test_writes_to_an_exported_result(self):
        a = ga.arange(4.0)
        first = a + 1
        second = first * 2
        np.from_dlpack(first)[...] = 0
        assert [x.tolist() for x in (a, first, second)] == [[0, 1, 2, 3], [0] * 4, [2, 4, 6, 8]]

    def test_sees_an_in_place_operation_as_soon_as_it_returns(self):
        a = ga.arange(4.0)
        exported = np.from_dlpack(a)
        a += a * 2
        assert exported.tolist() == [0, 3, 6, 9]

    def test_sees_an_in_place_operation_from_before_the_export(self):
        a = ga.arange(4.0)
        a += a * 2
        assert np.from_dlpack(a).tolist() == [0, 3, 6, 9]

    def test_changes_an_operand_after_an_in_place_operation(self):
        a, host = ga.arange(4.0), np.ones(4)
        a += (a * 2) * ga.from_dlpack(host)
        host[...] = 0
        assert a.tolist() == [0, 3, 6, 9]

    def test_hands_the_memory_back_under_another_name(self):
        a = ga.arange(4.0)
        alias = ga.from_dlpack(np.from_dlpack(a))
        result = a + 1
        alias[...] = 0
        assert (result.tolist(), a.tolist()) == ([1, 2, 3, 4], [0] * 4)
