"""Threads and forked children see the values of the call, whatever is pending."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gpuarr as ga
from support import assert_same, random_array
from test_process import BUSY_THREADS, run_python

THREADS = 4
ROUNDS = 100


@pytest.fixture(autouse=True)
def frequent_switches():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)


def in_threads(*functions):
    barrier = threading.Barrier(len(functions))

    def start(function):
        barrier.wait()
        return function()

    with ThreadPoolExecutor(len(functions)) as pool:
        return list(pool.map(start, functions))


def evolve(shared, own):
    history = []
    for step in range(ROUNDS):
        history.append(own[:5] * 2 + shared[:5])
        own += own * 2 - shared
        own[1:] = own[:-1] + shared[1:] * step
        history.append((own ^ shared).sum())
    return [*history, own]


@pytest.mark.parametrize("size", [9, 40_000])
@pytest.mark.parametrize("meddle", [lambda: None, ga.synchronize, ga.pause])
def test_threads_share_an_input_while_each_writes_to_its_own(size, meddle):
    hosts = [random_array(size, "int64", seed) for seed in range(THREADS + 1)]
    shared, *own = (ga.asarray(host) + 0 for host in hosts)
    workers = [lambda array=array: evolve(shared, array) for array in own]
    *histories, _ = in_threads(*workers, lambda: [meddle() for _ in range(ROUNDS)])
    for history, host in zip(histories, hosts[1:], strict=True):
        for got, want in zip(history, evolve(hosts[0], host), strict=True):
            assert_same(got, want)


def test_threads_that_read_one_pending_result_see_one_array():
    x = ga.arange(40_000)
    results = [x * step for step in range(ROUNDS)]

    def read():
        return [(int(result.sum()), result.data_ptr) for result in results]

    first, *others = in_threads(*[read] * THREADS)
    assert [total for total, _ in first] == [sum(range(x.size)) * step for step in range(ROUNDS)]
    assert all(other == first for other in others)


def test_a_result_keeps_its_value_while_another_thread_overwrites_its_input():
    inputs = [ga.asarray(np.full(40_000, step)) for step in range(ROUNDS)]
    results = [x + 1 for x in inputs]
    totals, values, _ = in_threads(
        lambda: [int(result.sum()) for result in results],
        lambda: [int(result.get().min()) for result in results],
        lambda: [x.fill(-1) for x in inputs],
    )
    assert values == list(range(1, ROUNDS + 1))
    assert totals == [40_000 * value for value in values]


def test_threads_write_to_their_own_rows_of_one_array():
    def update(row):
        for step in range(ROUNDS):
            row += row * 2 + step
            row[...] = row[::-1] - 1

    host = random_array((THREADS, 5000), "int64")
    array = ga.asarray(host) + 0
    in_threads(*(lambda row=row: update(row) for row in array))
    for row in host:
        update(row)
    assert_same(array, host)


def test_an_update_is_seen_after_its_thread_has_ended():
    def update(x):
        x += x * 2

    x = ga.arange(4)
    in_threads(lambda: update(x))
    assert x.tolist() == [0, 3, 6, 9]


@pytest.mark.no_device
def test_parent_and_child_each_evaluate_what_was_pending_at_a_fork():
    result = run_python("""
import os, warnings
warnings.simplefilter("ignore")
ga.config.device, ga.config.fuse = "cpu", True
x, y = ga.arange(3), ga.arange(3)
doubled = x * 2
y += y * 2
if is_parent := os.fork():
    assert os.wait()[1] == 0
x += 10 if is_parent else 20
print(doubled.tolist(), y.tolist(), x.tolist(), flush=True)
""")
    assert result.stdout.splitlines() == [
        "[0, 2, 4] [0, 3, 6] [20, 21, 22]",
        "[0, 2, 4] [0, 3, 6] [10, 11, 12]",
    ]


@pytest.mark.no_device
@pytest.mark.parametrize(
    "work", ["(x * 2 + 1).data_ptr", "y = x + 1; y += y * x; ga.synchronize()"]
)
def test_a_child_forked_among_threads_that_defer_can_use_the_cpu(work):
    forks = """
import signal
for _ in range(5):
    pending = x + 2
    if os.fork() == 0:
        signal.alarm(60)
        x[0] = 0
        ga.synchronize()
        os._exit(float(pending.sum()) != 3 * x.size)
    print(os.wait()[1])
"""
    threads = BUSY_THREADS.format(device="cpu", work=work)
    assert run_python(f"ga.config.fuse = True{threads}{forks}").stdout.split() == ["0"] * 5


@pytest.mark.gpu
def test_a_forked_child_is_refused_a_pending_gpu_result_but_can_use_the_cpu():
    result = run_python("""
import os, sys
ga.config.fuse = True
on_gpu, on_cpu = (ga.arange(5, device=device) * 2 for device in ("cuda", "cpu"))
if os.fork() == 0:
    for use in (on_gpu.get, lambda: on_gpu + 1):
        try:
            use()
        except RuntimeError:
            print("refused")
    print(int((on_cpu + 1).sum()))
    sys.exit()
print(os.wait()[1], int(on_gpu.sum()))
""")
    assert result.stdout.split() == ["refused", "refused", "25", "0", "20"]


def test_python_exits_cleanly_with_work_pending(device):
    result = run_python(f"""
ga.config.device, ga.config.fuse = "{device}", True
x = ga.arange(5)
y = x * 2
z = y + 1
y += y * x
""")
    assert result.stderr == ""
