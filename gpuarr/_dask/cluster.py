"""Chooses the devices and the settings of a local cluster's workers."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from gpuarr import _core
from gpuarr._accounts import parse_bytes
from gpuarr._config import config
from gpuarr._core import ArrayDevice

if TYPE_CHECKING:
    from distributed import LocalCluster

_INHERITED_SETTINGS = ("cache_dir", "fuse", "jit", "nvtx", "spill_dir", "strict", "tf32")
_OWN_OPTIONS = ("n_workers", "processes", "worker_class")
# The part of a GPU that its workers divide. The rest is for their contexts and the client's.
_SHARED_FRACTION = 0.8


def local_cluster(
    devices: Iterable[ArrayDevice | str] | None = None,
    *,
    device_memory_limit: int | str | None = None,
    **options: Any,
) -> "LocalCluster":
    """Start a `distributed.LocalCluster` with one worker process for each of `devices`.

    By default those are the usable GPUs that ``CUDA_VISIBLE_DEVICES`` leaves, or "cpu" once if that
    is the default device. A device that is named several times gets several workers.

    `device_memory_limit` is each worker's ``config.memory_limit``, in bytes or as text such as
    "8GiB". `options` go to `LocalCluster`, whose `memory_limit` is on a worker's host memory.
    """
    try:
        from distributed import LocalCluster
    except ModuleNotFoundError as error:
        advice = 'local_cluster needs Dask: pip install "gpuarr[dask]"'
        raise ModuleNotFoundError(advice, name=error.name) from error
    from gpuarr._dask.workers import Placement, PlacingNanny

    for name in _OWN_OPTIONS:
        if name in options:
            raise TypeError(f"local_cluster takes no {name}: it starts a process for each device")
    chosen = _default_devices() if devices is None else _checked_devices(devices)
    if any(device.type == "cuda" for device in chosen):
        _refuse_forking()
    limit = config.memory_limit if device_memory_limit is None else parse_bytes(device_memory_limit)
    inherited = {name: getattr(config, name) for name in _INHERITED_SETTINGS}
    placements = [
        Placement(
            device=device,
            environment=_environment_for(device),
            settings=inherited | {"memory_limit": _limit_for(device, chosen, limit)},
        )
        for device in chosen
    ]
    # A device does its threads' work in turn, so more of them would mostly hold more chunks. Dask's
    # own address for the dashboard is open to the network.
    defaults: dict[str, Any] = {"threads_per_worker": 1, "dashboard_address": "127.0.0.1:8787"}
    return LocalCluster(  # type: ignore[no-untyped-call]
        n_workers=len(chosen),
        worker_class=PlacingNanny,
        placements=placements,
        **defaults | options,
    )


def _default_devices() -> list[ArrayDevice]:
    default = _core.default_device()
    if default.type == "cpu":
        return [default]
    return [device for device in _core.usable_devices() if device.type == "cuda"]


def _checked_devices(devices: Iterable[ArrayDevice | str]) -> list[ArrayDevice]:
    if isinstance(devices, str) or not isinstance(devices, Iterable):
        raise TypeError(f"devices must be a list such as ['cuda:0', 'cuda:1'], not {devices!r}")
    chosen = [ArrayDevice(device) for device in devices]
    if not chosen:
        raise ValueError("devices must name at least one device")
    for device in chosen:
        if device.type == "cuda" and device not in (usable := _core.usable_devices()):
            names = ", ".join(map(str, usable))
            raise ValueError(f"cannot start a worker on {device}: the usable devices are {names}")
    return chosen


def _refuse_forking() -> None:
    import dask.config

    setting = "distributed.worker.multiprocessing-method"
    if dask.config.get(setting) == "fork":
        raise ValueError(f"a forked worker cannot use a GPU: set Dask's {setting} to 'spawn'")


def _environment_for(device: ArrayDevice) -> dict[str, str]:
    """Hiding the other GPUs also keeps the other libraries that a task calls off them."""
    if device.type == "cpu":
        return {}
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    name = visible.split(",")[device.index].strip() if visible else str(device.index)
    return {"CUDA_VISIBLE_DEVICES": name}


def _limit_for(device: ArrayDevice, chosen: list[ArrayDevice], limit: int | None) -> int | None:
    """A worker can spill only its own arrays, so one that filled a GPU would starve the others."""
    if limit is not None or device.type == "cpu" or chosen.count(device) == 1:
        return limit
    total = _core.cuda_status()["gpus"][device.index]["total_bytes"]
    return int(total * _SHARED_FRACTION) // chosen.count(device)
