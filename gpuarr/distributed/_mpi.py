"""MPI's collectives with deadlines. They keep the ranks in step, and carry arrays by the host."""

import errno
import hashlib
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from gpuarr._core import ndarray

_NOTE_BYTES = 256
# MPI 3 counts in 32 bits. This also bounds the copies on the host.
_PIECE_BYTES = 1 << 28
_EAGER_SECONDS = 0.01
_NAP_SECONDS = 0.0002

# MPI may still write to the buffers of a collective that was given up.
_abandoned: list[object] = []


def _mpi() -> Any:
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise ImportError(
            f"gpuarr.distributed needs mpi4py and an MPI library ({error}): "
            "get them with `pip install mpi4py mpich`"
        ) from error
    return MPI


def _pieces(length: int, bytes_each: int) -> Iterator[slice]:
    step = max(_PIECE_BYTES // bytes_each, 1)
    return (slice(first, first + step) for first in range(0, length, step))


class MpiGroup:
    """Sources and results are vectors, of bytes unless they are combined."""

    def __init__(self, communicator: Any, seconds: float) -> None:
        self._mpi, self._seconds = _mpi(), seconds
        given = self._mpi.COMM_WORLD if communicator is None else communicator
        if not isinstance(given, self._mpi.Intracomm) or given == self._mpi.COMM_NULL:
            raise TypeError(f"comm must be an mpi4py intracommunicator, not {given!r}")
        self.rank: int = given.rank
        self.size: int = given.size
        # Our own, so that the user's messages cannot be mistaken for ours.
        self._comm, request = given.Idup()
        self._finish(request, self._comm)

    def is_running(self) -> bool:
        return not self._mpi.Is_finalized()

    def close(self) -> None:
        self._comm.Free()

    def _finish(self, request: Any, *buffers: object) -> None:
        start = time.monotonic()
        try:
            while not request.Test():
                waited = time.monotonic() - start
                if waited > self._seconds:
                    complaint = f"a rank did not join a collective within {self._seconds:g} s"
                    raise TimeoutError(errno.ETIMEDOUT, complaint)
                # Even zero lets other ranks have a core that they share with this one.
                time.sleep(_NAP_SECONDS if waited > _EAGER_SECONDS else 0)
        except BaseException:
            _abandoned.append((request, buffers))
            raise

    def exchange(self, note: str) -> list[str]:
        """Return every rank's note. A long one comes back with a digest in place of its end."""
        text = note.encode(errors="replace")
        if len(text) > _NOTE_BYTES:
            ending = b"... " + hashlib.sha256(text).hexdigest()[:16].encode()
            text = text[: _NOTE_BYTES - len(ending)] + ending
        return [
            each.rstrip(b"\0").decode(errors="replace")
            for each in self.exchange_bytes(text.ljust(_NOTE_BYTES, b"\0"))
        ]

    def exchange_bytes(self, own: bytes) -> list[bytes]:
        """All must have one length."""
        everyones = np.empty((self.size, len(own)), np.uint8)
        self._finish(self._comm.Iallgather(np.frombuffer(own, np.uint8), everyones), own, everyones)
        return [each.tobytes() for each in everyones]

    def all_reduce(self, source: ndarray, result: ndarray, op: str) -> None:
        operation = getattr(self._mpi, op.upper())
        for piece in _pieces(source.size, source.itemsize):
            host = source[piece].get()
            self._finish(self._comm.Iallreduce(self._mpi.IN_PLACE, host, operation), host)
            result[piece] = host

    def reduce_scatter(self, source: ndarray, result: ndarray, op: str) -> None:
        operation = getattr(self._mpi, op.upper())
        for piece in _pieces(result.size, self.size * source.itemsize):
            host = np.ascontiguousarray(source.reshape(self.size, -1)[:, piece].get())
            share = np.empty_like(host[0])
            self._finish(self._comm.Ireduce_scatter_block(host, share, operation), host, share)
            result[piece] = share

    def broadcast(self, source: ndarray, result: ndarray, root: int) -> None:
        for piece in _pieces(source.size, 1):
            part = source[piece]
            host = part.get() if self.rank == root else np.empty(part.size, np.uint8)
            self._finish(self._comm.Ibcast(host, root), host)
            result[piece] = host

    def all_gather(self, source: ndarray, result: ndarray) -> None:
        for piece in _pieces(source.size, self.size):
            host = source[piece].get()
            everyones = np.empty((self.size, host.size), np.uint8)
            self._finish(self._comm.Iallgather(host, everyones), host, everyones)
            result.reshape(self.size, -1)[:, piece] = everyones
