"""The bytes that Dask counts for an array, when it places, moves and spills chunks."""

from typing import Any

from gpuarr._core import memory_held_by, ndarray, state_and_tag
from gpuarr._dask.broadcasts import without_repeats


def size_of(a: ndarray) -> int:
    """This computes and resumes nothing: Dask calls it in its event loop, and expects no error."""
    distinct = without_repeats(a)
    if state_and_tag(a)[0] not in ("pending", "paused"):
        return distinct.nbytes
    # Dask asks once, so count the larger of the array's two states. As with a view, only the part
    # of an input that it reads counts, or each chunk of one large array would weigh all of that.
    inputs = (min(held.nbytes, distinct.size * held.dtype.itemsize) for held in memory_held_by(a))
    return max(distinct.nbytes, sum(inputs))


def register(module: Any) -> None:
    module.sizeof.register(ndarray, size_of)
