"""Which device and settings `local_cluster` gives each worker, on a pretended set of GPUs."""

import dask
import distributed
import pytest

import gpuarr as ga
from gpuarr import _core
from gpuarr.dask import local_cluster

pytestmark = pytest.mark.no_device


def pretend_gpus(monkeypatch, *problems):
    gpus = [{"problem": problem, "total_bytes": 1000} for problem in problems]
    usable = [_core.ArrayDevice(f"cuda:{i}") for i, problem in enumerate(problems) if not problem]
    monkeypatch.setattr(_core, "cuda_status", lambda: {"problem": "", "gpus": gpus})
    monkeypatch.setattr(_core, "usable_devices", lambda: [*usable, _core.ArrayDevice("cpu")])
    monkeypatch.setattr(_core, "default_device", lambda: ga.config.device)


@pytest.fixture(autouse=True)
def three_gpus(monkeypatch, device):
    """The second is unusable. `local_cluster` starts nothing, and returns the placements."""
    pretend_gpus(monkeypatch, "", "too old", "")
    monkeypatch.setattr(ga.config, "device", "cuda:0")
    monkeypatch.setattr(distributed, "LocalCluster", lambda **options: options["placements"])
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


def visible(placements):
    return [placement.environment.get("CUDA_VISIBLE_DEVICES") for placement in placements]


def limits(placements):
    return [placement.settings["memory_limit"] for placement in placements]


def test_each_usable_gpu_gets_a_worker():
    assert visible(local_cluster()) == ["0", "2"]


def test_only_visible_gpus_do(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "5,3, GPU-8f6c")
    assert visible(local_cluster()) == ["5", "GPU-8f6c"]
    assert visible(local_cluster(["cuda:2", "cpu"])) == ["GPU-8f6c", None]


def test_a_program_on_the_cpu_gets_one_worker_there(monkeypatch):
    monkeypatch.setattr(ga.config, "device", "cpu")
    assert [placement.device for placement in local_cluster()] == ["cpu"]


def test_workers_on_one_gpu_divide_it_unless_a_limit_is_given(monkeypatch):
    devices = ["cuda:0", "cuda:0", "cuda:2", "cpu", "cpu"]
    assert limits(local_cluster(devices)) == [400, 400, None, None, None]
    monkeypatch.setattr(ga.config, "memory_limit", "64GiB")
    assert limits(local_cluster(devices)) == [2**36] * 5
    assert limits(local_cluster(devices, device_memory_limit="1KiB")) == [1024] * 5


def test_a_worker_finds_its_gpu_whether_or_not_the_others_were_hidden(monkeypatch):
    (placement,) = local_cluster(["cuda:2"])
    placement.setup(None)
    assert ga.config.device == "cuda:2"
    pretend_gpus(monkeypatch, "")
    placement.setup(None)
    assert ga.config.device == "cuda:0"


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"devices": "cuda:0"}, TypeError, "must be a list"),
        ({"devices": 2}, TypeError, "must be a list"),
        ({"devices": [0, 1]}, TypeError, "device must be"),
        ({"devices": []}, ValueError, "at least one"),
        ({"devices": ["tpu"]}, ValueError, "tpu"),
        ({"devices": ["cuda:1"]}, ValueError, "usable devices are cuda:0, cuda:2, cpu"),
        ({"device_memory_limit": "much"}, ValueError, "expected a size"),
        ({"n_workers": 2}, TypeError, "takes no n_workers"),
        ({"processes": False}, TypeError, "takes no processes"),
    ],
)
def test_bad_arguments(keywords, error, message):
    with pytest.raises(error, match=message):
        local_cluster(**keywords)


def test_forked_workers_are_refused():
    forking = dask.config.set({"distributed.worker.multiprocessing-method": "fork"})
    with forking, pytest.raises(ValueError, match="forked worker cannot use a GPU"):
        local_cluster()
