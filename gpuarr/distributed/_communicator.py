"""The collectives: their arguments, and the agreement among the ranks that comes before each."""

import contextlib
import math
import operator
import threading
from collections.abc import Callable, Iterator
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from gpuarr import _core
from gpuarr._core import ArrayDevice, ndarray
from gpuarr.distributed._combining import check_operation, combine
from gpuarr.distributed._mpi import MpiGroup
from gpuarr.distributed._routes import Routes

_Operation = Literal["sum", "prod", "max", "min"]
# Checks a call's arguments, and returns what else the ranks must agree on, and the result's shape.
_Plan = Callable[[ndarray], tuple[str, tuple[int, ...]]]


def _bytes_of(a: ndarray) -> ndarray:
    return a.reshape(-1).view(np.uint8)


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

        def plan(a: ndarray) -> tuple[str, tuple[int, ...]]:
            check_operation(op, a.dtype)
            return f"with {op!r}", a.shape

        with self._collective("all_reduce", x, plan) as (routes, source, result):
            if routes.are_peers_best(source, op):
                routes.sum_over_peers(source, result)
            else:
                _reduce_by(routes.library().all_reduce, source, result, op)
        return result

    def reduce_scatter(self, x: ArrayLike, op: _Operation = "sum") -> ndarray:
        """Return this rank's share of `all_reduce`, cut into equal parts along the first axis."""

        def plan(a: ndarray) -> tuple[str, tuple[int, ...]]:
            check_operation(op, a.dtype)
            if a.ndim == 0 or len(a) % self.size != 0:
                raise ValueError(f"cannot cut the first axis of {a.shape} into {self.size} parts")
            return f"with {op!r}", (len(a) // self.size, *a.shape[1:])

        with self._collective("reduce_scatter", x, plan) as (routes, source, result):
            if routes.are_peers_best(source, op):
                sums = _core.empty((self.size, *result.shape), result.dtype, like=result)
                routes.sum_over_peers(source, sums)
                result[...] = sums[self.rank]
            else:
                _reduce_by(routes.library().reduce_scatter, source, result, op)
        return result

    def broadcast(self, x: ArrayLike, root: int = 0) -> ndarray:
        """Return a copy of rank `root`'s array. The others' give only the shape and dtype."""

        def plan(a: ndarray) -> tuple[str, tuple[int, ...]]:
            if not 0 <= operator.index(root) < self.size:
                raise ValueError(f"root must be a rank from 0 to {self.size - 1}, not {root}")
            return f"from rank {operator.index(root)}", a.shape

        with self._collective("broadcast", x, plan) as (routes, source, result):
            routes.library().broadcast(_bytes_of(source), _bytes_of(result), root)
        return result

    def all_gather(self, x: ArrayLike) -> ndarray:
        """Return the ranks' arrays, stacked along a new first axis."""

        def plan(a: ndarray) -> tuple[str, tuple[int, ...]]:
            return "", (self.size, *a.shape)

        with self._collective("all_gather", x, plan) as (routes, source, result):
            routes.library().all_gather(_bytes_of(source), _bytes_of(result))
        return result

    def barrier(self) -> None:
        """Wait until every rank has called this. Queued work on the devices is not waited for."""
        with self._lock:
            self._agree_on("barrier")

    def close(self) -> None:
        """Give back the buffers that the collectives hold on the GPU."""
        with self._lock:
            if self._routes is not None:
                self._routes = None
                self._mpi.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<gpuarr Communicator: rank {self.rank} of {self.size} on {self.device}>"

    @contextlib.contextmanager
    def _collective(
        self, name: str, x: ArrayLike, plan: _Plan
    ) -> Iterator[tuple[Routes, ndarray, ndarray]]:
        with self._lock:
            routes = self._open_routes()
            try:
                source = self._operand(x)
                details, shape = plan(source)
                result = _core.empty(shape, source.dtype, device=self.device)
                _core.make_ready(source, result)
            except Exception as error:
                # Or the others would wait for this rank in vain.
                self._exchange(f"{name}, which failed with {type(error).__name__}: {error}")
                raise
            self._agree_on(f"{name} of {source.dtype} {source.shape} {details}".rstrip())
            with self._closing_on_failure():
                yield routes, source, result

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

    def _agree_on(self, call: str) -> None:
        calls = self._exchange(call)
        for rank, other in enumerate(calls):
            if other != calls[0]:
                raise ValueError(
                    f"the ranks disagree: rank 0 called {calls[0]}, but rank {rank} called {other}"
                )


def _reduce_by(
    collective: Callable[[ndarray, ndarray, str], None], source: ndarray, result: ndarray, op: str
) -> None:
    flat = result.reshape(-1)

    def reduce(terms: ndarray, operation: str) -> ndarray:
        length = terms.size * flat.size // source.size
        is_direct = terms.dtype == flat.dtype
        combined = flat if is_direct else _core.empty(length, terms.dtype, like=terms)
        collective(terms, combined, operation)
        return combined

    if source.size:
        flat[...] = combine(reduce, source.reshape(-1), op)
