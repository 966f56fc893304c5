"""Clusters of two worker processes, and data four times what they may hold together.

Functions for the workers are nested, so that they travel whole: workers cannot import this module.
"""

import contextlib
import os
import signal
import time
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, Event, LocalCluster, wait

import gpuarr as ga
from gpuarr.dask import local_cluster
from processes import run_python
from support import assert_same, random_array

LIMIT = 32 * 2**20
CHUNK = 2**19
CHUNKS = 4 * 2 * LIMIT // (8 * CHUNK)
PATIENCE = 120
UNEXPOSED = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard": False},
}


@contextlib.contextmanager
def two_workers(device, folder, **options):
    cluster = local_cluster([device, device], local_directory=folder, **UNEXPOSED, **options)
    with cluster, Client(cluster) as client:
        yield client


def dataset(xp):
    """Its chunks have different means, so one that is lost or counted twice shows."""
    with dask.config.set({"array.backend": xp.__name__}):
        i = da.arange(CHUNKS * CHUNK, chunks=CHUNK, dtype=float)
    return i / CHUNK + (i * 0.37) % 5


@pytest.fixture(scope="module")
def expected():
    values = dataset(np).compute(scheduler="sync")
    assert values.nbytes == 4 * 2 * LIMIT
    return values.mean(), values.std()


def assert_statistics(futures, expected):
    for future, want in zip(futures, expected, strict=True):
        assert_same(future.result(PATIENCE), want, rtol=1e-12)


def on_each(client, function):
    return list(client.run(function).values())


def counted_bytes(client, data):
    counts = client.nbytes(summary=False)
    return sum(counts[future.key] for future in client.futures_of(data))


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_data_beyond_the_device_limit(device, tmp_path, expected, monkeypatch):
    monkeypatch.setattr(ga.config, "strict", True)
    with two_workers(device, tmp_path, device_memory_limit=LIMIT) as client:
        data = dataset(ga).persist()
        wait(data, PATIENCE)
        assert_statistics(client.compute([data.mean(), data.std()]), expected)

        accounts = on_each(client, lambda: ga.memory.info())
        assert all(0 < info.peak_bytes <= LIMIT for info in accounts)
        assert sum(info.paused_bytes for info in accounts) >= data.nbytes - 2 * LIMIT
        assert counted_bytes(client, data) >= data.nbytes
        assert (
            on_each(client, lambda: (ga.ones(1).device, ga.config.strict)) == [(device, True)] * 2
        )

        first, second = client.nthreads()
        sent = client.scatter(ga.arange(10**5), workers=[first])
        assert_same(client.submit(ga.negative, sent, workers=[second]).result(), -np.arange(10**5))


def test_data_beyond_dasks_own_limit(device, tmp_path, expected):
    # Only the chunks count. The interpreter alone is larger than this limit.
    unwatched = {
        f"distributed.worker.memory.{key}": False for key in ("spill", "pause", "terminate")
    }
    with dask.config.set(unwatched), two_workers(device, tmp_path, memory_limit=LIMIT) as client:
        data = dataset(ga).persist()
        wait(data, PATIENCE)
        assert_statistics(client.compute([data.mean(), data.std()]), expected)

        on_disk = on_each(client, lambda dask_worker: dask_worker.data.spilled_total.disk)
        assert sum(on_disk) >= data.nbytes - 2 * LIMIT
        assert all(
            info.resident_bytes <= LIMIT for info in on_each(client, lambda: ga.memory.info())
        )


def test_a_worker_killed_midway(device, tmp_path, expected):
    def hold(chunk):
        Event(f"holding-{os.getpid()}").set()
        Event("go").wait()
        return chunk

    with two_workers(device, tmp_path, device_memory_limit=LIMIT) as client:
        pids = client.run(os.getpid)
        data = dataset(ga)
        early = data.blocks[: CHUNKS // 2].persist()
        wait(early, PATIENCE)
        late = data.blocks[CHUNKS // 2 :].map_blocks(hold, meta=data._meta)
        data = da.concatenate([early, late])
        futures = client.compute([data.mean(), data.std()])

        victim, held = max(client.has_what().items(), key=lambda item: len(item[1]))
        assert held
        assert Event(f"holding-{pids[victim]}").wait(PATIENCE)
        assert not any(future.done() for future in futures)
        os.kill(pids[victim], signal.SIGKILL)
        Event("go").set()
        assert_statistics(futures, expected)

        wait_until(lambda: len(workers := client.nthreads()) == 2 and victim not in workers)
        settings = on_each(client, lambda: (ga.config.device, ga.config.memory_limit))
        assert settings == [(device, LIMIT)] * 2


def use_a_plain_cluster(folder):
    values = random_array((512, 256))
    cluster = LocalCluster(n_workers=2, threads_per_worker=2, local_directory=folder, **UNEXPOSED)
    with cluster, Client(cluster) as client:
        data = da.from_array(ga.asarray(values), chunks=(128, 256)).persist()
        wait(data, PATIENCE)
        assert counted_bytes(client, data) == values.nbytes
        assert_same(data.std(axis=0).compute(), values.std(axis=0), rtol=1e-12)
        assert_same(data.argmax(axis=0).compute(), values.argmax(axis=0))

        # Pieces of 64 KiB or more are sent in another way than smaller ones.
        for width in (32, 128):
            assert_same(data.rechunk((512, width), method="p2p").compute(), values)


def test_a_cluster_that_knows_nothing_of_gpuarr(device, tmp_path):
    # Dask sometimes keeps the graph, and so the array in it, which later tests would count.
    run_python(
        f"import sys; sys.path.append({str(Path(__file__).parents[1])!r})\n"
        "from dask_chunks.test_cluster import use_a_plain_cluster\n"
        f"use_a_plain_cluster({str(tmp_path)!r})",
        GPUARR_DEVICE=device,
        GPUARR_STRICT="1",
    )
