"""Launch counts and peak memory show that expressions fuse into whatever uses them."""

import numpy as np
import pytest

import gpuarr as ga
from fusion.observing import MIB, configured, leave_room, measured
from support import assert_same, assert_same_layout

pytestmark = pytest.mark.usefixtures("empty_pool")

SIDE = 1024
# Less than a stored operand needs, even one of bools.
SCRATCH = SIDE * SIDE // 2

# Of two square matrices of small whole numbers, so that every sum is exact.
EXPRESSIONS = {
    "arithmetic": lambda xp, a, b: (a - b) ** 2 * 3 + 1,
    "broadcast": lambda xp, a, b: (a - b[0]) * b[:, :1],
    "outer": lambda xp, a, b: a[:, :1] * b[0] + 1,
    "transposed operand": lambda xp, a, b: a * 2 + b.T,
    "reversed operands": lambda xp, a, b: a[::-1] * b[:, ::-1] - 1,
    "views of results": lambda xp, a, b: (a + b).T[::-1] * (a - b)[None][0],
    "casts": lambda xp, a, b: (a.astype("int16") + b.astype("int8")).astype("float32"),
    "comparisons": lambda xp, a, b: ((a > b) & (b != 2)) * a,
    "where": lambda xp, a, b: xp.where(a > b, a - b, 0),
    "clip": lambda xp, a, b: xp.clip(a * 2, -3, abs(b)),
    "shared term": lambda xp, a, b: (difference := a - b) * difference + difference,
}
each_expression = pytest.mark.parametrize("expression", EXPRESSIONS.values(), ids=EXPRESSIONS)


@pytest.fixture
def hosts():
    return np.random.default_rng(0).integers(-3, 4, (2, SIDE, SIDE)).astype("float32")


@pytest.fixture
def arrays(hosts):
    return [ga.asarray(host) for host in hosts]


@pytest.fixture
def one_reduction(device):
    """The launches of a reduction: a GPU may merge partial results in a second one."""
    return {1} if device == "cpu" else {1, 2}


def scratch_of(reduce, *arrays):
    """The memory that a reduction needs for stored operands, and a margin."""
    with measured() as cost:
        reduce(*arrays)
    return cost.peak_bytes + SCRATCH


@each_expression
def test_building_an_expression_launches_and_allocates_nothing(expression, hosts, arrays):
    ga.synchronize()
    launches, resident = ga.counters().launches, ga.memory.info().resident_bytes
    result, want = expression(ga, *arrays), expression(np, *hosts)
    assert (result.shape, result.dtype, result.strides) == (want.shape, want.dtype, want.strides)
    assert (ga.counters().launches, ga.memory.info().resident_bytes) == (launches, resident)


@each_expression
def test_a_read_is_one_pass(expression, hosts, arrays):
    with measured() as cost:
        result = expression(ga, *arrays)
    assert cost.launches == 1
    assert result.nbytes <= cost.peak_bytes < result.nbytes + SCRATCH
    assert_same_layout(result, expression(np, *hosts))


@each_expression
@pytest.mark.parametrize("axis", [None, 0])
def test_a_reduction_absorbs_its_operand(expression, axis, hosts, arrays, one_reduction):
    scratch = scratch_of(lambda a: a.sum(axis), arrays[0])
    with measured() as cost:
        result = expression(ga, *arrays).sum(axis)
    assert cost.launches in one_reduction
    assert cost.peak_bytes < scratch
    assert_same(result, expression(np, *hosts).sum(axis, "float64").astype("float32"))


@pytest.mark.parametrize(
    "name", ["prod", "mean", "var", "min", "argmax", "any", "count_nonzero", "nansum", "nanstd"]
)
def test_every_kind_of_reduction_absorbs_its_operand(name, arrays):
    (a, b), reduce = arrays, getattr(ga, name)
    stored = ga.asarray((a * b + 1).get())
    with measured() as plain:
        want = reduce(stored, axis=1)
    with measured() as fused:
        got = reduce(a * b + 1, axis=1)
    assert fused.launches == plain.launches
    assert fused.peak_bytes < plain.peak_bytes + SCRATCH
    assert_same(got, want.get())


@pytest.mark.parametrize(("name", "keywords"), [("sum", {}), ("max", {"initial": -9}), ("all", {})])
def test_a_reduction_absorbs_its_mask(name, keywords, hosts, arrays):
    def reduce(a, b):
        return getattr(a * 2, name)(axis=1, where=a > b, **keywords)

    with measured() as plain:
        getattr(arrays[0], name)(axis=1, **keywords)
    with measured() as fused:
        result = reduce(*arrays)
    assert fused.launches == plain.launches
    assert fused.peak_bytes < SCRATCH
    assert_same(result, reduce(*hosts))


@each_expression
def test_an_assignment_absorbs_its_right_side(expression, hosts, arrays):
    got, want = ga.zeros((SIDE, SIDE + 1)), np.zeros((SIDE, SIDE + 1))
    with measured() as cost:
        got[:, 1:] = expression(ga, *arrays)
    want[:, 1:] = expression(np, *hosts)
    assert cost.launches == 1
    assert cost.peak_bytes < SCRATCH
    assert_same(got, want)


@each_expression
def test_an_in_place_operation_absorbs_its_right_side(expression, hosts, arrays):
    total = ga.ones((SIDE, SIDE), "float32")
    with measured() as cost:
        total += expression(ga, *arrays)
    assert cost.launches == 1
    assert cost.peak_bytes < SCRATCH
    assert_same(total, 1 + expression(np, *hosts))


@pytest.mark.parametrize(
    "write",
    [
        "a += a * 2",
        "a -= 0.5 * (a - b)",
        "a[...] = a * a + b",
        "a[1:-1] += a[1:-1] * b[2:]",
        "a[::2] = xp.where(a[::2] > 0, a[::2], b[1::2])",
        "xp.add(a * 2, b, out=a)",
        "xp.subtract(a + 1, b * b, out=a, where=a > b)",
    ],
)
def test_a_write_that_reads_the_same_view_needs_no_temporary(write, hosts, arrays):
    with measured() as cost:
        exec(write, {"xp": ga, "a": arrays[0], "b": arrays[1]})
    exec(write, {"xp": np, "a": hosts[0], "b": hosts[1]})
    assert cost.launches == 1
    assert cost.peak_bytes < SCRATCH
    assert_same(arrays[0], hosts[0])


def test_a_scalar_goes_through_a_whole_mask_in_one_pass(hosts, arrays):
    (a, b), (want, host_b) = arrays, hosts
    with measured() as cost:
        a[a > b] = 7
    want[want > host_b] = 7
    assert cost.launches == 1
    assert_same(a, want)


def test_interp_is_one_pass_beside_that_of_its_places(hosts, arrays):
    xs, ys = np.linspace(-9, 9, 5), np.arange(5.0) ** 2
    table = ga.asarray(xs), ga.asarray(ys)
    with measured() as cost:
        got = ga.interp(arrays[0] * 2, *table)
    assert cost.launches == 2
    assert cost.peak_bytes < got.nbytes + SCRATCH
    assert_same(got, np.interp(hosts[0] * 2, xs, ys))


def test_a_stencil_takes_one_temporary(hosts, arrays):
    def smooth(u):
        u[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])

    with measured() as cost:
        smooth(arrays[0])
    smooth(hosts[0])
    assert cost.launches == 2
    assert cost.peak_bytes < hosts[0].nbytes + SCRATCH
    assert_same(arrays[0], hosts[0])


@pytest.mark.parametrize("jit", ["off", "wait"])
def test_a_broadcast_that_is_only_reduced_needs_no_room(jit, monkeypatch):
    def nearest(x, y):
        return ((x[:, None] - y[None]) ** 2).sum(-1).min(1)

    monkeypatch.setattr(ga.config, "jit", jit)
    hosts = np.random.default_rng(0).integers(-9, 10, (2, 400, 64)).astype("float64")
    x, y = map(ga.asarray, hosts)
    leave_room(48 * MIB)  # the differences would take 78 MiB
    assert_same(nearest(x, y), nearest(*hosts))
    with configured(fuse=False), pytest.raises(ga.OutOfMemoryError):
        nearest(x, y)


def test_a_result_is_evaluated_only_once(arrays):
    result = arrays[0] * 2 + arrays[1]
    address = result.data_ptr
    with measured() as cost:
        result.get()
    assert (cost.launches, result.data_ptr) == (0, address)


def test_a_result_that_is_dropped_is_never_evaluated(arrays):
    with measured() as cost:
        ga.sin(arrays[0]) + arrays[1]
    assert (cost.launches, cost.peak_bytes) == (0, 0)


def test_without_fusion_each_operation_runs_at_its_call(arrays):
    a, b = arrays
    with configured(fuse=False):
        before = ga.counters().launches
        (a - b) * a + 1
        assert ga.counters().launches == before + 3


def test_fusion_can_be_switched_off_with_results_pending(hosts, arrays):
    a, b = arrays
    pending = a - b
    with configured(fuse=False):
        a += 1
        assert_same(pending * 2, (hosts[0] - hosts[1]) * 2)
