"""Arrays as sets. The results are flat and, but for one case, sorted."""

from typing import Any

from numpy.typing import ArrayLike

from gpuarr._core import as_ndarrays, ndarray, ones
from gpuarr._fallback import admits_other_data
from gpuarr._joining import concatenate
from gpuarr._sets import isin, unique
from gpuarr._sorting import sort


def _as_sets(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool) -> list[ndarray]:
    return [a.reshape(-1) if assume_unique else unique(a) for a in as_ndarrays(ar1, ar2)]


@admits_other_data
def union1d(ar1: ArrayLike, ar2: ArrayLike) -> ndarray:
    """Return the values that are in either array."""
    values: ndarray = unique(concatenate(as_ndarrays(ar1, ar2), None))
    return values


@admits_other_data
def intersect1d(
    ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    """Return the values that are in both arrays, and if asked where each first comes in each."""
    if not return_indices:
        merged = sort(concatenate(_as_sets(ar1, ar2, assume_unique)))
        return merged[:-1][merged[1:] == merged[:-1]]
    (first, first_places), (second, second_places) = (
        unique(a, return_index=True) for a in as_ndarrays(ar1, ar2)
    )
    both = concatenate((first, second))
    order = both.argsort()
    merged = both[order]
    # The sort is stable, so of two equal values the first array's comes first.
    is_shared = merged[1:] == merged[:-1]
    return (
        merged[:-1][is_shared],
        first_places[order[:-1][is_shared]],
        second_places[order[1:][is_shared] - len(first)],
    )


@admits_other_data
def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> ndarray:
    """Return the values of `ar1` that are not in `ar2`; with `assume_unique`, in their order."""
    first, second = as_ndarrays(ar1, ar2)
    first = first.reshape(-1) if assume_unique else unique(first)
    return first[isin(first, second, invert=True)]


def setxor1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> ndarray:
    """Return the values that are in just one of the arrays."""
    merged = sort(concatenate(_as_sets(ar1, ar2, assume_unique)))
    is_boundary = ones(len(merged) + 1, bool, like=merged)
    is_boundary[1:-1] = merged[1:] != merged[:-1]
    return merged[is_boundary[1:] & is_boundary[:-1]]
