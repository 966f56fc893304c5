"""The two ways to reduce. Each takes its memory when it is made, and runs once the ranks agree."""

from gpuarr._core import ndarray
from gpuarr.distributed._combining import Reduction, ready_for
from gpuarr.distributed._routes import Routes


class SumOverPeers:
    """Every rank gets all of the shares, each of `shape`, and keeps its own."""

    def __init__(self, source: ndarray, shape: tuple[int, ...], shares: int, rank: int) -> None:
        self._source, self._shape, self._rank = source, shape, rank
        self._sums = ready_for(source, (shares, *shape))

    def run(self, routes: Routes) -> None:
        routes.sum_over_peers(self._source, self._sums)

    def result(self) -> ndarray:
        sums = self._sums
        return sums.reshape(self._shape) if len(sums) == 1 else sums[self._rank].copy()


class LibraryReduction:
    """Calls the collective called `name` of NCCL or MPI."""

    def __init__(
        self, source: ndarray, shape: tuple[int, ...], shares: int, name: str, op: str
    ) -> None:
        self._name, self._shape = name, shape
        self._reduction = Reduction(source.reshape(-1), op, shares)

    def run(self, routes: Routes) -> None:
        with routes.library() as library:
            for step in self._reduction.steps:
                getattr(library, self._name)(*step)

    def result(self) -> ndarray:
        return self._reduction.result().reshape(self._shape)
