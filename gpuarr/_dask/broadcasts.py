"""Dask's constant chunks are broadcasts, which should cost one element to count, hash or send."""

from gpuarr._core import ndarray


def without_repeats(a: ndarray) -> ndarray:
    """Return a view in which the broadcast axes have length 1, or else `a` itself."""
    if a.size == 0 or 0 not in a.strides:
        return a
    return a[tuple(slice(None if stride else 1) for stride in a.strides)]
