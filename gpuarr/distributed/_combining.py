"""NumPy's meaning for every dtype, out of the few reductions that MPI and NCCL have in common."""

import numpy as np

from gpuarr._core import empty, make_ready, ndarray, where
from gpuarr._ufuncs import isnan

_OPERATIONS = ("sum", "prod", "max", "min")

_WIDER = {"float16": "float32", "int16": "int32", "uint16": "uint32"}
_ON_TRUTHS = {"sum": "max", "prod": "min", "max": "max", "min": "min"}


def check_operation(op: str, dtype: np.dtype[np.generic]) -> None:
    if op not in _OPERATIONS:
        raise ValueError(f"op must be one of {_OPERATIONS}, not {op!r}")
    if dtype.kind == "c" and op != "sum":
        raise TypeError(f"complex arrays can be combined only with 'sum', not with {op!r}")


class Reduction:
    """Takes all of its memory when it is made, so that nothing fails between its steps.

    Each of `steps` is a vector of terms, one for the results, and the operation. The results are
    `shares` times fewer than the terms.
    """

    def __init__(self, terms: ndarray, op: str, shares: int) -> None:
        dtype = self._dtype = terms.dtype
        if dtype.kind == "b":
            operands = [(terms.astype(np.uint8), _ON_TRUTHS[op])]
        elif dtype.kind == "c":
            operands = [(terms.view(np.finfo(dtype).dtype), op)]
        else:
            operands = [(terms.astype(_WIDER.get(dtype.name, dtype), copy=False), op)]
        if dtype.kind == "f" and op in ("max", "min"):
            # Neither library says which side of a comparison with NaN wins.
            operands.append((isnan(terms).astype(np.uint8), "max"))
        self.steps = [(a, ready_for(a, a.size // shares), own) for a, own in operands]

    def result(self) -> ndarray:
        combined, *nans = (step[1] for step in self.steps)
        if nans:
            combined = where(nans[0], np.nan, combined)
        if self._dtype.kind == "c":
            return combined.view(self._dtype)
        return combined.astype(self._dtype, copy=False)


def ready_for(source: ndarray, shape: int | tuple[int, ...]) -> ndarray:
    """A new array for the results, with which `source` is computed and on the device."""
    result = empty(shape, source.dtype, like=source)
    make_ready(source, result)
    return result
