"""Finds out where the ranks are, and chooses what carries each collective."""

import contextlib
import os
import warnings
from collections.abc import Callable, Iterator
from typing import TypeVar

from gpuarr import _core
from gpuarr._core import ArrayDevice, NcclGroup, PeerSums, ndarray
from gpuarr.distributed._mpi import MpiGroup

_Opened = TypeVar("_Opened")

# The ranks have just met on the host with their operands ready, so a kernel that waits this long
# has lost a peer. Meanwhile it holds a GPU that others may share.
_LONGEST_KERNEL_WAIT_SECONDS = 60.0


class Routes:
    """Every rank makes one at the same time, and all come to the same choices."""

    def __init__(self, mpi: MpiGroup, device: ArrayDevice | str | None, seconds: float) -> None:
        self._mpi, self._seconds = mpi, seconds
        hosts = mpi.exchange(os.uname().nodename)
        self.device = self._together(
            lambda: _open_device(device, hosts[: mpi.rank].count(hosts[mpi.rank]))
        )
        gpus = _core.cuda_status()["gpus"] if self.device.type == "cuda" else None
        cards = mpi.exchange(gpus[self.device.index]["uuid"] if gpus else "")
        if any(cards) and not all(cards):
            raise ValueError(
                f"rank {cards.index('')} is on the cpu device while others are on GPUs: "
                "give all of them one kind of device"
            )
        # NCCL refuses two ranks on one card.
        self._wants_nccl = all(cards) and len(set(cards)) == mpi.size
        self._nccl: NcclGroup | None = None
        self._peers: PeerSums | None = None
        if all(cards) and len(set(hosts)) == 1 and 1 < mpi.size <= _core.MOST_PEERS:
            self._peers = self._if_possible("map each other's memory", self._connect_peers)

    def _together(self, action: Callable[[], _Opened]) -> _Opened:
        """Return what `action` does, or raise on every rank if it fails on any."""
        try:
            result = action()
        except Exception as error:
            self._mpi.exchange(f"{type(error).__name__}: {error}")
            raise
        for rank, complaint in enumerate(self._mpi.exchange("")):
            if complaint:
                raise RuntimeError(f"rank {rank} failed with {complaint}")
        return result

    @staticmethod
    def _if_possible(purpose: str, connect: Callable[[], _Opened]) -> _Opened | None:
        try:
            return connect()
        except (RuntimeError, MemoryError) as error:
            warnings.warn(
                f"the ranks cannot {purpose}, so their collectives take a slower way: {error}",
                stacklevel=5,
            )
            return None

    def _connect_peers(self) -> PeerSums:
        peers = self._together(lambda: PeerSums(self.device))
        handles = self._mpi.exchange_bytes(peers.handle())
        self._together(lambda: peers.connect(handles, self._mpi.rank))
        return peers

    def _connect_nccl(self) -> NcclGroup:
        mpi = self._mpi
        self._together(lambda: _core.library_status("NCCL"))
        # Making an id starts a listener, so only the first rank does.
        own = self._together(lambda: NcclGroup.new_id() if mpi.rank == 0 else b"")
        shared = mpi.exchange_bytes(own.ljust(_core.NCCL_ID_BYTES, b"\0"))[0]
        return self._together(
            lambda: NcclGroup(self.device, shared, mpi.rank, mpi.size, self._seconds)
        )

    @contextlib.contextmanager
    def library(self) -> Iterator[NcclGroup | MpiGroup]:
        """NCCL is started only when it is first needed, since it takes time and memory."""
        if self._wants_nccl:
            self._wants_nccl = False
            self._nccl = self._if_possible("use NCCL", self._connect_nccl)
        yield self._nccl or self._mpi
        if self._nccl is not None:
            # A sender may finish first, and would cut the others off if it then ended NCCL.
            self._mpi.exchange("")

    def are_peers_best(self, terms: ndarray, op: str) -> bool:
        if self._peers is None or op != "sum" or terms.dtype == bool:
            return False
        return terms.nbytes <= _core.PEER_CAPACITY_BYTES or not (self._wants_nccl or self._nccl)

    def disconnect(self) -> None:
        if self._peers is not None:
            self._peers.disconnect()

    def sum_over_peers(self, terms: ndarray, result: ndarray) -> None:
        assert self._peers is not None
        self._peers.sum(terms, result, min(self._seconds, _LONGEST_KERNEL_WAIT_SECONDS))


def _open_device(device: ArrayDevice | str | None, rank_on_host: int) -> ArrayDevice:
    if device is None and _core.default_device().type == "cuda":
        gpus = _core.usable_devices()[:-1]
        device = gpus[rank_on_host % len(gpus)] if gpus else None
    return _core.empty(0, device=device).device
