"""The functions on chunks that `dask.array` looks up by their type."""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike, NDArray

from gpuarr._core import asnumpy, empty, full, ndarray
from gpuarr._indexing import take
from gpuarr._joining import concatenate
from gpuarr._products import einsum, tensordot
from gpuarr._ufuncs import isnan

# Note [Counts of whole reductions]
# Dask's variance assigns into its total count unless that is a Python or NumPy number, and our 0-d
# results are immutable. So a count over all axes, which is one number, is kept on the host. Other
# counts are as large as the result, and stay on the device.


def count_elements(
    a: ndarray, axis: Any = None, dtype: DTypeLike = float, keepdims: bool = False, **ignored: Any
) -> ndarray | NDArray[Any]:
    axes = _reduced_axes(a, axis)
    count = math.prod(a.shape[i] for i in axes)
    shape = [1 if i in axes else n for i, n in enumerate(a.shape) if keepdims or i not in axes]
    if len(axes) == a.ndim:  # see Note [Counts of whole reductions]
        return np.full(shape, count).astype(dtype)
    return full(shape, count, device=a.device).astype(dtype)


def count_numbers(a: ndarray, axis: Any = None, **keywords: Any) -> ndarray | NDArray[Any]:
    counts = (~isnan(a)).sum(axis, **keywords)
    # See Note [Counts of whole reductions].
    return counts.get() if len(_reduced_axes(a, axis)) == a.ndim else counts


def _reduced_axes(a: ndarray, axis: Any) -> tuple[int, ...]:
    return normalize_axis_tuple(range(a.ndim) if axis is None else axis, a.ndim)


def register_type(chunk_types: Any) -> None:
    chunk_types.register_chunk_type(ndarray)


def register_functions(backends: Any) -> None:
    for lookup, function in (
        (backends.concatenate_lookup, concatenate),
        (backends.einsum_lookup, einsum),
        (backends.empty_lookup, empty),
        (backends.nannumel_lookup, count_numbers),
        (backends.numel_lookup, count_elements),
        # The one for NumPy's arrays calls `numpy.percentile`, which calls ours.
        (backends.percentile_lookup, backends.percentile_lookup.dispatch(np.ndarray)),
        (backends.take_lookup, take),
        (backends.tensordot_lookup, tensordot),
        (backends.to_numpy_dispatch, asnumpy),
    ):
        lookup.register(ndarray, function)
