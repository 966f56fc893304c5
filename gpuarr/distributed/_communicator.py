"""The collectives: their arguments, and the agreement among the ranks that comes before each."""

import contextlib
import math
import operator
import threading
from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from gpuarr import _core
from gpuarr._core import ArrayDevice, ndarray
from gpuarr.distributed._combining import check_operation, ready_for
from gpuarr.distributed._mpi import MpiGroup
from gpuarr.distributed._reductions import LibraryReduction, SumOverPeers
from gpuarr.distributed._routes import Routes

_Operation = Literal["sum", "prod", "max", "min"]


def _bytes_of(a: ndarray) -> ndarray:
    return a.reshape(-1).view(np.uint8)


def _describe(a: ndarray) -> str:
    return f"{a.dtype} {a.shape}"


def _share_of(shape: tuple[int, ...], shares: int) -> tuple[int, ...]:
    if not shape or shape[0] % shares != 0:
        raise ValueError(f"cannot cut the first axis of {shape} into {shares} parts")
    return shape[0] // shares, *shape[1:]


class Communicator:
    """The ranks of an mpi4py communicator, by default all, each with one device.

    Every rank must create it, and then make the same calls in the same order. A call returns a new
    array once that is complete. If the ranks' calls differ, all raise ValueError and may go on.

    Args:
        comm: An ``mpi4py.MPI.Intracomm``.
        device: This rank's. By default, a host's ranks take its GPUs in turn.
        timeout: The seconds to wait for the other ranks. After that a call raises TimeoutError,
            and the communicator is closed.
    """

    def __init__(
        self, comm: Any = None, *, device: ArrayDevice | str | None = None, timeout: float = 600
    ) -> None:
        if not 0 < timeout < math.inf:
            raise ValueError(f"timeout must be a positive number of seconds, not {timeout!r}")
        self._lock = threading.Lock()
        self._mpi = MpiGroup(comm, timeout)
        self._routes: Routes | None = Routes(self._mpi, device, timeout)
        self._device = self._routes.device

    @property
    def rank(self) -> int:
        """This process's number."""
        return self._mpi.rank

    @property
    def size(self) -> int:
        """The number of ranks."""
        return self._mpi.size

    @property
    def device(self) -> ArrayDevice:
        """Where this rank's operands must be, and where its results are."""
        return self._device

    def all_reduce(self, x: ArrayLike, op: _Operation = "sum") -> ndarray:
        """Combine the ranks' arrays element by element, in their own dtype."""
        return self._reduce("all_reduce", x, op, 1)

    def reduce_scatter(self, x: ArrayLike, op: _Operation = "sum") -> ndarray:
        """Return this rank's share of `all_reduce`, cut into equal parts along the first axis."""
        return self._reduce("reduce_scatter", x, op, self.size)

    def broadcast(self, x: ArrayLike, root: int = 0) -> ndarray:
        """Return a copy of rank `root`'s array. The others' give only the shape and dtype."""
        with self._lock:
            with self._preparing("broadcast"):
                source, root = self._operand(x), operator.index(root)
                if not 0 <= root < self.size:
                    raise ValueError(f"root must be a rank from 0 to {self.size - 1}, not {root}")
                result = ready_for(source, source.shape)
            call = f"broadcast of {_describe(source)} from rank {root}"
            with self._agreed_on(call) as routes, routes.library() as library:
                library.broadcast(_bytes_of(source), _bytes_of(result), root)
        return result

    def all_gather(self, x: ArrayLike) -> ndarray:
        """Return the ranks' arrays, stacked along a new first axis."""
        with self._lock:
            with self._preparing("all_gather"):
                source = self._operand(x)
                result = ready_for(source, (self.size, *source.shape))
            call = f"all_gather of {_describe(source)}"
            with self._agreed_on(call) as routes, routes.library() as library:
                library.all_gather(_bytes_of(source), _bytes_of(result))
        return result

    def barrier(self) -> None:
        """Wait until every rank has called this. Queued work on the devices is not waited for."""
        with self._lock, self._agreed_on("barrier"):
            pass

    def close(self) -> None:
        """Wait until every rank has called this, and give back the buffers on the GPU."""
        with self._lock:
            if self._routes is not None and self._mpi.is_running():
                self._routes.disconnect()
                self._exchange("close")
                self._mpi.close()
            self._routes = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is None:
            self.close()
        else:  # the others may never come, and the exception must not wait for them
            self._routes = None

    def __repr__(self) -> str:
        return f"<gpuarr Communicator: rank {self.rank} of {self.size} on {self.device}>"

    def _reduce(self, name: str, x: ArrayLike, op: str, shares: int) -> ndarray:
        with self._lock:
            with self._preparing(name) as routes:
                source = self._operand(x)
                check_operation(op, source.dtype)
                shape = source.shape if name == "all_reduce" else _share_of(source.shape, shares)
                reduction = (
                    SumOverPeers(source, shape, shares, self.rank)
                    if routes.are_peers_best(source, op)
                    else LibraryReduction(source, shape, shares, name, op)
                )
            with self._agreed_on(f"{name} of {_describe(source)} with {op!r}"):
                reduction.run(routes)
        return reduction.result()

    @contextlib.contextmanager
    def _preparing(self, name: str) -> Iterator[Routes]:
        """For all that may fail on one rank alone, which the others would then wait for in vain."""
        routes = self._open_routes()
        try:
            yield routes
        except Exception as error:
            self._exchange(f"{name}, which failed with {type(error).__name__}: {error}")
            raise

    def _operand(self, x: ArrayLike) -> ndarray:
        if isinstance(x, ndarray) and x.device != self.device:
            raise ValueError(
                f"the array is on {x.device}, but this rank works on {self.device}: "
                "create arrays inside `with gpuarr.device(communicator.device)`"
            )
        return _core.asarray(x, order="C", device=self.device)

    def _open_routes(self) -> Routes:
        if self._routes is None:
            raise RuntimeError("the communicator was closed, by close() or by a failed collective")
        return self._routes

    @contextlib.contextmanager
    def _closing_on_failure(self) -> Iterator[None]:
        """After a collective has been left midway, the next would pair up with the wrong one."""
        try:
            yield
        except BaseException:
            self._routes = None
            raise

    def _exchange(self, call: str) -> list[str]:
        self._open_routes()
        with self._closing_on_failure():
            return self._mpi.exchange(call)

    @contextlib.contextmanager
    def _agreed_on(self, call: str) -> Iterator[Routes]:
        calls = self._exchange(call)
        for rank, other in enumerate(calls):
            if other != calls[0]:
                raise ValueError(
                    f"the ranks disagree: rank 0 called {calls[0]}, but rank {rank} called {other}"
                )
        with self._closing_on_failure():
            yield self._open_routes()
