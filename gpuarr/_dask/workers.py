"""Worker processes that each keep to one device."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from distributed import Nanny, Worker, WorkerPlugin

from gpuarr import _core
from gpuarr._config import config


@dataclasses.dataclass(frozen=True, kw_only=True)
class Placement(WorkerPlugin):
    """Sets a worker up before its first task, and again whenever it is restarted.

    Variables could not carry the settings: gpuarr is imported before Dask sets a worker's.
    """

    device: _core.ArrayDevice
    """As the process that started the cluster numbers it."""
    environment: Mapping[str, str]
    settings: Mapping[str, Any]

    def setup(self, worker: Worker) -> None:
        for name, value in self.settings.items():
            setattr(config, name, value)
        # The worker sees its own GPU alone, unless the program's main module has already started
        # CUDA on being imported here. Then it sees them all.
        is_alone = self.device.type == "cuda" and len(_core.cuda_status()["gpus"]) == 1
        config.device = "cuda:0" if is_alone else self.device
        _core.default_device()  # an unusable GPU should stop the cluster, and not fail every task


class PlacingNanny(Nanny):
    """`LocalCluster` numbers its workers, later ones too. They take the placements in turn."""

    def __init__(
        self,
        scheduler: str,
        *,
        name: int,
        placements: Sequence[Placement],
        env: Mapping[str, str] | None = None,
        plugins: Iterable[WorkerPlugin] = (),
        **keywords: Any,
    ) -> None:
        placement = placements[name % len(placements)]
        super().__init__(
            scheduler,
            name=name,
            env={**(env or {}), **placement.environment},
            plugins=(placement, *plugins),
            **keywords,
        )
