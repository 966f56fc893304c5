"""NumPy's meaning for every dtype, out of the few reductions that MPI and NCCL have in common."""

from collections.abc import Callable

import numpy as np

from gpuarr._core import ndarray, where
from gpuarr._ufuncs import isnan

OPERATIONS = ("sum", "prod", "max", "min")

_WIDER = {"float16": "float32", "int16": "int32", "uint16": "uint32"}
_ON_TRUTHS = {"sum": "max", "prod": "min", "max": "max", "min": "min"}

# Takes a vector and an operation, and returns a new vector.
Reduce = Callable[[ndarray, str], ndarray]


def check_operation(op: str, dtype: np.dtype[np.generic]) -> None:
    if op not in OPERATIONS:
        raise ValueError(f"op must be one of {OPERATIONS}, not {op!r}")
    if dtype.kind == "c" and op != "sum":
        raise TypeError(f"complex arrays can be combined only with 'sum', not with {op!r}")


def combine(reduce: Reduce, terms: ndarray, op: str) -> ndarray:
    dtype = terms.dtype
    if dtype.kind == "b":
        return reduce(terms.astype(np.uint8), _ON_TRUTHS[op]).view(dtype)
    if dtype.kind == "c":
        return reduce(terms.view(np.finfo(dtype).dtype), op).view(dtype)
    result = reduce(terms.astype(_WIDER.get(dtype.name, dtype), copy=False), op)
    if dtype.kind == "f" and op in ("max", "min"):
        # Neither library says which side of a comparison with NaN wins.
        result = where(combine(reduce, isnan(terms), "max"), np.nan, result)
    return result.astype(dtype, copy=False)
